package schedule

import (
	"slices"
	"testing"

	"cimut/pkg/evidence"
)

func TestDeadlinesFollowTheRunsThatBeganAlike(t *testing.T) {
	for name, c := range map[string]struct {
		warm, cold         []float64
		wantWarm, wantCold float64
	}{
		"no restart seen":     {[]float64{2}, nil, 18, 18},
		"only restarts seen":  {nil, []float64{2}, 18, 18},
		"slow after restarts": {[]float64{3, 4}, []float64{8}, 22, 32},
		"one slow run":        {[]float64{3, 40, 3}, []float64{4}, 80, 80},
		"a long warm-up":      {[]float64{0.5}, []float64{40}, 12, 120},
	} {
		learnt := timings{}
		for level, series := range map[evidence.Level][]float64{evidence.LevelNone: c.warm, evidence.LevelServices: c.cold} {
			for _, seconds := range series {
				record := passing(&evidence.Experiment{Restart: evidence.Scope{Level: level}})
				record.Shares[0].Totals[0].MaxSeconds = seconds
				learnt.learn(record)
			}
		}
		if warm, cold := learnt.deadlines(false)["step"], learnt.deadlines(true)["step"]; warm != c.wantWarm || cold != c.wantCold {
			t.Errorf("%s: %v s warm and %v s cold, want %v and %v", name, warm, cold, c.wantWarm, c.wantCold)
		}
	}
}

func TestLaterExperimentsKnowTheRequestsThatHung(t *testing.T) {
	s := New(newPlan(1, 1))
	record := passing(s.FaultFree("target0", evidence.Recovery))
	record.Shares[0].Steps = []evidence.Step{
		{Result: evidence.Hang, RequestID: "req-0123456789abcdef"}, {Result: evidence.OK, RequestID: "req-fedcba9876543210"},
		{Result: evidence.Hang, RequestID: "7"}, {Result: evidence.Hang},
	}
	s.Started(&record.Experiment)
	s.Finished(record)
	if got := s.Next(Situation{Target: "target0"}).HungRequests; !slices.Equal(got, []string{"req-0123456789abcdef"}) {
		t.Errorf("got %q", got)
	}
}

func TestAHangCountsOnlyUnderTheDeadlineOfARealEdit(t *testing.T) {
	for seconds, wantDone := range map[float64]bool{22: false, 32: true} {
		s := New(newPlan(1, 1))
		record := passing(&evidence.Experiment{
			Experiment: "f0-1", Attempt: 1, Kind: evidence.Fault, Target: "target0", Fault: "0", Mode: evidence.ModeSwitch,
			StepSeconds: map[string]float64{"step": seconds}, ProofSeconds: map[string]float64{"step": 32},
		})
		record.Shares[0].Totals[0].Results = map[evidence.Result]int{evidence.Hang: 1}
		s.Started(&record.Experiment)
		s.Finished(record)
		if s.Drained() != wantDone {
			t.Errorf("after a hang of %v s, done is %v", seconds, !wantDone)
		}
	}
}
