package systemtest

import (
	"fmt"
	"path/filepath"
	"testing"

	"cimut/cmd/cimut/internal/demo"
	"cimut/pkg/fault"
	"cimut/pkg/verdict"
)

// damaging writes a campaign whose first fault leaves a file that makes the target unhealthy, whatever is restarted.
func (s *stage) damaging(recovery string) string {
	dir := s.TempDir()
	damage := s.faults("hang")[0]
	damage.ID, damage.Mutated = "damage", fmt.Sprintf("open(%q, 'w').close()", filepath.Join(dir, "damaged"))
	settings := demo.Settings(s.shop, s.targets...)
	settings["faults"] = append([]fault.Fault{damage}, s.faults("harmless")...)
	path := filepath.Join(dir, "campaign.yaml")
	text := "name: test\nrestart: affected\nhooks: {health: test ! -e damaged}\nrecovery: " + recovery + ordering
	check(s.T, demo.Write(path, text, settings))
	return path
}

func TestResetHealsWhatNoRestartDoesAndTheNextFaultIsNotBlamed(t *testing.T) {
	s := newStage(t)
	s.cimut("run", s.damaging("{reset: rm damaged}")).exits(0)
	r := s.report()
	if len(r.Experiments) != 2 || !r.Experiments[0].Has(verdict.Persistent) {
		t.Fatalf("want a persistent fault and one more, got %+v", r.Experiments)
	}
	if next := r.Experiments[1]; next.Verdict != verdict.NoEffect || len(next.Flags) > 0 {
		t.Errorf("the next fault got %s %v", next.Verdict, next.Flags)
	}
	s.restored()
}

func TestATargetThatStaysSickIsSetAside(t *testing.T) {
	s := newStage(t)
	s.cimut("run", s.damaging("{}")).exits(3, "set-aside", "not healthy")
	if r := s.report(); len(r.Experiments) != 1 || !r.Experiments[0].Has(verdict.Persistent) {
		t.Errorf("want only the persistent fault, got %+v", r.Experiments)
	}
	s.restored()
}

func TestAHealthHookThatFailsFromTheStartKeepsEveryFaultOut(t *testing.T) {
	s := newStage(t)
	s.cimut("run", s.campaign("hooks: {health: 'false'}"+ordering, "harmless")).exits(3, "health hook")
	if r := s.report(); len(r.Experiments) > 0 {
		t.Errorf("faults were run: %+v", r.Experiments)
	}
}
