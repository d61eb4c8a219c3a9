package schedule

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/fault"
	"cimut/pkg/plan"
)

func newPlan(faults, targets int) *plan.Plan {
	p := &plan.Plan{Run: "run"}
	for i := range faults {
		p.Faults = append(p.Faults, plan.Fault{ID: fmt.Sprint(i)})
	}
	for i := range targets {
		p.Campaign.Targets = append(p.Campaign.Targets, campaign.Target{Name: fmt.Sprint("target", i)})
	}
	p.Campaign.SetDefaults()
	return p
}

func passing(e *evidence.Experiment) *evidence.Record {
	return &evidence.Record{
		Experiment: *e, Injection: &evidence.Injection{}, Restart: &evidence.Restart{}, Observation: &evidence.Observation{},
		Shares:    []evidence.Share{{Of: 1, Totals: []evidence.StepTotal{{Name: "step", Results: map[evidence.Result]int{evidence.OK: 1}, MaxSeconds: 2}}}},
		Reversion: &evidence.Reversion{}, Recovery: &evidence.Restart{}, Check: &evidence.Check{Healthy: true}, Closing: &evidence.Closing{},
	}
}

func TestTargetsDrainACampaignWithOneResultForEachExperiment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := newPlan(rapid.IntRange(1, 12).Draw(t, "faults"), rapid.IntRange(1, 3).Draw(t, "targets"))
		p.Campaign.Repeats = rapid.IntRange(1, 3).Draw(t, "repeats")
		s := New(p)
		open, results, healthy := map[string]*evidence.Experiment{}, map[string]int{}, map[string]int{}
		for turn, interruptions := 0, 0; !s.Drained(); turn++ {
			name := p.Campaign.Targets[(turn+rapid.IntRange(0, 1).Draw(t, "skip"))%len(p.Campaign.Targets)].Name
			e := open[name]
			if e == nil {
				if open[name] = s.Next(Situation{Target: name}); open[name] != nil {
					s.Started(open[name])
				}
				continue
			}
			record := passing(e)
			switch {
			case e.Kind == evidence.Fault && healthy[name] < p.Campaign.FaultFree.Runs:
				t.Fatalf("a fault on %s before its fault-free runs", name)
			case interruptions < 10 && rapid.Bool().Draw(t, "interrupted"):
				interruptions++
				record.Troubles = []evidence.Trouble{{Cause: evidence.Interrupted}}
			case e.Kind == evidence.Fault:
				results[fmt.Sprint(e.Fault, " ", e.Repeat)]++
			default:
				healthy[name]++
			}
			s.Finished(record)
			delete(open, name)
		}
		if progress := s.Progress(); len(results) != progress.Total || progress.Done != progress.Total {
			t.Fatalf("%d results, progress %+v", len(results), progress)
		}
		for experiment, count := range results {
			if count != 1 {
				t.Fatalf("%s has %d results", experiment, count)
			}
		}
	})
}

func TestTroubleThatRecursIsTriedABoundedNumberOfTimes(t *testing.T) {
	s, attempts := New(newPlan(1, 1)), 0
	for !s.Drained() {
		e := s.Next(Situation{Target: "target0"})
		s.Started(e)
		record := passing(e)
		if e.Kind == evidence.Fault {
			attempts++
			record.Troubles = []evidence.Trouble{{Cause: evidence.Failed}}
			if e.StepSeconds["step"] != 18 {
				t.Errorf("a step of 2 s got a deadline of %v s", e.StepSeconds["step"])
			}
		}
		s.Finished(record)
	}
	if attempts != 3 {
		t.Errorf("%d attempts", attempts)
	}
}

func TestARebootingCampaignRebootsWithoutAFaultFirst(t *testing.T) {
	for runs, want := range map[int][]int{1: {1}, 2: {2}, 3: {3}, 7: {3, 6}} {
		p := newPlan(1, 1)
		p.Campaign.Restart, p.Campaign.FaultFree.Runs = campaign.RestartReboot, runs
		s := New(p)
		var rebooted []int
		for run := 1; run <= runs; run++ {
			e := s.Next(Situation{Target: "target0"})
			s.Started(e)
			s.Finished(passing(e))
			if e.Restart.Level == evidence.LevelReboot {
				rebooted = append(rebooted, run)
			}
		}
		if !slices.Equal(rebooted, want) {
			t.Errorf("of %d fault-free runs, %v began with a reboot", runs, rebooted)
		}
	}
}

func TestALimitBoundsTheFaultsThatRun(t *testing.T) {
	p := newPlan(10, 1)
	p.Campaign.Limit, p.Campaign.Repeats = 4, 2
	if s := New(p); len(s.queue) != 8 || s.Progress().Total != 8 {
		t.Errorf("%d queued, progress %+v", len(s.queue), s.Progress())
	}
}

func TestWhatARecoveryGaveUpOnGoesWithItsTargetsLaterExperiments(t *testing.T) {
	s, stuck := New(newPlan(1, 2)), evidence.Resource{Kind: "server", ID: "stuck"}
	for _, check := range []evidence.Check{
		{Residue: []evidence.Resource{{Kind: "server", ID: "left while a service was down"}}},
		{Residue: []evidence.Resource{stuck, {Kind: "port", ID: "gone", Swept: true}}, GivesUp: true},
	} {
		record := passing(s.FaultFree("target0", evidence.Recovery))
		record.Check = &check
		s.Started(&record.Experiment)
		s.Finished(record)
	}
	own, other := s.Next(Situation{Target: "target0"}).GivenUp, s.Next(Situation{Target: "target1"}).GivenUp
	if !slices.Equal(own, []evidence.Resource{stuck}) || len(other) > 0 {
		t.Errorf("given up: %v, and on the other target %v", own, other)
	}
}

func TestOnlyTheContainersThatHaveAFileRestart(t *testing.T) {
	p := newPlan(1, 1)
	p.Campaign.Services.Manager = campaign.ManagerDocker
	p.Services = map[string][]plan.Service{"target0": {{Name: "nova_api"}, {Name: "keystone"}}}
	p.Sources = map[string]plan.Source{"/api.py": {Copies: map[string][]plan.Copy{"target0": {{Container: "nova_api"}}}}}
	for policy, want := range map[campaign.RestartPolicy]int{campaign.RestartAuto: 1, campaign.RestartAll: 2} {
		p.Campaign.Restart = policy
		if got := New(p).Affected("target0", plan.Changes{"/api.py": nil}).Services; len(got) != want || got[0].Name != "nova_api" {
			t.Errorf("%s: got %v", policy, got)
		}
	}
}

func TestTheTimeLeftFollowsTheNumberOfServicesThatAnEditRestarts(t *testing.T) {
	p := newPlan(1, 1)
	p.Slots, p.Faults[0].Changes = 1, plan.Changes{"/a.py": nil}
	p.Sources = map[string]plan.Source{"/a.py": {Guards: make([]fault.Splice, 1)}}
	p.Services = map[string][]plan.Service{"target0": {{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "d"}}}
	s := New(p)
	survey := passing(s.survey("target0"))
	survey.Restart.Ended, survey.Shares[0].Ended = time.Time{}.Add(20*time.Second), time.Time{}.Add(3*time.Second)
	survey.Observation.Findings = &evidence.Findings{Loaders: map[string][]evidence.Service{"/a.py": {{Name: "a"}}}}
	s.Started(&survey.Experiment)
	s.Finished(survey)
	if left := s.Progress().SecondsLeft; left != 2*(5+3) {
		t.Errorf("%v s left, want two restarts of one service and two passes", left)
	}
}
