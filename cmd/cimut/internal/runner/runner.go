// Package runner starts, resumes and stops runs on behalf of the command line, with the services embedded or elsewhere.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"cimut/cmd/cimut/internal/exit"
	"cimut/cmd/cimut/internal/prepare"
	"cimut/pkg/bus"
	"cimut/pkg/campaign"
	"cimut/pkg/daemon"
	"cimut/pkg/display"
	"cimut/pkg/plan"
	"cimut/services/collector"
	"cimut/services/workload"
)

// ErrFinished means that the campaign had already run to its end.
var ErrFinished = errors.New("has already finished")

// takeUpTime is how long services that are there may need to notice a run.
const takeUpTime = 2 * time.Second

// Runner holds what a command needs to see a run through.
type Runner struct {
	daemon.Env
	Collector collector.Options
	Workload  workload.Options
	// Services names the services to embed. The others must run elsewhere.
	Services []string
	// Progress is where people are told what happens.
	Progress io.Writer
}

// Request says how to begin.
type Request struct {
	File    *campaign.File
	Prepare prepare.Options
	Fresh   bool
	// Until is when the hosts must be clean again. Unset means no budget.
	Until time.Time
}

// Begin resumes the campaign's last run if that is unfinished and has the same settings, and else submits a new one.
func (r *Runner) Begin(ctx context.Context, request Request) (bus.Run, error) {
	last, err := r.Bus.Find(ctx, request.File.Name)
	if errors.Is(err, bus.ErrNoRun) {
		return r.submit(ctx, request)
	} else if err != nil {
		return last, err
	}
	status, err := r.Bus.Status(ctx, last)
	if err != nil {
		return last, err
	}
	same := last.Settings == prepare.SettingsHash(request.File, request.Prepare)
	switch {
	case status.Phase == bus.Finished && (request.Fresh || last.Wish == bus.Cancel || !same):
		return r.submit(ctx, request)
	case request.Fresh, last.Wish == bus.Cancel:
		return r.replace(ctx, last, request)
	case status.Phase == bus.Finished:
		return last, fmt.Errorf("campaign %s %w; cimut report shows its results, and --fresh runs it again", last.Name, ErrFinished)
	case same:
		r.sayf("resuming %s at %d of %d", last.Name, status.Done, status.Total)
		return r.Resume(ctx, last, request.Until)
	}
	if !status.Phase.Stopped() && r.Deserted(ctx, last) {
		if _, err := r.Stop(ctx, last, bus.Pause); err != nil {
			return last, err
		}
	}
	return last, exit.With(exit.Usage, fmt.Errorf(
		"%s or its options have changed since the unfinished run %s began; --fresh starts anew, and cimut resume %s goes on with the old settings",
		request.File.Path, last.ID, last.Name))
}

func (r *Runner) submit(ctx context.Context, request Request) (bus.Run, error) {
	p, err := r.makePlan(ctx, request)
	if err != nil {
		return bus.Run{}, err
	}
	return r.Bus.Submit(ctx, p, request.Until)
}

// replace cancels an unfinished run only once the new plan stands, so that a mistake in the campaign leaves it resumable.
// It is paused first, since a plan is made from restored hosts.
func (r *Runner) replace(ctx context.Context, last bus.Run, request Request) (bus.Run, error) {
	if _, err := r.Stop(ctx, last, bus.Pause); err != nil {
		return last, err
	}
	p, err := r.makePlan(ctx, request)
	if err != nil {
		return last, err
	}
	if _, err := r.Stop(ctx, last, bus.Cancel); err != nil {
		return last, err
	}
	return r.Bus.Submit(ctx, p, request.Until)
}

// makePlan checks a campaign against its targets, and passes on the notes.
func (r *Runner) makePlan(ctx context.Context, request Request) (*plan.Plan, error) {
	p, notes, err := prepare.Plan(ctx, r.Pool, request.File, request.Prepare)
	display.Notes(r.Progress, notes...)
	if _, usage := errors.AsType[campaign.Problems](err); usage {
		return nil, exit.With(exit.Usage, err)
	} else if err != nil {
		return nil, err
	}
	fmt.Fprintln(r.Progress, prepare.Summary(p))
	return p, nil
}

// Resume sets the services to work on a run again, on every target, unless other people have moved into a cloud meanwhile.
func (r *Runner) Resume(ctx context.Context, run bus.Run, until time.Time) (bus.Run, error) {
	if err := r.refuseShared(ctx, run); err != nil {
		return run, err
	}
	return r.Bus.Amend(ctx, run.ID, func(run *bus.Run) {
		run.Wish, run.Until = bus.Proceed, until
		run.Epoch++
	})
}

// Stop pauses or cancels a run, and returns once its hosts are restored. If no services are there, it runs them itself.
func (r *Runner) Stop(ctx context.Context, run bus.Run, wish bus.Wish) (bus.Status, error) {
	run, err := r.Bus.Amend(ctx, run.ID, func(run *bus.Run) {
		if run.Wish != bus.Cancel {
			run.Wish = wish
		}
	})
	if err != nil {
		return bus.Status{}, err
	}
	status, err := r.Bus.Status(ctx, run)
	if err != nil || status.Phase.Stopped() {
		return status, err
	}
	r.sayf("stopping run %s of %s and restoring its hosts", run.ID, run.Name)
	status, err = r.await(ctx, run.ID, &embedded{}, func(status bus.Status) bool { return status.Phase.Stopped() || r.Deserted(ctx, run) })
	if err != nil || status.Phase.Stopped() {
		return status, err
	}
	services := r.embed(run.ID, AllServices)
	defer services.stop()
	return r.await(ctx, run.ID, services, func(status bus.Status) bool { return status.Phase.Stopped() })
}

// Deserted reports whether no services take up a run within a short while.
func (r *Runner) Deserted(ctx context.Context, run bus.Run) bool {
	ctx, cancel := context.WithTimeout(ctx, takeUpTime)
	defer cancel()
	_, err := r.await(ctx, run.ID, &embedded{}, func(status bus.Status) bool {
		return status.Phase.Stopped() || !r.Bus.Deserted(ctx, run)
	})
	return err != nil
}

func (r *Runner) sayf(format string, args ...any) { fmt.Fprintf(r.Progress, format+"\n", args...) }
