package schedule

import (
	"maps"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

// Forecast is what a run would do if nothing went wrong.
type Forecast struct {
	// Faults holds how each fault would go in, by id. One beyond the campaign's limit is absent.
	Faults map[string]Way
	// Switched, Edited and FaultFree count the experiments. Edited includes the cross-checks.
	Switched, Edited, FaultFree int
	Duration                    time.Duration
	// Measured says that Duration rests on the earlier run's times, and not on a guess.
	Measured bool
	// Assumed says that a survey has yet to run, and that it is taken to reach every fault, in every service.
	Assumed bool
}

// Way is how a fault goes into the first target.
type Way struct {
	Mode    evidence.Mode
	Restart evidence.Scope
}

// Foresee works out a run of p. An earlier run of the campaign, which may be nil, gives the times,
// and also the survey's findings if its settings and sources were the same.
func Foresee(p, earlier *plan.Plan, records []*evidence.Record) Forecast {
	s := New(p)
	if earlier != nil {
		past := New(earlier)
		for _, r := range records {
			past.Finished(r)
		}
		if s.pace = past.pace; sameSubject(p, earlier) {
			s.findings = past.findings
		}
	}
	f := Forecast{Faults: map[string]Way{}, Measured: s.pace.faultFree.count > 0, Assumed: p.Slots > 0 && s.findings == nil}
	if f.Assumed {
		s.findings = reachingAll(p)
	}
	if !f.Measured {
		s.pace = guessPace(p.Campaign)
	}
	s.fillQueue()
	for i := range p.Faults {
		if p.Skips(&p.Faults[i], s.findings) {
			f.Faults[p.Faults[i].ID] = Way{evidence.ModeSurvey, None}
		}
	}
	for _, j := range s.queue {
		way := Way{evidence.ModeSwitch, None}
		if j.switchable {
			f.Switched++
		} else {
			f.Edited++
			way = Way{evidence.ModeEdit, s.Affected(p.Campaign.Targets[0].Name, j.fault.Changes)}
		}
		if !j.crossCheck {
			f.Faults[j.fault.ID] = way
		}
	}
	f.FaultFree = s.faultFreeRuns(f.Switched > 0)
	seconds := s.Progress().SecondsLeft + float64(f.FaultFree)*s.pace.faultFree.seconds()/float64(len(s.histories))
	f.Duration = evidence.Duration(seconds)
	return f
}

func sameSubject(a, b *plan.Plan) bool {
	return a.Provenance.Settings == b.Provenance.Settings && a.Provenance.Version == b.Provenance.Version &&
		maps.EqualFunc(a.Sources, b.Sources, func(x, y plan.Source) bool { return x.SHA256 == y.SHA256 })
}

func reachingAll(p *plan.Plan) *evidence.Findings {
	findings := &evidence.Findings{Reached: map[int]evidence.Reach{}}
	for _, f := range p.Faults {
		if f.Probe != nil {
			findings.Reached[f.Probe.Slot] = evidence.Reach{StartUp: f.Probe.AtImport, Step: "any"}
		}
	}
	return findings
}

// faultFreeRuns counts the runs that Next puts around the queue's experiments.
func (s *Schedule) faultFreeRuns(switching bool) int {
	settings, targets := s.plan.Campaign.FaultFree, len(s.histories)
	runs := targets*settings.Runs + max(0, len(s.queue)-targets)/settings.Every
	if s.plan.Slots > 0 {
		runs++
	}
	if switching {
		// Each target is armed, one of them by the survey, and each has a recovery that takes the guards out.
		runs += 2*targets - 1
	}
	return runs
}

// guessPace stands in for times that only a run can measure.
func guessPace(c campaign.Campaign) pace {
	step, restart, steps := 500*time.Millisecond, 2*time.Second, len(c.Workload.HTTP)+len(c.Workload.Command)
	if c.Workload.OpenStack != nil {
		step, restart, steps = 4*time.Second, 20*time.Second, steps+len(c.Workload.OpenStack.Sequence())
	}
	pass := time.Duration(steps) * step
	workload, restarts := time.Duration(c.Workload.Duration)+pass, 2*restart
	if c.Restart == campaign.RestartReboot {
		restarts = 2*time.Minute + restart
	}
	once := func(d time.Duration) mean { return mean{d.Seconds(), 1} }
	return pace{faultFree: once(workload + restart/2), switches: once(workload + pass), edits: once(workload + pass + restarts)}
}
