package injector

import (
	"context"
	"errors"
	"fmt"

	"cimut/pkg/bus"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/journal"
	"cimut/services/injector/internal/schedule"
)

// work runs experiments on held hosts until there is a reason to stop.
func (d *driver) work(ctx context.Context) (*ending, error) {
	if err := d.takeOver(ctx); err != nil {
		return nil, err
	}
	for {
		if err := d.catchUp(ctx); err != nil {
			return nil, err
		}
		if _, open := d.schedule.Open(d.target); open {
			return nil, errTakeAgain // an injector that had lost the lease started it
		}
		experiment, end, err := d.choose()
		switch {
		case end != nil || err != nil:
			return end, err
		case experiment == nil:
			err = d.idle(ctx, "waiting for the other targets")
		default:
			err = d.start(ctx, experiment)
		}
		if err != nil {
			return nil, err
		}
	}
}

// takeOver closes the attempt that an earlier injector left open, and has health proven before anything else.
func (d *driver) takeOver(ctx context.Context) error {
	d.sick = d.schedule.Touched(d.target) || d.hosts.Applied()
	d.recovery = schedule.None
	if d.hosts.Applied() {
		d.recovery = schedule.All(d.plan, d.target)
	}
	key, open := d.schedule.Open(d.target)
	if !open {
		return nil
	}
	attempt := &event.Attempt{}
	if err := d.Bus.Refresh(ctx, key, attempt); err != nil {
		return err
	}
	d.inherited = true
	d.rebuilt = attempt.Record.Reversion != nil && attempt.Record.Reversion.Restart.Level == evidence.LevelReset
	// A proof that was made before we came may be days old.
	stale := attempt.Record.Check != nil || attempt.Record.Reversion != nil && attempt.Record.Reversion.Proven
	err := d.see(ctx, attempt)
	if d.inherited = false; stale && !d.sick {
		d.sick, d.recovery = true, schedule.None
	}
	return err
}

// choose returns the next experiment, or why there will be none. With neither, the target waits.
func (d *driver) choose() (*evidence.Experiment, *ending, error) {
	switch {
	case d.halted != nil:
		return nil, d.halted, nil
	case errors.Is(d.lost, journal.ErrRevoked) && !d.rebuilt:
		return nil, &ending{phase: bus.Paused, message: d.lost.Error()}, nil
	case d.lost != nil, d.rebuilt && !d.sick:
		return nil, nil, errTakeAgain
	case d.sick && d.wantedEnd() != nil && (d.recovery.Level == evidence.LevelReboot || d.recovery.Level == evidence.LevelReset):
		return nil, d.unprovenEnd(), nil
	case d.sick:
		return d.schedule.FaultFree(d.target, evidence.Recovery), nil, nil
	}
	end := d.wantedEnd()
	if d.schedule.Drained() {
		end = &ending{phase: bus.Finished}
	}
	var next *evidence.Experiment
	if end == nil {
		next = d.schedule.Next(schedule.Situation{Target: d.target, Guarded: d.guarded, NoSwitching: d.noSwitching})
	} else if d.guarded {
		next, end = d.schedule.FaultFree(d.target, evidence.Recovery), nil
	}
	if next != nil && next.Kind == evidence.Recovery {
		d.recovery, d.keepGuards = d.guardedScope(), false
	}
	return next, end, nil
}

// unprovenEnd is the end that the user wants, before a recovery that was due.
func (d *driver) unprovenEnd() *ending {
	end := d.wantedEnd()
	if end.needsCare = d.sick; end.needsCare {
		end.message += " with the files restored, but before health was proven; cimut resume goes on with the recovery"
	}
	return end
}

func (d *driver) start(ctx context.Context, experiment *evidence.Experiment) error {
	if !d.attended {
		missing, err := d.Bus.Missing(ctx)
		if err != nil {
			return err
		}
		if d.attended = missing == ""; !d.attended {
			if d.wantedEnd() != nil {
				d.halted = d.unprovenEnd()
				return nil
			}
			if d.hosts.Applied() {
				return errTakeAgain // no file stays changed while there is nobody to run the experiment
			}
			return d.idle(ctx, fmt.Sprintf("waiting for a %s to join", missing))
		}
	}
	attempt := &event.Attempt{}
	err := d.Bus.Publish(ctx, attempt, event.Event{Kind: event.Started, Experiment: experiment})
	if errors.Is(err, bus.ErrStale) {
		return nil // another injector took it
	} else if err != nil {
		return err
	}
	d.waitingFor = ""
	if err := d.say(ctx, describe(experiment)); err != nil {
		return err
	}
	return d.see(ctx, attempt)
}

func (d *driver) idle(ctx context.Context, why string) error {
	if d.waitingFor != why {
		d.waitingFor = why
		if err := d.say(ctx, why); err != nil {
			return err
		}
	}
	return d.wait(ctx)
}

func describe(e *evidence.Experiment) string {
	if e.Kind == evidence.Fault {
		return fmt.Sprintf("fault %s, repeat %d", e.Fault, e.Repeat)
	}
	return string(e.Kind) + " run"
}
