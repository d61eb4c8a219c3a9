package schedule

import (
	"fmt"
	"slices"

	"cimut/pkg/order"
	"cimut/pkg/plan"
)

// One switched fault in crossCheckShare, and at most maxCrossChecks, is run again as a real edit.
const (
	crossCheckShare = 20
	maxCrossChecks  = 10
)

// job is one fault and repeat.
type job struct {
	id         string
	fault      *plan.Fault
	repeat     int
	switchable bool
	crossCheck bool
	// restarts is the number of services that it restarts as a real edit, on the first target.
	restarts int
}

// fillQueue puts the switched faults first, so that the guarded files go in once.
func (s *Schedule) fillQueue() {
	var switched, edited, checks []job
	indexes := order.Faults(s.plan, s.findings)
	if limit := int(s.plan.Campaign.Limit); limit > 0 && limit < len(indexes) {
		indexes, s.beyondLimit = indexes[:limit], len(indexes)-limit
	}
	for repeat := 1; repeat <= s.plan.Campaign.Repeats; repeat++ {
		for _, index := range indexes {
			j := job{id: fmt.Sprintf("f%d-%d", index, repeat), fault: &s.plan.Faults[index], repeat: repeat}
			j.restarts = len(s.Affected(s.plan.Campaign.Targets[0].Name, j.fault.Changes).Services)
			if j.switchable = s.plan.Switches(j.fault, s.findings); !j.switchable {
				edited = append(edited, j)
				continue
			}
			switched = append(switched, j)
			if repeat == 1 {
				checks = append(checks, job{id: j.id + "-edit", fault: j.fault, repeat: 1, crossCheck: true, restarts: j.restarts})
			}
		}
	}
	order.Shuffle(checks, s.plan.Campaign.Seed)
	checks = checks[:min((len(checks)+crossCheckShare-1)/crossCheckShare, maxCrossChecks)]
	s.queue = append([]job{}, slices.Concat(switched, edited, checks)...)
}

func (s *Schedule) switches(j job, allowed bool) bool {
	return allowed && j.switchable && !s.tally(j.id).needsEdit
}

// nextJob returns the first job that is free, preferring one that can be switched.
func (s *Schedule) nextJob(switching bool) (next job, found bool) {
	for s.head < len(s.queue) && s.tally(s.queue[s.head].id).done {
		s.head++
	}
	for _, j := range s.queue[s.head:] {
		if !s.tally(j.id).free() {
			continue
		}
		if s.switches(j, switching) {
			return j, true
		}
		if !found {
			next, found = j, true
		}
		if !switching || !j.switchable {
			break
		}
	}
	return next, found
}
