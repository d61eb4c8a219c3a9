package schedule

import (
	"cmp"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/evidence"
)

// pace is how long attempts have taken.
type pace struct {
	edits, switches, faultFree mean
	cleanUp                    time.Duration
}

type mean struct{ sum, count float64 }

func (m mean) seconds() float64 { return m.sum / max(m.count, 1) }

func (p *pace) note(r *evidence.Record) {
	if len(r.Troubles) > 0 {
		return
	}
	m := &p.faultFree
	switch r.Experiment.Mode {
	case evidence.ModeEdit:
		m = &p.edits
	case evidence.ModeSwitch:
		m = &p.switches
	}
	m.sum += r.Finished.Sub(r.Started).Seconds()
	m.count++
	// Undoing an edit takes about as long as bringing it in and using it.
	p.cleanUp = max(p.cleanUp, r.Finished.Sub(r.Reversion.At), r.Observation.At.Sub(r.Restart.Began)-evidence.Duration(r.Experiment.IdleSeconds))
}

// Progress counts results, those that the survey gave included, and estimates the time left.
func (s *Schedule) Progress() bus.Progress {
	progress := bus.Progress{Total: (len(s.plan.Faults) - s.beyondLimit) * s.plan.Campaign.Repeats}
	if s.queue == nil {
		return progress
	}
	progress.Done = progress.Total
	perSwitch := cmp.Or(s.pace.switches.seconds(), s.pace.faultFree.seconds())
	perEdit := cmp.Or(s.pace.edits.seconds(), 2*s.pace.cleanUp.Seconds())
	for _, j := range s.queue[s.head:] {
		if s.tally(j.id).done {
			continue
		}
		if !j.crossCheck {
			progress.Done--
		}
		if s.switches(j, true) {
			progress.SecondsLeft += perSwitch
		} else {
			progress.SecondsLeft += perEdit
		}
	}
	progress.SecondsLeft /= float64(len(s.histories))
	return progress
}
