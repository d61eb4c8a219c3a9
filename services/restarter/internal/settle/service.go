package settle

import (
	"fmt"
	"slices"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/manager"
	"cimut/pkg/plan"
)

const (
	// idleShare is the part of a processor below which a service counts as idle.
	idleShare = 0.1
	// A service has finished starting, however busy it is, once each process has used startingCPU
	// or it has rested for startingRest in all. What it does then is its work.
	startingCPU  = 10 * time.Second
	startingRest = 3 * time.Second
	// forgivenRelapses is how often a service may die and be started again while those it needs are still coming up.
	forgivenRelapses = 3
)

type outcome int

const (
	open outcome = iota
	ready
	// dead: it stopped, or keeps restarting.
	dead
	// abandoned: it lives, and we stopped waiting for it.
	abandoned
	// postponed: its own restart is still to come.
	postponed
)

// service is what is known about one watched service.
type service struct {
	plan.Service
	// host and slot are its place in the snapshots.
	host, slot int
	now        manager.Activity
	// counted says that its manager counts the starts it makes on its own.
	counted bool

	restarted bool
	// fresh says that its processes are new, and since is its host's time when they were first seen.
	fresh bool
	since time.Time
	// oldPID is what the manager claimed before the restart.
	oldPID     int
	invocation string
	restarts   int
	relapses   int

	busy        bool
	spent, rest time.Duration

	outcome outcome
	// failing says that it answered with an error when last asked.
	failing bool
	// bounded says that what it waits for will come or be passed over in time.
	bounded bool
	reason  string
	settled time.Time
}

func (s *service) begin() {
	*s = service{Service: s.Service, host: s.host, slot: s.slot, counted: s.counted, restarted: true, fresh: true, oldPID: s.now.Claimed}
}

// observe takes in a new look at the service, elapsed after the last.
func (s *service) observe(now manager.Activity, clock time.Time, elapsed time.Duration) {
	used, changed := progress(s.now.Processes, now.Processes)
	s.busy = now.Runnable || changed || float64(used) > idleShare*float64(elapsed)
	s.spent += used
	if !s.busy {
		s.rest += elapsed
	}

	first := s.now.Status == ""
	if first && !s.restarted {
		s.restarts = now.Restarts
	}
	replaced := now.Status == evidence.Active && s.invocation != "" && now.Invocation != s.invocation
	if replaced {
		// Otherwise it may be a unit that systemd restarts along with one of ours.
		if s.restarted || !s.counted {
			s.relapses++
		}
		s.fresh, s.spent, s.rest = true, 0, 0
		if s.outcome == ready {
			s.outcome = open
		}
	}
	if now.Status == evidence.Active {
		s.invocation = now.Invocation
	}
	if replaced || s.since.IsZero() {
		s.since = clock
	}
	s.relapses = max(s.relapses, now.Restarts-s.restarts)
	s.now = now
}

// progress returns the processor time used between two looks, and whether processes came or went.
func progress(before, after []manager.Process) (used time.Duration, changed bool) {
	for _, process := range after {
		used += process.CPU
		if index := slices.IndexFunc(before, func(p manager.Process) bool { return p.PID == process.PID }); index >= 0 {
			used -= before[index].CPU
		} else {
			changed = true
		}
	}
	return max(used, 0), changed || len(before) != len(after)
}

// starting reports whether the service is at work on its start.
func (s *service) starting() bool {
	working := s.spent > startingCPU*time.Duration(max(1, len(s.now.Processes))) || s.rest > startingRest
	return s.fresh && s.busy && !working && (s.outcome == open || s.outcome == ready)
}

func (s *service) down() bool { return s.now.Status.Stopped() }

// death says how the service died, or nothing if it has not.
func (s *service) death(forgiving bool) string {
	switch {
	case s.down(), manager.Looping(s.now.State) && !forgiving:
		return Describe(s.now.State)
	case s.relapses > 0 && (!forgiving || s.relapses > forgivenRelapses):
		return "it stopped and was started again by itself"
	}
	return ""
}

// unannounced reports whether a restarted service has yet to give its new pid.
func (s *service) unannounced() bool {
	return s.restarted && s.down() && s.invocation == "" && (s.now.Claimed == 0 || s.now.Claimed == s.oldPID)
}

func (s *service) settle(as outcome, reason string, at time.Time) {
	s.outcome, s.reason, s.settled = as, reason, at
}

// Describe gives the manager's account of a service as a reason.
func Describe(state evidence.State) string {
	if state.Detail == "" {
		return string(state.Status)
	}
	return fmt.Sprintf("%s: %s", state.Status, state.Detail)
}
