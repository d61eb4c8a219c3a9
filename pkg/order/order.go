// Package order decides which faults a campaign tries first.
package order

import (
	"math/rand/v2"
	"slices"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

// lookahead bounds how many faults compete for each place, which keeps ordering linear.
const lookahead = 512

// Faults returns the indexes of the faults that need an experiment, in the campaign's order.
func Faults(p *plan.Plan, findings *evidence.Findings) []int {
	var indexes []int
	for i := range p.Faults {
		if !p.Skips(&p.Faults[i], findings) {
			indexes = append(indexes, i)
		}
	}
	switch p.Campaign.Order {
	case campaign.OrderShuffle:
		Shuffle(indexes, p.Campaign.Seed)
	case campaign.OrderNovel:
		Shuffle(indexes, p.Campaign.Seed)
		noveltyFirst(indexes, func(i int) []trait { return traits(&p.Faults[i], findings) })
	}
	return indexes
}

// Shuffle puts items in the random order of a seed.
func Shuffle[T any](items []T, seed uint64) {
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

// trait is something about a fault that may be new to the campaign.
type trait struct{ kind, value string }

func traits(f *plan.Fault, findings *evidence.Findings) []trait {
	found := []trait{{"function", f.AllEdits()[0].File + " " + f.Function}, {"operator", f.Operator}}
	if reach := f.Reach(findings); reach != nil {
		var services string
		for _, service := range f.Changes.Loaders(findings) {
			services += service.Name + " "
		}
		found = append(found, trait{"step", reach.Step}, trait{"services", services})
	}
	return found
}

// noveltyFirst gives each place in turn to the fault whose traits have been tried least.
func noveltyFirst(indexes []int, traitsOf func(int) []trait) {
	tried := map[trait]*float64{}
	counts := map[int][]*float64{}
	for _, index := range indexes {
		for _, t := range traitsOf(index) {
			if tried[t] == nil {
				tried[t] = new(float64)
			}
			counts[index] = append(counts[index], tried[t])
		}
	}
	for rest := indexes; len(rest) > 0; rest = rest[1:] {
		best, bestNovelty := 0, 0.0
		for i, index := range rest[:min(len(rest), lookahead)] {
			novelty := 0.0
			for _, count := range counts[index] {
				novelty += 1 / (1 + *count)
			}
			if novelty > bestNovelty {
				best, bestNovelty = i, novelty
			}
		}
		slices.Reverse(rest[:best+1])
		slices.Reverse(rest[1 : best+1])
		for _, count := range counts[rest[0]] {
			*count++
		}
	}
}
