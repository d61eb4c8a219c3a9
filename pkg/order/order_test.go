package order

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cimut/pkg/campaign"
	"cimut/pkg/plan"
)

func TestNovelOrderCoversEveryFunctionAndOperatorFirst(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := &plan.Plan{}
		for i := range 100 {
			p.Faults = append(p.Faults, plan.Fault{Function: fmt.Sprint("function", i/10), Operator: fmt.Sprint("operator", i%5)})
		}
		p.Campaign.Order, p.Campaign.Seed = campaign.OrderNovel, rapid.Uint64().Draw(t, "seed")
		order := Faults(p, nil)
		if !slices.Equal(order, Faults(p, nil)) || len(slices.Compact(slices.Sorted(slices.Values(order)))) != 100 {
			t.Fatalf("not a seeded permutation: %v", order)
		}
		seen := map[string]bool{}
		for _, index := range order[:10] {
			seen[p.Faults[index].Function], seen[p.Faults[index].Operator] = true, true
		}
		if len(seen) != 10+5 {
			t.Fatalf("the first ten cover only %v", seen)
		}
	})
}
