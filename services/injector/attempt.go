package injector

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/journal"
	"cimut/pkg/remote"
	"cimut/services/injector/internal/hosts"
)

const (
	// absentFailovers is how many failover times a service may be missing before its step is given up.
	absentFailovers = 4
	// stepLimit ends a step whose service lives but never answers. The workload's own length is added to it.
	stepLimit = time.Hour
)

// see takes an attempt to its finished event: it gives the injector's own answers, and watches the deadlines of the others.
func (d *driver) see(ctx context.Context, attempt *event.Attempt) error {
	var watch stageWatch
	settled := false
	for attempt.Stage != event.Finished {
		next, err := d.step(ctx, attempt, &watch)
		if next != nil && ctx.Err() == nil {
			err = d.Bus.Publish(ctx, attempt, *next)
		} else if err == nil {
			if err = d.wait(ctx); err == nil {
				err = d.Bus.Refresh(ctx, attempt.Record.Experiment.Key, attempt)
			}
		}
		if err != nil && !errors.Is(err, bus.ErrStale) {
			return err
		}
		if !settled && attempt.Record.Recovery != nil {
			settled = true
			d.settle(ctx, attempt.Record.Recovery.Scope)
		}
	}
	d.Log.Info("finished", "attempt", attempt.Record.Experiment.String(), "kind", attempt.Record.Experiment.Kind, "troubles", len(attempt.Record.Troubles))
	d.conclude(&attempt.Record)
	return nil
}

// step returns the event that the injector owes the attempt now, if any.
func (d *driver) step(ctx context.Context, attempt *event.Attempt, watch *stageWatch) (*event.Event, error) {
	if attempt.Injecting() {
		if cause, why := d.reasonToAbort(attempt); cause != "" {
			return new(attempt.GiveUp(cause, why)), nil
		}
	}
	switch attempt.Stage {
	case event.Started:
		injection, err := d.inject(ctx, &attempt.Record.Experiment)
		if err != nil {
			return new(attempt.GiveUp(d.causeOf(err), err.Error())), nil
		}
		return &event.Event{Kind: event.Injected, Injection: injection}, nil
	case event.Observed, event.Aborted:
		reversion, err := d.revert(ctx, &attempt.Record)
		reverted := event.Event{Kind: event.Reverted}
		if err != nil {
			reverted = attempt.GiveUp(d.causeOf(err), err.Error())
		}
		reverted.Reversion = reversion
		return &reverted, nil
	default:
		return d.overdue(ctx, attempt, watch)
	}
}

func (d *driver) reasonToAbort(attempt *event.Attempt) (evidence.Cause, string) {
	switch {
	case d.inherited:
		return evidence.Interrupted, "the injector was lost"
	case d.lost != nil:
		return evidence.Undone, d.lost.Error()
	case attempt.Record.Experiment.Kind == evidence.Recovery:
		return "", "" // it is what stopping cleanly consists of
	}
	if d.run = d.freshOrders(); d.wantedEnd() != nil {
		return evidence.Interrupted, d.wantedEnd().message
	}
	return "", ""
}

// freshOrders never waits for NATS: the orders last read stand until newer ones can be had.
func (d *driver) freshOrders() bus.Run {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if run, err := d.Bus.Run(ctx, d.plan.Run); err == nil {
		return run
	}
	return d.run
}

// causeOf classifies a failure on the hosts, and notes a hold that has ended.
func (d *driver) causeOf(err error) evidence.Cause {
	switch {
	case errors.Is(err, journal.ErrOverwritten):
		return evidence.Overwritten
	case hosts.Ended(err):
		d.lost = err
		return evidence.Undone
	case errors.Is(err, journal.ErrGone):
		return evidence.Undone
	case errors.Is(err, remote.ErrUnreachable):
		return evidence.Unreachable
	case errors.Is(err, errUnswitchable):
		return evidence.Unswitchable
	case errors.Is(err, errUnchecked):
		return evidence.Interrupted
	default:
		return evidence.Failed
	}
}

// settle tells the hosts that they owe no restart. If that fails they restart once more when released, which is harmless.
func (d *driver) settle(ctx context.Context, restarted evidence.Scope) {
	if restarted.Level == evidence.LevelNone || d.hosts.Applied() {
		return
	}
	if err := d.hosts.Settle(ctx); err != nil {
		d.Log.Debug("could not note the restart on the hosts", "error", err)
	}
}

// stageWatch times the stage that an attempt is in.
type stageWatch struct {
	stage                   event.Kind
	began, attended, looked time.Time
}

// overdue gives a step up when its service has been missing for too long, or has had all the time it could need.
func (d *driver) overdue(ctx context.Context, attempt *event.Attempt, watch *stageWatch) (*event.Event, error) {
	now := time.Now()
	if watch.stage != attempt.Stage {
		*watch = stageWatch{attempt.Stage, now, now, now}
	}
	if now.Sub(watch.looked) < d.Bus.Failover()/4 {
		return nil, nil
	}
	awaited := attempt.Stage
	if awaited == event.Restarted && attempt.Exercised() {
		awaited = event.Exercised
	}
	attended, err := d.Bus.Attended(ctx, awaited)
	if watch.looked = time.Now(); attended {
		watch.attended = watch.looked
	}
	settings := d.plan.Campaign
	limit := stepLimit + settings.Workload.Duration.Or(0) + settings.Survey.Idle.Or(0) + 2*settings.Hooks.Timeout.Or(0)
	if err != nil || now.Sub(watch.attended) < absentFailovers*d.Bus.Failover() && now.Sub(watch.began) < limit {
		return nil, err
	}
	return new(attempt.GiveUp(evidence.Unanswered, fmt.Sprintf("no %s answered %s", event.Table[awaited].Service, awaited))), nil
}

// abandon closes the target's open attempt without its hosts, so that another target can take the experiment.
func (d *driver) abandon(ctx context.Context, cause error) error {
	key, open := d.schedule.Open(d.target)
	if !open {
		return nil
	}
	attempt := &event.Attempt{}
	err := d.Bus.Refresh(ctx, key, attempt)
	for attempt.Stage != event.Finished && (err == nil || errors.Is(err, bus.ErrStale)) {
		next := attempt.GiveUp(evidence.Interrupted, cause.Error())
		if next.Kind == event.Reverted {
			next.Reversion = &evidence.Reversion{At: time.Now(), Restart: evidence.Scope{Level: evidence.LevelNone}}
		}
		err = d.Bus.Publish(ctx, attempt, next)
	}
	if attempt.Stage == event.Finished {
		return nil
	}
	return err
}
