package injector

import (
	"fmt"
	"slices"

	"cimut/pkg/bus"
	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/verdict"
	"cimut/services/injector/internal/schedule"
)

// condition is what a driver has learnt about its target since it took the hosts.
type condition struct {
	// sick says that health is not proven. The next experiment is then a recovery, which restarts what recovery says.
	sick     bool
	recovery evidence.Scope
	setbacks

	// guarded says that the guarded files are in place; keepGuards that the next recovery leaves them there.
	guarded, keepGuards, noSwitching bool

	// lost is the error with which a hold ended. After a reset, rebuilt says that this is to be expected.
	lost    error
	rebuilt bool
	halted  *ending

	// inherited marks the attempt in hand as one that an earlier injector started.
	inherited bool
	// attended says that every service was there when last asked.
	attended   bool
	signalled  bool
	waitingFor string
}

// setbacks is kept when the hosts are taken anew, so that the ladder has an end.
type setbacks struct {
	// rungs counts the rungs of the ladder that have been climbed since the target was last healthy.
	rungs int
	// blind counts the attempts since then in which trouble kept health from being tested.
	blind int
	// failures counts the fault-free runs that have failed in a row.
	failures int
}

// conclude updates the condition from a finished attempt.
func (d *driver) conclude(r *evidence.Record) {
	d.attended = d.attended && len(r.Troubles) == 0
	if i := slices.IndexFunc(r.Troubles, func(t evidence.Trouble) bool { return t.Cause == evidence.Overwritten }); i >= 0 {
		d.halted = &ending{bus.SetAside, r.Troubles[i].Message, true}
		return
	}
	d.judgeFaultFree(r)
	if d.sick = !schedule.Healthy(r) || d.unrestored(); !d.sick {
		d.rungs, d.blind = 0, 0
		return
	}
	d.keepGuards = false
	switch {
	case (r.Check == nil || r.Recovery == nil) && d.blind < d.plan.Campaign.Recovery.Attempts:
		// It was cimut that failed, and the target may be fine.
		d.blind++
		d.recovery = schedule.All(d.plan, d.target)
	case r.Experiment.Mode == evidence.ModeSwitch && d.guarded && r.Reversion.Restart.Level == evidence.LevelNone:
		// A switched fault may have left bad state in a process. That is no reason to climb yet.
		d.recovery, d.keepGuards = d.guardedScope(), true
	default:
		d.climb(r)
	}
}

// unrestored reports whether a restore failed, on hosts that have not put themselves right since.
func (d *driver) unrestored() bool {
	return d.hosts.Applied() && !d.guarded && !d.rebuilt && d.lost == nil
}

// judgeFaultFree stops a target on which the workload keeps failing with no fault in.
func (d *driver) judgeFaultFree(r *evidence.Record) {
	kind := r.Experiment.Kind
	reason, passed := verdict.Passed(r)
	if len(r.Troubles) > 0 {
		reason = r.Troubles[0].Message
	}
	switch {
	case kind == evidence.Fault, kind == evidence.Recovery, r.Interrupted():
	case passed:
		d.failures = 0
	case kind == evidence.Arming, r.Troubled(evidence.Unswitchable):
		d.Log.Warn("switching is off, and faults go in as real edits", "reason", reason)
		d.noSwitching = true
	case kind == evidence.Survey:
		d.Log.Warn("the survey failed", "reason", reason)
	default:
		if d.failures++; d.failures >= d.plan.Campaign.Recovery.Attempts {
			d.halted = &ending{bus.SetAside, "the workload fails with no fault in: " + reason, true}
		}
	}
}

// climb picks the next rung of the ladder, or sets the target aside.
func (d *driver) climb(r *evidence.Record) {
	settings := d.plan.Campaign
	ladder := []evidence.Scope{schedule.All(d.plan, d.target)}
	if settings.Recovery.Reboot || settings.Restart == campaign.RestartReboot {
		ladder = append(ladder, evidence.Scope{Level: evidence.LevelReboot})
	}
	if settings.Recovery.Reset != "" {
		ladder = append(ladder, evidence.Scope{Level: evidence.LevelReset})
	}
	if d.rungs < len(ladder) {
		d.recovery = ladder[d.rungs]
		d.rungs++
		return
	}
	reason := "its health could not be proven"
	if r.Check != nil && !r.Check.Healthy {
		reason = r.Check.Reason
	} else if len(r.Troubles) > 0 {
		reason = r.Troubles[len(r.Troubles)-1].Message
	}
	advice := "repair it and run the campaign again, or allow recovery.reboot or recovery.reset"
	d.halted = &ending{bus.SetAside, fmt.Sprintf("the target is not healthy, even after a restart of everything: %s; %s", reason, advice), true}
}

// guardedScope is what loads the guarded files.
func (d *driver) guardedScope() evidence.Scope {
	return d.schedule.Affected(d.target, schedule.Guards(d.plan))
}
