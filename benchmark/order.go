package main

import (
	"fmt"
	"slices"

	"cimut/benchmark/internal/lab"
	"cimut/pkg/campaign"
	"cimut/pkg/order"
)

const orderSeeds = 200

// compareOrders replays a full campaign's results in cimut's order, which has the switched faults first, and shuffled.
func (b *bench) compareOrders(run *lab.Run) {
	novel, shuffled := earlyModes(run, campaign.OrderNovel, b.seed), earlyModes(run, campaign.OrderShuffle, b.seed)
	row(fmt.Sprintf("failure modes in the first fifth, of %d", len(run.Report.FailureModes)), fmt.Sprintf("%.1f", novel),
		fmt.Sprintf("%.1f when shuffled (%d seeds)", shuffled, orderSeeds), fmt.Sprintf("%.2f times as many", novel/shuffled))
}

// earlyModes returns the mean number of distinct failure modes among the first fifth of the faults that need an experiment.
func earlyModes(run *lab.Run, by campaign.Order, firstSeed uint64) float64 {
	findings, modes := run.Findings(), map[string]string{}
	for _, entry := range run.Report.Experiments {
		modes[entry.Fault] = entry.FailureMode
	}
	p := *run.Plan
	var counts []float64
	for seed := range uint64(orderSeeds) {
		p.Campaign.Order, p.Campaign.Seed = by, firstSeed+seed
		found := map[string]bool{}
		indexes := slices.DeleteFunc(order.Faults(&p, findings), func(index int) bool {
			_, ran := modes[p.Faults[index].ID]
			return !ran
		})
		if by == campaign.OrderNovel {
			edited := func(index int) bool { return !p.Switches(&p.Faults[index], findings) }
			indexes = append(slices.DeleteFunc(slices.Clone(indexes), edited), slices.DeleteFunc(indexes, func(index int) bool { return !edited(index) })...)
		}
		for _, index := range indexes[:len(indexes)/5] {
			found[modes[p.Faults[index].ID]] = true
		}
		delete(found, "")
		counts = append(counts, float64(len(found)))
	}
	return mean(counts)
}
