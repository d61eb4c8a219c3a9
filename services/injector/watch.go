package injector

import (
	"context"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/event"
	"cimut/services/injector/internal/hosts"
)

// pollInterval bounds how late news is noticed when its signal was missed.
const pollInterval = 250 * time.Millisecond

// catchUp reads the run's orders, and the events that the schedule has not seen.
func (d *driver) catchUp(ctx context.Context) (err error) {
	if d.run, err = d.Bus.Run(ctx, d.plan.Run); err != nil {
		return err
	}
	// Finished events are read first, so that each one's started event is known by the end.
	err = d.follow(ctx, event.Finished, &d.cursors.finished, func(e *event.Event) { d.schedule.Finished(e.Record) })
	if err != nil {
		return err
	}
	return d.follow(ctx, event.Started, &d.cursors.started, func(e *event.Event) { d.schedule.Started(e.Experiment) })
}

func (d *driver) follow(ctx context.Context, kind event.Kind, cursor *uint64, fold func(*event.Event)) error {
	for {
		e, err := d.Bus.Next(ctx, d.plan.Run, kind, cursor)
		if e == nil || err != nil {
			return err
		}
		fold(e)
	}
}

// wait returns when something may have happened.
func (d *driver) wait(ctx context.Context) error {
	interval := pollInterval
	if d.signalled {
		// A signal can overtake the storing of its event, so look again soon.
		interval = 10 * time.Millisecond
	}
	d.signalled = false
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case err := <-d.hosts.Lost():
		d.lost = err
	case <-d.news:
		d.signalled = true
	case <-time.After(interval):
	}
	return nil
}

// wantedEnd returns the end that the user's orders ask for now, or nil.
func (d *driver) wantedEnd() *ending {
	// What is in flight must be undone, and then perhaps the guarded files.
	reserve := 2 * d.schedule.CleanUp()
	switch {
	case d.run.Wish == bus.Cancel:
		return &ending{phase: bus.Cancelled, message: "the campaign was cancelled"}
	case d.run.Wish == bus.Pause:
		return &ending{phase: bus.Paused, message: "the campaign was paused"}
	case !d.run.Until.IsZero() && time.Until(d.run.Until) < reserve:
		return &ending{phase: bus.OutOfTime, message: "the budget is spent"}
	default:
		return nil
	}
}

// reachLimit is how long to try an unreachable host: a fault that cut off SSH is undone at the host's deadline.
func (d *driver) reachLimit() time.Duration { return hosts.Deadline(d.plan)*3/2 + 30*time.Second }

// say publishes what the target is doing.
func (d *driver) say(ctx context.Context, doing string) error {
	return d.report(ctx, ending{phase: bus.Running, message: doing})
}

func (d *driver) report(ctx context.Context, state ending) error {
	return d.Bus.SetTarget(ctx, d.plan.Run, bus.TargetStatus{
		Target: d.target, Epoch: d.run.Epoch, Phase: state.phase, Message: state.message, NeedsCare: state.needsCare,
		Progress: d.schedule.Progress(),
	})
}
