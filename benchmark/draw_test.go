package main

import (
	"slices"
	"testing"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

func TestADrawHasEveryOperatorAndOnlyWhatAStepReaches(t *testing.T) {
	p, findings := &plan.Plan{}, &evidence.Findings{Reached: map[int]evidence.Reach{}}
	for slot, operator := range append(slices.Repeat([]string{"common"}, 200), "rare", "at start-up", "never") {
		p.Faults = append(p.Faults, plan.Fault{Operator: operator, Probe: &plan.Probe{Slot: slot}})
		findings.Reached[slot] = map[string]evidence.Reach{"common": {Step: "a"}, "rare": {Step: "b"}, "at start-up": {StartUp: true}}[operator]
	}
	counts := map[string]int{}
	for _, f := range drawReached(p, findings, 5, 1) {
		counts[f.Operator]++
	}
	if len(counts) != 2 || counts["common"] != 4 || counts["rare"] != 1 {
		t.Errorf("drew %v", counts)
	}
}
