package report

import (
	"slices"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/verdict"
)

func summarize(p *plan.Plan, r *Report, records []*evidence.Record) Summary {
	s := Summary{
		Faults: len(p.Faults), Planned: len(p.Faults) * max(1, p.Campaign.Repeats), Experiments: len(r.Experiments),
		Verdicts: map[verdict.Verdict]int{}, Failures: map[verdict.Failure]int{}, Flags: map[verdict.Flag]int{},
		Overall: overall(r.Faults), FaultFree: judgeFaultFree(records), Seconds: busy(records).Seconds(),
	}
	s.Pending = s.Planned - s.Experiments
	for _, v := range verdict.All {
		s.Verdicts[v] = 0
	}
	for i := range r.Experiments {
		s.count(&r.Experiments[i])
	}
	for _, check := range r.CrossChecks {
		if !check.Agrees {
			s.Disagreements++
		}
	}
	if s.Seconds > 0 {
		s.PerHour = float64(s.conclusiveRuns()) * 3600 / s.Seconds
	}
	s.Bias = bias(p.Campaign, s)
	s.RandomSample = s.Bias == ""
	return s
}

func (s *Summary) count(entry *Entry) {
	s.Verdicts[entry.Verdict]++
	if entry.Failure != "" {
		s.Failures[entry.Failure]++
	}
	for _, flag := range entry.Flags {
		s.Flags[flag]++
	}
	if entry.Mode == evidence.ModeSurvey {
		s.Surveyed++
	}
	if entry.Attempts > 1 {
		s.Retried++
	}
	if entry.Unexpected {
		s.Unexpected++
	}
}

// conclusiveRuns counts the experiments that were really run, and gave a verdict on their fault.
func (s *Summary) conclusiveRuns() int {
	return s.Experiments - s.Surveyed - s.Verdicts[verdict.Unknown]
}

func bias(c campaign.Campaign, s Summary) string {
	switch {
	case s.Pending == 0:
		return ""
	case c.Order == campaign.OrderNovel || c.Order == "" && c.Scan != nil:
		return "only some faults have run, chosen for what each adds that is new"
	case c.Order != campaign.OrderShuffle:
		return "only the first faults of the list have run"
	case s.Surveyed > 0:
		return "every unreached fault is counted but only some of the others; the rate among activated faults is not affected"
	}
	return ""
}

// judgeFaultFree judges each fault-free run by earlier ones only, since a run never stands out from itself.
// The first runs only teach. Learning anew each time their number doubles keeps the work linear.
func judgeFaultFree(records []*evidence.Record) FaultFree {
	const teachers = 3
	result := FaultFree{Verdicts: map[verdict.Verdict]int{}, Flags: map[verdict.Flag]int{}}
	runs := slices.DeleteFunc(slices.Clone(records), func(r *evidence.Record) bool {
		return r.Experiment.Kind == evidence.Fault || r.Experiment.Kind == evidence.Recovery || r.Interrupted()
	})
	var normal *verdict.Normal
	learned := 0
	for i, r := range runs {
		if i >= 2*learned {
			learned = min(len(runs), max(i, teachers))
			normal = verdict.Learn(runs[:learned])
		}
		j := verdict.Judge(r, nil, normal)
		result.Runs++
		result.Verdicts[j.Verdict]++
		for _, flag := range j.Flags {
			result.Flags[flag]++
		}
	}
	return result
}

// busy returns how long at least one attempt was under way.
func busy(records []*evidence.Record) time.Duration {
	var total time.Duration
	var covered time.Time
	ordered := slices.Clone(records)
	slices.SortFunc(ordered, func(a, b *evidence.Record) int { return a.Started.Compare(b.Started) })
	for _, r := range ordered {
		// Such an attempt may be closed only when the run resumes, days later.
		if r.Troubled(evidence.Interrupted) {
			continue
		}
		if r.Started.After(covered) {
			covered = r.Started
		}
		if r.Finished.After(covered) {
			total += r.Finished.Sub(covered)
			covered = r.Finished
		}
	}
	return total
}
