package dashboard_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"cimut/pkg/plan"
	"cimut/pkg/testkit/bustest"
	"cimut/services/dashboard"
)

var pages = []string{"overview", "experiments", "figures", "rates", "failures", "services"}

func TestItListensOnLoopbackAndAnswersOnlyToItsOwnNames(t *testing.T) {
	s := newStored(t, bustest.Start(t), 1, func(*plan.Plan) {}).serve(dashboard.Options{Hosts: []string{"Faults.test"}})
	if !strings.HasPrefix(s.url, "http://127.0.0.1:") {
		t.Errorf("an address without a host gave %s", s.url)
	}
	for host, want := range map[string]int{
		"localhost:9000": 200, "127.0.0.1": 200, "[::1]:80": 200, "faults.test:443": 200,
		"other.test": 403, "localhost.other.test:80": 403, "127.0.0.1.other.test": 403,
	} {
		for _, path := range []string{"", "api/runs"} {
			// Only the header changes: the connection is to the test's own server.
			if got, _, _ := s.request(http.MethodGet, path, func(r *http.Request) { r.Host = host }); got != want {
				t.Errorf("Host %s, /%s: %d, want %d", host, path, got, want)
			}
		}
	}
	_, header, _ := s.request(http.MethodGet, "", nil)
	if policy := header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
}

func TestItRefusesWritesAndUnknownPages(t *testing.T) {
	s := serving(t, 1)
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete} {
		if status, _, _ := s.request(method, "api/runs/r1/overview", nil); status != http.StatusMethodNotAllowed {
			t.Errorf("%s: %d", method, status)
		}
	}
	for _, path := range []string{"r2/overview", "*/overview", "r1.>/overview", "r1/other", "r1/experiment?fault=f0&repeat=1", "r1/experiment"} {
		if status, _, _ := s.request(http.MethodGet, "api/runs/"+path, nil); status != http.StatusNotFound {
			t.Errorf("%s: %d", path, status)
		}
	}
}

func TestPagesFollowARunFromItsBeginningToItsDeletion(t *testing.T) {
	s := serving(t, 3)
	for _, name := range pages {
		s.page(name)
	}
	for done := range int64(3) {
		s.finish(done == 1)
		for deadline := time.Now().Add(time.Minute); gjson.Get(s.page("experiments"), "rows.#").Int() != done+1; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("result %d never showed", done+1)
			}
		}
	}
	if got := gjson.Get(s.page("overview"), "[summary.retried,summary.verdicts.explicit-error,summary.verdicts.no-effect]").Raw; got != "[0,1,2]" {
		t.Errorf("retried, explicit errors and no effect: %s", got)
	}
	_, header, _ := s.request(http.MethodGet, "api/runs/r1/experiments", nil)
	again := func(r *http.Request) { r.Header.Set("If-None-Match", header.Get("ETag")) }
	if status, _, _ := s.request(http.MethodGet, "api/runs/r1/experiments", again); status != http.StatusNotModified {
		t.Errorf("an unchanged page: %d", status)
	}
	run, err := s.bus.Run(t.Context(), "r1")
	s.check(err)
	s.check(s.bus.Delete(t.Context(), run))
	if status, _, _ := s.request(http.MethodGet, "api/runs/r1/overview", nil); status != http.StatusNotFound {
		t.Errorf("a deleted run: %d", status)
	}
}
