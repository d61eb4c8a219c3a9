package schedule

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"cimut/pkg/evidence"
)

func TestAForecastMatchesTheRunThatItLearntFrom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := newPlan(rapid.IntRange(1, 50).Draw(t, "faults"), 1)
		p.Campaign.Repeats = rapid.IntRange(1, 3).Draw(t, "repeats")
		var records []*evidence.Record
		var total time.Duration
		for s := New(p); !s.Drained(); {
			e := s.Next(Situation{Target: "target0"})
			record, took := passing(e), 3*time.Second
			if e.Kind == evidence.Fault {
				took = time.Minute
			}
			record.Finished = record.Started.Add(took)
			s.Started(e)
			s.Finished(record)
			records, total = append(records, record), total+took
		}
		if f := Foresee(p, p, records); !f.Measured || f.Edited+f.FaultFree != len(records) || f.Duration != total {
			t.Fatalf("%d runs took %s, and the forecast is %+v", len(records), total, f)
		}
	})
}

func TestASecondTargetSharesTheFaultsAndNotTheBaselines(t *testing.T) {
	for targets, want := range map[int]time.Duration{1: 43 * time.Second, 2: 23 * time.Second} {
		// With no steps, the guess is 4 s for an edit's two restarts and 1 s for a fault-free run.
		if f := Foresee(newPlan(10, targets), nil, nil); f.Measured || f.Duration != want {
			t.Errorf("%d targets: %+v, want %s", targets, f, want)
		}
	}
}
