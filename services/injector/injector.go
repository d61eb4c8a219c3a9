// Package injector owns a target: it takes its lease, starts the next experiment, and edits and restores files.
package injector

import (
	"context"
	"errors"
	"fmt"

	"cimut/pkg/bus"
	"cimut/pkg/daemon"
	"cimut/pkg/event"
	"cimut/pkg/journal"
	"cimut/pkg/local"
	"cimut/pkg/plan"
	"cimut/services/injector/internal/hosts"
	"cimut/services/injector/internal/schedule"
)

// Run drives every target whose lease it can get, until ctx ends. It restores their hosts before it returns.
func Run(ctx context.Context, env daemon.Env) error {
	return env.Bus.Lead(ctx, "injector", func(ctx context.Context, p *plan.Plan, target string) error {
		d := &driver{Env: env, plan: p, target: target, schedule: schedule.New(p)}
		d.Log = env.Log.With("campaign", p.Campaign.Name, "target", target)
		var stop func()
		d.news, stop = env.Bus.NotifyRun(p.Run, event.Restarted, event.Observed, event.Aborted, event.Recovered, event.Finished)
		defer stop()
		return d.drive(ctx)
	})
}

// driver works on one target of one run, from taking its hosts to giving them back.
// What it knows beyond the events is lost with it, so its successor begins with a recovery.
type driver struct {
	daemon.Env
	plan   *plan.Plan
	target string
	news   <-chan struct{}

	run      bus.Run
	schedule *schedule.Schedule
	cursors  struct{ started, finished uint64 }

	hosts *hosts.Hosts
	condition
}

// ending is why work on a target stops for good, or until the campaign is resumed.
type ending struct {
	phase     bus.Phase
	message   string
	needsCare bool
}

// errTakeAgain means that the hosts must be given back and acquired anew.
var errTakeAgain = errors.New("taking the hosts again")

func (d *driver) drive(ctx context.Context) error {
	if err := d.catchUp(ctx); err != nil {
		return err
	}
	end := d.wantedEnd()
	if end == nil || d.schedule.Touched(d.target) {
		var err error
		for end, err = d.holdAndWork(ctx); errors.Is(err, errTakeAgain); end, err = d.holdAndWork(ctx) {
			d.condition = condition{setbacks: d.setbacks}
		}
		if err != nil {
			return err
		}
	}
	d.Log.Info("stopped", "phase", end.phase, "reason", end.message)
	return d.report(ctx, *end)
}

func (d *driver) holdAndWork(ctx context.Context) (*ending, error) {
	if err := d.say(ctx, "taking the hosts"); err != nil {
		return nil, err
	}
	err := hosts.Persist(ctx, d.reachLimit(), func() (err error) {
		d.hosts, err = hosts.Acquire(ctx, d.Pool, d.plan, d.target)
		return err
	})
	if err != nil {
		return d.withoutHosts(ctx, err)
	}
	var end *ending
	if err = d.hook(ctx, "before", d.plan.Campaign.Hooks.Before); err != nil && ctx.Err() == nil {
		end, err = &ending{phase: bus.SetAside, message: err.Error()}, d.abandon(ctx, err)
	} else if err == nil {
		end, err = d.work(ctx)
	}
	if failure := d.hosts.Release(ctx); failure != nil {
		d.Log.Error("could not give the hosts back", "error", failure)
		if end != nil {
			end = &ending{bus.SetAside, fmt.Sprintf("%v; %s", failure, d.restoreAdvice()), true}
		}
	}
	if failure := d.hook(context.WithoutCancel(ctx), "after", d.plan.Campaign.Hooks.After); failure != nil {
		d.Log.Error("a hook failed", "error", failure)
	}
	return end, err
}

// withoutHosts sets aside a target whose hosts cannot be had.
func (d *driver) withoutHosts(ctx context.Context, cause error) (*ending, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	end := &ending{phase: bus.SetAside, message: cause.Error()}
	// A host that someone else holds was clean when they took it.
	if _, held := errors.AsType[*journal.HeldError](cause); !held && d.schedule.Touched(d.target) {
		end.message, end.needsCare = end.message+"; "+d.restoreAdvice(), true
	}
	return end, d.abandon(ctx, cause)
}

func (d *driver) restoreAdvice() string {
	advice := "a host restores itself at its deadline; to be sure, run"
	for _, host := range d.plan.Target(d.target).Hosts {
		advice += " `" + host.RestoreCommand() + "`"
	}
	return advice
}

func (d *driver) hook(ctx context.Context, name, script string) error {
	if err := local.Hook(ctx, d.plan, d.target, script, d.AllowCommands); err != nil {
		return fmt.Errorf("hooks.%s: %w", name, err)
	}
	return nil
}
