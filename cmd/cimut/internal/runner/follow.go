package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/bus"
	"cimut/pkg/event"
	"cimut/services/workload"
)

const (
	// stopTimeout bounds an orderly stop, which restarts services and proves health.
	stopTimeout  = 10 * time.Minute
	sweepTimeout = 2 * time.Minute
	busTimeout   = 5 * time.Second
)

// Follow runs the embedded services and shows progress until the run stops. It waits through a pause.
// When ctx ends it pauses the run, and returns once the hosts are restored.
func (r *Runner) Follow(ctx context.Context, run bus.Run) (bus.Status, error) {
	view, err := r.newView(context.WithoutCancel(ctx), run)
	if err != nil {
		return bus.Status{}, err
	}
	services := r.embed(run.ID, r.Services)
	defer services.stop()
	status, err := r.await(ctx, run.ID, services, func(status bus.Status) bool {
		view.update(ctx, status)
		return status.Phase.Stopped() && (status.Phase != bus.Paused || status.Run.Wish != bus.Pause)
	})
	view.clear()
	if err == nil {
		return status, nil
	}
	if ctx.Err() != nil {
		if status, err = r.interrupt(run, services); err == nil {
			return status, nil
		}
	}
	r.sayf("restoring the hosts directly")
	services.stop()
	return status, exit.With(exit.Dirty, errors.Join(
		fmt.Errorf("the run did not stop in order, so health is not proven: %w; run the campaign again, or cimut restore each host", err),
		r.sweep(view)))
}

// interrupt pauses a run after a signal. A second signal, or a NATS that is away, cuts it short.
func (r *Runner) interrupt(run bus.Run, services *embedded) (bus.Status, error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	r.sayf("interrupted: restoring the hosts and proving their health")
	asking, cancel := context.WithTimeout(ctx, busTimeout)
	defer cancel()
	_, err := r.Bus.Amend(asking, run.ID, func(run *bus.Run) {
		if run.Wish == bus.Proceed {
			run.Wish = bus.Pause
		}
	})
	if err != nil {
		return bus.Status{}, err
	}
	waiting, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	return r.await(waiting, run.ID, services, func(status bus.Status) bool { return status.Phase.Stopped() })
}

func (r *Runner) sweep(view *view) error {
	ctx, cancel := context.WithTimeout(context.Background(), sweepTimeout)
	defer cancel()
	var failures []error
	if slices.Contains(r.Services, "workload") {
		for _, target := range view.plan.Campaign.Targets {
			failures = append(failures, workload.Sweep(ctx, r.Env, view.plan, target.Name))
		}
	}
	return errors.Join(failures...)
}

// await returns the run's status once it satisfies done.
func (r *Runner) await(ctx context.Context, id string, services *embedded, done func(bus.Status) bool) (bus.Status, error) {
	news, stop := r.Bus.NotifyRun(id, event.Finished)
	defer stop()
	for {
		run, err := r.Bus.Run(ctx, id)
		if err != nil {
			return bus.Status{}, err
		}
		status, err := r.Bus.Status(ctx, run)
		if err != nil || done(status) {
			return status, err
		}
		select {
		case <-ctx.Done():
			return status, ctx.Err()
		case err := <-services.failed:
			return status, err
		case <-news:
		case <-time.After(250 * time.Millisecond):
		}
	}
}
