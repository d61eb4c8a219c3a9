package main

import (
	"fmt"
	"math"
	"testing"

	"cimut/benchmark/internal/lab"
	"cimut/pkg/campaign"
	"cimut/pkg/fault"
	"cimut/pkg/plan"
	"cimut/pkg/report"
)

func TestEarlyModesCountsDistinctHarmInTheFirstFifth(t *testing.T) {
	// Ten functions of five faults. Those of a function fail alike, and the first function's do no harm.
	run := &lab.Run{Plan: &plan.Plan{}, Report: &report.Report{}}
	for i := range 50 {
		f := fault.Fault{ID: fmt.Sprint(i), Function: fmt.Sprint(i / 5)}
		entry := report.Entry{Fault: f.ID}
		if i >= 5 {
			entry.FailureMode = f.Function
		}
		run.Plan.Faults, run.Report.Experiments = append(run.Plan.Faults, plan.Fault{Fault: f}), append(run.Report.Experiments, entry)
	}
	// Ten random draws miss a given function with the probability C(45,10)/C(50,10) = 0.3106.
	novel, shuffled := earlyModes(run, campaign.OrderNovel, 1), earlyModes(run, campaign.OrderShuffle, 1)
	if novel != 9 || math.Abs(shuffled-9*(1-0.3106)) > 0.3 {
		t.Errorf("%v modes in cimut's order and %v shuffled", novel, shuffled)
	}
}
