package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/local"
	"cimut/services/workload/internal/step"
)

const (
	sweepTime = 90 * time.Second
	// sickSweepTime is short, because deletions stall while a service is down and the recovery that follows sweeps again.
	sickSweepTime = 5 * time.Second
	// A sweep looks for what outlived the servers of its own attempt and sweepMargin earlier ones,
	// or deepSweep servers where their number is not known.
	sweepMargin = 4
	deepSweep   = 1000
	maxResidue  = 1000
)

// examination is the sweep and the proof of health of one attempt. Its methods return only our own trouble.
type examination struct {
	*script
	record  *evidence.Record
	allowed bool
	result  evidence.Check
}

// check answers recovered. Doing it twice does no harm.
func (w *worker) check(ctx context.Context, job bus.Job) ([]event.Event, error) {
	experiment := job.Record.Experiment
	experiment.StepSeconds = experiment.ProofSeconds
	script, err := w.prepare(job.Plan, experiment)
	if err != nil {
		return nil, err
	}
	defer script.close(ctx)
	e := &examination{script: script, record: job.Record, allowed: w.env.AllowCommands, result: evidence.Check{Began: time.Now()}}
	if err := e.examine(ctx); err != nil {
		return nil, err
	}
	e.result.Healthy, e.result.Ended = e.result.Reason == "", time.Now()
	e.result.Residue = e.result.Residue[:min(len(e.result.Residue), maxResidue)]
	return []event.Event{{Kind: event.Checked, Check: &e.result}}, ctx.Err()
}

func (e *examination) examine(ctx context.Context) error {
	proven := e.record.Reversion != nil && e.record.Reversion.Proven
	hooks := e.plan.Campaign.Hooks
	if !proven || e.experiment.Kind == evidence.Fault {
		if err := e.hook(ctx, "cleanup", hooks.Cleanup); err != nil {
			return err
		}
	}
	if sick := notReady(e.record.Recovery); sick != nil {
		e.fail(sick)
		e.result.Residue, _ = e.sweep(ctx, sickSweepTime)
		return nil
	}
	if err := e.clear(ctx); err != nil || e.result.Reason != "" {
		return err
	}
	if !proven {
		if err := e.prove(ctx); err != nil || e.result.Reason != "" {
			return err
		}
	}
	return e.hook(ctx, "health", hooks.Health)
}

// fail notes why the target is not healthy, keeping the first reason. A nil error changes nothing.
func (e *examination) fail(reason error) {
	if reason != nil && e.result.Reason == "" {
		e.result.Reason = step.Shorten(reason.Error())
	}
}

func (e *examination) hook(ctx context.Context, name, script string) error {
	err := local.Hook(ctx, e.plan, e.experiment.Target, script, e.allowed)
	if err == nil || step.IsTrouble(err) {
		return err
	}
	e.fail(fmt.Errorf("the %s hook failed: %w", name, err))
	return nil
}

// clear sweeps. What cannot be deleted calls for a recovery; if that does not help either, the campaign goes on without it.
func (e *examination) clear(ctx context.Context) error {
	residue, err := e.sweep(ctx, sweepTime)
	if step.IsTrouble(err) {
		return err
	}
	e.result.Residue = append(e.result.Residue, residue...)
	e.fail(err)
	if e.experiment.Kind != evidence.Recovery {
		e.fail(unswept(residue))
	} else if err == nil {
		e.result.GivesUp = len(evidence.Unswept(residue)) > 0
	}
	return nil
}

func (e *examination) sweep(ctx context.Context, limit time.Duration) ([]evidence.Resource, error) {
	if e.session == nil {
		return nil, nil
	}
	if e.record.Recovery != nil && e.record.Recovery.Scope.Level == evidence.LevelReset {
		e.session.Forget(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return e.session.Sweep(ctx, sweepDepth(e.record), slices.Concat(e.experiment.GivenUp, evidence.Unswept(e.result.Residue)))
}

func sweepDepth(record *evidence.Record) int {
	if record.Experiment.Kind == evidence.Recovery || len(record.Troubles) > 0 {
		return deepSweep
	}
	depth := sweepMargin
	for _, share := range record.Shares {
		for _, total := range share.Totals {
			for _, count := range total.Results {
				if total.Name == "create-server" {
					depth += count
				}
			}
		}
	}
	return min(depth, deepSweep)
}

// prove runs the steps once. It tries again with more time, since a first request after a start can fail or be slow.
func (e *examination) prove(ctx context.Context) error {
	var failure error
	for try := 1; try <= 2; try++ {
		steps, err := e.pass(ctx, 0, try, func(name string) time.Duration { return time.Duration(try) * e.deadline(name) })
		if err != nil {
			return err
		}
		e.result.Steps = steps
		at := slices.IndexFunc(steps, step.Failed)
		if at < 0 {
			return nil
		}
		failure = fmt.Errorf("step %s: %s: %s", steps[at].Name, steps[at].Result, steps[at].Message)
		// What the failed proof left must not be put down to the next fault.
		_, _ = e.sweep(ctx, time.Duration(try)*sickSweepTime)
		e.close(ctx)
	}
	e.fail(failure)
	return nil
}

func notReady(recovery *evidence.Restart) error {
	if recovery == nil {
		return nil
	}
	var sick []error
	for _, service := range recovery.Services {
		if !service.Ready {
			sick = append(sick, fmt.Errorf("%s on %s is not ready: %s", service.Name, service.Host, cmp.Or(service.Reason, string(service.Status))))
		}
	}
	return errors.Join(sick...)
}

func unswept(residue []evidence.Resource) error {
	left := evidence.Unswept(residue)
	if len(left) == 0 {
		return nil
	}
	return fmt.Errorf("could not delete %d of the workload's leftovers, such as the %s %s", len(left), left[0].Kind, left[0].ID)
}
