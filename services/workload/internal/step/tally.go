package step

import (
	"slices"
	"sync"

	"cimut/pkg/evidence"
)

// Kept is how many failed steps a tally keeps, and how many others. It keeps a share well within one message.
const Kept = 200

// Tally counts every step and keeps the first few. It is safe for concurrent use.
type Tally struct {
	mutex          sync.Mutex
	failed, others []evidence.Step
	totals         []evidence.StepTotal
}

// Add counts the steps of one pass.
func (t *Tally) Add(records []evidence.Step) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, record := range records {
		kept := &t.others
		if Failed(record) {
			kept = &t.failed
		}
		if len(*kept) < Kept {
			*kept = append(*kept, record)
		}
		total := t.total(record.Name)
		total.Results[record.Result]++
		if record.Result == evidence.OK {
			total.Seconds += record.Seconds
			total.MaxSeconds = max(total.MaxSeconds, record.Seconds)
		}
	}
}

func (t *Tally) total(name string) *evidence.StepTotal {
	for i := range t.totals {
		if t.totals[i].Name == name {
			return &t.totals[i]
		}
	}
	t.totals = append(t.totals, evidence.StepTotal{Name: name, Results: map[evidence.Result]int{}})
	return &t.totals[len(t.totals)-1]
}

// Result returns the kept steps in the order they began, and the totals. Call it after the last Add.
func (t *Tally) Result() ([]evidence.Step, []evidence.StepTotal) {
	kept := slices.Concat(t.failed, t.others)
	slices.SortStableFunc(kept, func(a, b evidence.Step) int { return a.Began.Compare(b.Began) })
	return kept, t.totals
}
