// Package cloudtest stands in for a cloud that must misbehave on demand.
package cloudtest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cimut/pkg/campaign"
)

// Start returns a target whose cloud accepts any login, and has one type of service, which api answers.
func Start(t testing.TB, service string, api http.HandlerFunc) campaign.Target {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OS_") {
			t.Setenv(name, "")
		}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v3/auth/tokens" {
			api(w, r)
			return
		}
		w.Header().Set("X-Subject-Token", "stand-in-token")
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"token": {"project": {"id": "p"}, "catalog": [{"type": %q, "endpoints": [{"interface": "public", "url": "http://%s/"}]}]}}`,
			service, r.Host)
	}))
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "clouds.yaml")
	text := fmt.Sprintf("clouds: {test: {auth: {auth_url: '%s/v3', username: me, password: stand-in-word, project_name: p}}}", server.URL)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return campaign.Target{Cloud: "test", CloudsFile: path}
}
