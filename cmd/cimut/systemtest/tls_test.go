//go:build integration

package systemtest

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestACampaignRunsOverNATSWithTLS(t *testing.T) {
	s := newStage(t)
	// httptest has a self-signed certificate for 127.0.0.1.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	certificate := write("CERTIFICATE", lender.Certificate().Raw)
	key := write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)))
	address := freeAddress()
	host, port, _ := strings.Cut(address, ":")
	launch(t, "nats-server", "-a", host, "-p", port, "-js", "-sd", t.TempDir(), "--tls", "--tlscert", certificate, "--tlskey", key)
	s.flags = []string{"--nats", "tls://" + address, "--nats-ca", certificate}
	s.cimut("run", s.campaign(brief+ordering, "error")).exits(0)
	s.judged(1, "error")
	s.restored()
}
