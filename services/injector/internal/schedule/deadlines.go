package schedule

import (
	"slices"

	"cimut/pkg/evidence"
)

// deadlineMargin leaves room for a delay to show as one, and not as a hang.
const deadlineMargin = 10

// timings holds, by step, its longest time in each fault-free run, in rising order.
type timings map[string]stepTimes

// stepTimes tells the runs that followed a restart from the others.
type stepTimes struct{ cold, warm []float64 }

func (t timings) learn(r *evidence.Record) {
	longest := map[string]float64{}
	for _, share := range r.Shares {
		for _, total := range share.Totals {
			longest[total.Name] = max(longest[total.Name], total.MaxSeconds)
		}
	}
	for step, seconds := range longest {
		times := t[step]
		series := &times.warm
		if r.Experiment.Restart.Restarts() {
			series = &times.cold
		}
		at, _ := slices.BinarySearch(*series, seconds)
		*series = slices.Insert(*series, at, seconds)
		t[step] = times
	}
}

// deadlines gives each step its time, in seconds. A cold one never gets less than a warm one.
func (t timings) deadlines(cold bool) map[string]float64 {
	deadlines := map[string]float64{}
	for step, times := range t {
		if len(times.warm) == 0 {
			times.warm = times.cold
		}
		// Medians keep one slow run from making every later hang cost four times as much.
		warm := median(times.warm)
		deadlines[step] = max(4*warm+deadlineMargin, 2*slices.Max(times.warm))
		if cold && len(times.cold) > 0 {
			deadlines[step] = max(deadlines[step], 2*median(times.cold)+2*warm+deadlineMargin, 3*slices.Max(times.cold))
		}
	}
	return deadlines
}

func median(sorted []float64) float64 { return sorted[(len(sorted)-1)/2] }
