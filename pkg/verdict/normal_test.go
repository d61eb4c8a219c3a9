package verdict_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/verdict"
)

func TestDegradedNeedsComparableRuns(t *testing.T) {
	proof, _ := experiment(func(r *evidence.Record, _ *plan.Fault) { r.Check.Steps = slices.Clone(r.Shares[0].Steps) }, stepTakes(0, 50))
	proofs := []*evidence.Record{proof, proof, proof}
	crowd := func(r *evidence.Record, _ *plan.Fault) { r.Shares[0].Clients = 20 }
	for _, c := range []struct {
		name    string
		records []*evidence.Record
		edit    edit
		want    verdict.Verdict
	}{
		{"two samples", faultFree(2, cold), cold, verdict.NoEffect},
		{"three samples", faultFree(3, cold), cold, verdict.Degraded},
		{"proofs of health", proofs, cold, verdict.Degraded},
		{"proofs with fewer clients", proofs, crowd, verdict.NoEffect},
		{"slow restarts do not hide a warm delay", slices.Concat(faultFree(3), faultFree(3, cold, stepTakes(0, 6))), switched, verdict.Degraded},
		{"slow restarts excuse a cold one", slices.Concat(faultFree(3), faultFree(3, cold, stepTakes(0, 6))), cold, verdict.NoEffect},
		{"one stall in many", slices.Concat(faultFree(40, cold), faultFree(1, cold, stepTakes(0, 60))), cold, verdict.Degraded},
	} {
		r, f := experiment(stepTakes(0, 8), c.edit)
		if j := verdict.Judge(r, f, verdict.Learn(c.records)); j.Verdict != c.want {
			t.Errorf("%s: got %s (%s)", c.name, j.Verdict, j.Reason)
		}
	}
}

// The noise is up to twice the step's time plus a stall, and a restart doubles the time again.
func TestNoiseIsNeverDegraded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.Float64Range(0.001, 60).Draw(t, "base")
		runs := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *evidence.Record {
			seconds := base * rapid.Float64Range(1, 2).Draw(t, "noise")
			stall := rapid.Float64Range(0, 0.7).Draw(t, "stall")
			if rapid.Bool().Draw(t, "cold") {
				return faultFree(1, cold, stepTakes(0, 2*seconds+stall))[0]
			}
			return faultFree(1, stepTakes(0, seconds+stall))[0]
		}), 1, 30).Draw(t, "runs")
		if j := verdict.Judge(runs[0], nil, verdict.Learn(runs[1:])); j.Verdict != verdict.NoEffect || len(j.Flags) > 0 {
			t.Fatalf("%s %v: %s", j.Verdict, j.Flags, j.Reason)
		}
	})
}
