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
	// perService is a restart's time over its number of services, and coldPass the workload's time after it.
	perService, coldPass mean
	// editedServices sums the services that the edits restarted.
	editedServices float64
	cleanUp        time.Duration
}

type mean struct{ sum, count float64 }

func (m mean) seconds() float64 { return m.sum / max(m.count, 1) }

func (m *mean) add(seconds float64) { m.sum, m.count = m.sum+seconds, m.count+1 }

// edit is the time of a real edit that restarts so many services, or an unknown number for 0.
func (p *pace) edit(services int) float64 {
	switch {
	case services == 0 || p.perService.count == 0:
		return cmp.Or(p.edits.seconds(), 2*p.cleanUp.Seconds())
	case p.edits.count == 0:
		return 2 * (float64(services)*p.perService.seconds() + p.coldPass.seconds())
	}
	return max(0, p.edits.seconds()+2*(float64(services)-p.editedServices/p.edits.count)*p.perService.seconds())
}

func (p *pace) note(r *evidence.Record) {
	if len(r.Troubles) > 0 {
		return
	}
	m := &p.faultFree
	switch r.Experiment.Mode {
	case evidence.ModeEdit:
		m = &p.edits
		p.editedServices += float64(len(r.Experiment.Restart.Services))
	case evidence.ModeSwitch:
		m = &p.switches
	}
	m.add(r.Finished.Sub(r.Started).Seconds())
	if services := len(r.Experiment.Restart.Services); services > 0 && len(r.Shares) > 0 {
		p.perService.add(r.Restart.Ended.Sub(r.Restart.Began).Seconds() / float64(services))
		p.coldPass.add(r.Shares[0].Ended.Sub(r.Shares[0].Began).Seconds())
	}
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
			progress.SecondsLeft += s.pace.edit(j.restarts)
		}
	}
	progress.SecondsLeft /= float64(len(s.histories))
	return progress
}
