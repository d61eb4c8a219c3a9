package systemtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cimut/cmd/cimut/internal/demo"
	"cimut/pkg/fault"
)

const brief = "fault_free: {runs: 1}\n"

// addBackgroundTask makes the API run a task a while after each order, when the workload is over.
func (s *stage) addBackgroundTask() {
	text := strings.Replace(string(must(os.ReadFile(s.source("api.py")))), "    return 201, order\n", `    threading.Timer(1.5, tidy).start()
    return 201, order

import threading
def tidy():
    log.info("tidied")
`, 1)
	check(s.T, os.WriteFile(s.source("api.py"), []byte(text), 0o600))
	check(s.T, exec.Command("sh", s.shop.Ctl, "restart", "api").Run())
	check(s.T, s.shop.Wait(s.Context()))
}

func TestFaultsInTwoFilesInACopyInTheBackgroundAndOutOfReach(t *testing.T) {
	s := newStage(t)
	s.addBackgroundTask()
	check(t, os.WriteFile(s.source("copy_of_orders.py"), must(os.ReadFile(s.source("orders.py"))), 0o600))
	s.originals = hashes(s.shop.Root)

	copied := s.faults("shipping")[0]
	copied.ID, copied.File = "copy", "copy_of_orders.py"
	// Either edit alone breaks the order; together they cancel out.
	both := s.faults("shipping", "error")
	both[0].Mutated, both[1].Mutated = "SHIPPING_CENTS = 302", `item["price"] - 1`
	settings := demo.Settings(s.shop, s.targets...)
	settings["faults"] = append(s.faults("unreached"), copied,
		fault.Fault{ID: "pair", Edits: []fault.Edit{both[0].Edit, both[1].Edit}},
		fault.Fault{ID: "background", File: "api.py", Line: 45, Original: `log.info("tidied")`, Mutated: "pass"})
	file := filepath.Join(t.TempDir(), "campaign.yaml")
	check(t, demo.Write(file, brief+"name: test\nseed: 7\nsurvey: {idle: 4s}"+ordering, settings))
	s.cimut("run", file, "--run-unreached").exits(0)

	r, got := s.report(), map[string]string{}
	for _, e := range r.Experiments {
		got[e.Fault] = string(e.Verdict)
		if e.Mode == "survey" || e.Fault == "copy" && !strings.Contains(e.Reason, "another copy") {
			t.Errorf("%s, by %s: %s", e.Fault, e.Mode, e.Reason)
		}
	}
	want := map[string]string{"unreached": "not-activated", "copy": "not-activated", "pair": "no-effect", "background": "no-effect"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("verdicts (-want +got):\n%s", diff)
	}
	if reach := r.Faults[3].Reach; reach == nil || reach.Never() {
		t.Error("the survey did not wait for the background task")
	}
	p := r.Provenance
	if p.Seed != 7 || p.Campaign.Name != "test" || p.Started.IsZero() || !p.Finished.After(p.Started) || len(p.Sources) != 3 {
		t.Errorf("provenance: %+v", p)
	}
	for path, hash := range p.Sources {
		if hash != s.originals[filepath.Base(path)] {
			t.Errorf("the provenance has %s for %s", hash, path)
		}
	}
	s.restored()
}

func TestAScanSectionRunsTheFaultsThatTheScanCommandListsUpToTheLimit(t *testing.T) {
	s := newStage(t)
	file := s.campaign(brief + "limit: 2\nscan: {paths: [orders.py], functions: [total_cents]}" + ordering)
	var listed struct{ Faults []fault.Fault }
	s.decode(&listed, "scan", "--campaign", file, "orders.py", "--function", "total_cents")
	s.cimut("run", file).exits(0)

	r, planned := s.report(), map[string]bool{}
	for _, f := range r.Faults {
		planned[f.ID] = true
	}
	for _, f := range listed.Faults {
		if !planned[f.ID] {
			t.Errorf("%s is not in the campaign", f.ID)
		}
	}
	if len(planned) != len(listed.Faults) || r.Summary.Experiments-r.Summary.Surveyed != 2 || r.Summary.Pending == 0 {
		t.Errorf("%d listed; %+v", len(listed.Faults), r.Summary)
	}
	s.restored()
}
