package verdict

import (
	"fmt"
	"slices"

	"cimut/pkg/evidence"
)

var failures = []evidence.Result{evidence.APIError, evidence.Hang, evidence.WrongResult}

// failedSteps returns the steps that failed, in the order they ended.
// A failure that only the totals still show comes last, with no time.
func failedSteps(r *evidence.Record) []evidence.Step {
	var failed []evidence.Step
	for _, share := range r.Shares {
		for _, step := range share.Steps {
			if slices.Contains(failures, step.Result) {
				failed = append(failed, step)
			}
		}
	}
	slices.SortStableFunc(failed, func(a, b evidence.Step) int { return a.Ended().Compare(b.Ended()) })
	for _, share := range r.Shares {
		for _, total := range share.Totals {
			for _, result := range failures {
				if total.Results[result] > 0 && !slices.ContainsFunc(failed, func(s evidence.Step) bool { return s.Result == result }) {
					failed = append(failed, evidence.Step{Name: total.Name, Result: result})
				}
			}
		}
	}
	return failed
}

func describeStep(step evidence.Step) string {
	text := "step " + step.Name
	switch step.Result {
	case evidence.Hang:
		text += fmt.Sprintf(" hung for %.1f s", step.Seconds)
	case evidence.WrongResult:
		text += " gave a wrong result"
	default:
		text += " got an API error"
	}
	if step.Message != "" {
		text += " (" + brief(step.Message) + ")"
	}
	return text
}

// meanSeconds returns how long each step took on average, over its runs that passed.
func meanSeconds(shares []evidence.Share) map[string]float64 {
	sums, runs := map[string]float64{}, map[string]int{}
	for _, share := range shares {
		for _, total := range share.Totals {
			sums[total.Name] += total.Seconds
			runs[total.Name] += total.Results[evidence.OK]
		}
		for _, step := range share.Steps {
			if len(share.Totals) == 0 && step.Result == evidence.OK {
				sums[step.Name] += step.Seconds
				runs[step.Name]++
			}
		}
	}
	means := map[string]float64{}
	for step, n := range runs {
		if n > 0 {
			means[step] = sums[step] / float64(n)
		}
	}
	return means
}
