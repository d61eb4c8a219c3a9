package main

import (
	"slices"

	"cimut/pkg/evidence"
	"cimut/pkg/fault"
	"cimut/pkg/order"
	"cimut/pkg/plan"
)

// drawReached draws generated faults whose code a workload step runs: one of each operator, and the rest uniformly.
func drawReached(p *plan.Plan, findings *evidence.Findings, count int, seed uint64) []fault.Fault {
	var reached []fault.Fault
	for i := range p.Faults {
		if reach := p.Faults[i].Reach(findings); reach != nil && reach.Step != "" && p.Faults[i].Operator != "" {
			reached = append(reached, p.Faults[i].Fault)
		}
	}
	order.Shuffle(reached, seed)
	var firsts, rest []fault.Fault
	for _, f := range reached {
		if slices.ContainsFunc(firsts, func(first fault.Fault) bool { return first.Operator == f.Operator }) {
			rest = append(rest, f)
		} else {
			firsts = append(firsts, f)
		}
	}
	return slices.Concat(firsts, rest)[:min(count, len(reached))]
}
