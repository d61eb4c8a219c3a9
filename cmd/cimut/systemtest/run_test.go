package systemtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDemoShowsEachKindOfOutcomeAndStopsWhatItStarted(t *testing.T) {
	u := newUser(t)
	u.cimut("demo").exits(0, "explicit-error", "functional-impact", "no-effect")
	r := u.report()
	if r.Summary.Pending > 0 || r.Summary.Unexpected > 0 || r.Summary.Disagreements > 0 || r.Summary.Verdicts["inconclusive"] > 0 {
		t.Errorf("the demo's results are not those expected:\n%s", u.cimut("report").exits(0).stdout.String())
	}
	for _, path := range must(filepath.Glob("/proc/[0-9]*/cmdline")) {
		if command, _ := os.ReadFile(path); strings.Contains(string(command), u.dataDir) {
			t.Errorf("still running: %q", command)
		}
	}
}

func TestEveryRestartPolicyGivesTheSameVerdicts(t *testing.T) {
	ids := []string{"error", "shipping", "harmless", "unreached"}
	for policy, mode := range map[string]string{"auto": "switch", "affected": "edit", "all": "edit"} {
		t.Run(policy, func(t *testing.T) {
			s := newStage(t)
			s.cimut("run", s.campaign("restart: "+policy+ordering, ids...)).exits(0)
			if got := s.judged(1, ids...).Experiments[0].Mode; string(got) != mode {
				t.Errorf("mode %s, want %s", got, mode)
			}
			s.restored()
		})
	}
}

func TestAFinishedCampaignIsNotRunAgainAndPassesNoGate(t *testing.T) {
	s := newStage(t)
	file := s.campaign(ordering, "harmless")
	s.cimut("run", file, "--fail-on", "explicit-error").exits(0)
	first := s.status().Run.ID
	s.cimut("run", file).exits(0, "already finished", "--fresh")
	s.cimut("run", file, "--fail-on", "explicit-error").exits(4, "old results")
	s.cimut("run", file, "--fresh", "--fail-on", "no-effect").exits(4)
	s.cimut("list").exits(0, first, s.status().Run.ID)
	s.cimut("delete", first).exits(0)
	s.cimut("report", first).exits(2, "no such campaign")
	s.judged(1, "harmless")
}

func TestAWorkloadThatFailsWithNoFaultStopsTheCampaignBeforeAnyInjection(t *testing.T) {
	s := newStage(t)
	file := s.campaign(strings.Replace(ordering, `"400"`, `"401"`, 1), "error")
	s.cimut("run", file).exits(3, "not healthy", "expected 401")
	if r := s.report(); len(r.Experiments) > 0 {
		t.Errorf("faults were run: %+v", r.Experiments)
	}
	s.restored()
}

func TestHooksRunAroundTheWork(t *testing.T) {
	s := newStage(t)
	file := s.campaign(ordering+`hooks: {before: "echo before >>hooks", cleanup: "echo cleanup >>hooks", after: "echo after >>hooks"}`, "harmless")
	s.cimut("run", file).exits(0)
	ran := string(must(os.ReadFile(filepath.Join(filepath.Dir(file), "hooks"))))
	if !strings.HasPrefix(ran, "before\ncleanup\n") || !strings.HasSuffix(ran, "cleanup\nafter\n") {
		t.Errorf("hooks ran as %q", ran)
	}
}

func TestBadUsageChangesNothing(t *testing.T) {
	s := newStage(t)
	file := s.campaign(ordering, "error")
	s.cimut("run").exits(2, "--help")
	s.cimut("run", file, "--detach").exits(2, "--nats")
	s.cimut("run", file, "--only", "nothing").exits(2, "nothing")
	s.cimut("run", s.campaign("repeat: 2"+ordering, "error")).exits(2, "campaign.yaml:1", "repeat")
	s.cimut("status").exits(2, "no such campaign")
	s.restored()
}
