package scan

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"cimut/pkg/campaign"
	"cimut/pkg/fault"
)

// sample keeps the faults with the lowest lots, in their order.
// A lot depends only on the seed and the id, so a sample changes little when the sources do.
func (r *Result) sample(settings campaign.Scan) {
	if settings.Sample == 0 || settings.Sample >= len(r.Faults) {
		return
	}
	order, lots := make([]int, len(r.Faults)), make([]uint64, len(r.Faults))
	for i, f := range r.Faults {
		sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, settings.Seed), f.ID...))
		order[i], lots[i] = i, binary.BigEndian.Uint64(sum[:])
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(lots[a], lots[b]) })
	r.Sampling, r.Seed = "uniform", settings.Seed
	if settings.Spread {
		r.Sampling = "spread"
		r.takeTurns(order, func(f *fault.Fault) [3]string { return [3]string{f.Operator, f.File, f.Function} })
		r.takeTurns(order, func(f *fault.Fault) [3]string { return [3]string{f.Operator} })
	}
	drawn := make([]fault.Fault, 0, settings.Sample)
	for _, i := range slices.Sorted(slices.Values(order[:settings.Sample])) {
		drawn = append(drawn, r.Faults[i])
	}
	r.Faults = drawn
}

// takeTurns reorders so that every group's first fault comes before any group's second, and so on.
func (r *Result) takeTurns(order []int, groupOf func(*fault.Fault) [3]string) {
	turns, taken := make([]int, len(order)), map[[3]string]int{}
	for _, i := range order {
		group := groupOf(&r.Faults[i])
		turns[i] = taken[group]
		taken[group]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return turns[a] - turns[b] })
}
