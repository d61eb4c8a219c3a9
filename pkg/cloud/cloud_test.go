package cloud_test

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"cimut/pkg/campaign"
	"cimut/pkg/cloud"
	"cimut/pkg/secret"
)

// standIn does what a real cloud cannot be made to do on demand: it has a private CA, two regions, and tokens that expire at will.
type standIn struct {
	target  campaign.Target
	ca      string
	token   atomic.Int64
	refuses atomic.Bool
}

func start(t *testing.T) *standIn {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OS_") {
			t.Setenv(name, "")
		}
	}
	s := &standIn{}
	answers := map[string]string{
		"/two/servers?all_tenants=1":         `{"servers": [{"name": "cimut-0123456789ab-x"}], "servers_links": [{"rel": "next", "href": "http://inner.test/servers?marker=1"}]}`,
		"/two/servers?marker=1":              `{"servers": [{"name": "payroll"}]}`,
		"/two/flavors/detail?is_public=None": `{"flavors": [{"id": "f1", "name": "twin"}, {"id": "f2", "name": "twin"}]}`,
		"/two/flavors/f2":                    `{"flavor": {"id": "f2", "ram": 512}}`,
		"/v2/images?name=halt":               `{"images": [{"id": "i1", "name": "halt", "status": "active"}]}`,
		"/v2/images?name=gone":               `{"images": []}`,
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := fmt.Sprintf("planted-%d-abcdef", s.token.Load())
		switch answer, known := answers[r.URL.RequestURI()]; {
		case r.URL.Path == "/v3/auth/tokens" && !s.refuses.Load():
			w.Header().Set("X-Subject-Token", token)
			w.WriteHeader(http.StatusCreated)
			fmt.Fprintf(w, `{"token": {"project": {"id": "p"}, "catalog": [
				{"type": "image", "endpoints": [{"interface": "public", "region": "Two", "url": "https://%s/v2"}]},
				{"type": "compute", "endpoints": [{"interface": "public", "region": "One", "url": "https://%[1]s/one"},
					{"interface": "public", "region": "Two", "url": "https://%[1]s/two"}]}]}}`, r.Host)
		case r.Header.Get("X-Auth-Token") != token:
			w.WriteHeader(http.StatusUnauthorized)
		case r.Method == http.MethodPost:
			http.Error(w, `{"forbidden": {"message": "Quota exceeded for cores"}}`, http.StatusForbidden)
		case known:
			fmt.Fprint(w, answer)
		default:
			http.NotFound(w, r)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	write := func(name, text string) string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	s.ca = write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	t.Setenv("OS_CACERT", s.ca)
	s.target = campaign.Target{Cloud: "test", Region: "Two", CloudsFile: write("clouds.yaml", `clouds:
  bare: {region_name: One}
  test:
    auth: {auth_url: "`+server.URL+`/v3", username: me, password: planted-word, project_name: p}`)}
	return s
}

func TestAnExpiredTokenIsRenewedUnlessTheLoginIsRefused(t *testing.T) {
	s := start(t)
	client, err := cloud.Connect(t.Context(), s.target, nil)
	if err != nil {
		t.Fatal(err)
	}
	s.token.Add(1)
	if _, err := client.Get(t.Context(), cloud.Compute, "flavors/f2"); err != nil {
		t.Fatal(err)
	}
	if masked := secret.Mask("planted-word planted-0-abcdef planted-1-abcdef"); strings.Contains(masked, "planted") {
		t.Errorf("not masked: %s", masked)
	}
	s.token.Add(1)
	if _, err := client.Call(t.Context(), cloud.Request{Service: cloud.Compute, Method: http.MethodPost, Path: "servers"}); !errors.Is(err, cloud.ErrQuota) {
		t.Errorf("over quota: %v", err)
	}
	s.token.Add(1)
	s.refuses.Store(true)
	if _, err := client.Get(t.Context(), cloud.Compute, "flavors/f2"); !errors.Is(err, cloud.ErrRefused) {
		t.Errorf("refused: %v", err)
	}
}

func TestWrongSettingsSayWhatIsWrong(t *testing.T) {
	for want, change := range map[string]func(*campaign.Target){
		"OS_CACERT":                       func(*campaign.Target) { t.Setenv("OS_CACERT", "") },
		"no auth section":                 func(target *campaign.Target) { target.Cloud = "bare" },
		`"other" not found`:               func(target *campaign.Target) { target.Cloud = "other" },
		`region "Three"`:                  func(target *campaign.Target) { target.Region = "Three" },
		"in /dev/null: the file is empty": func(target *campaign.Target) { target.CloudsFile = os.DevNull },
		"no cloud is given":               func(target *campaign.Target) { target.Cloud = "" },
	} {
		target := start(t).target
		change(&target)
		if _, err := cloud.Connect(t.Context(), target, nil); !errors.Is(err, cloud.ErrSettings) || !strings.Contains(err.Error(), want) {
			t.Errorf("err = %v, want %s", err, want)
		}
	}
}

func TestCheckListsEveryProblem(t *testing.T) {
	target := start(t).target
	check := func(image, flavor string) []error {
		return cloud.Check(t.Context(), target, nil, campaign.Workload{OpenStack: &campaign.OpenStackWorkload{Image: image, Flavor: flavor}})
	}
	problems := check("gone", "twin")
	for i, want := range []string{`no image with the name or id "gone"`, `2 are called "twin"`, `(1, such as "payroll")`} {
		if len(problems) != 3 || !strings.Contains(problems[i].Error(), want) {
			t.Errorf("problems = %v, want %s", problems, want)
		}
	}
	target.Shared = true
	if problems := check("halt", "f2"); len(problems) > 0 {
		t.Error(problems)
	}
}
