// Package workload is the service that uses the system under test, sweeps what that leaves, and proves health.
package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"cimut/pkg/bus"
	"cimut/pkg/cloud"
	"cimut/pkg/daemon"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/services/workload/internal/openstack"
)

const defaultMaxClients = 64

// Options are the service's own settings.
type Options struct {
	// MaxClients is how many clients this worker runs at once. Unset means 64.
	MaxClients int
}

// Flags declares the options.
func (o *Options) Flags(flags *pflag.FlagSet) {
	flags.IntVar(&o.MaxClients, "max-clients", defaultMaxClients, "how many clients this worker runs at once; the rest wait their turn")
}

type worker struct {
	env  daemon.Env
	name string
	// seats bounds the clients that are in a pass, over all targets.
	seats *semaphore.Weighted
	// sessions keeps a login for each target of the latest runs, so that an experiment need not begin with one.
	sessions *lru.Cache[sessionKey, *openstack.Session]
}

func newWorker(env daemon.Env, options Options) *worker {
	host, _ := os.Hostname()
	sessions, _ := lru.New[sessionKey, *openstack.Session](maxSessions) // the size is valid
	return &worker{
		env: env, sessions: sessions, name: fmt.Sprintf("%s/%d", host, os.Getpid()),
		seats: semaphore.NewWeighted(int64(cmp.Or(options.MaxClients, defaultMaxClients))),
	}
}

// Run answers restarted, offered and recovered until ctx ends.
func Run(ctx context.Context, env daemon.Env, options Options) error {
	if options.MaxClients < 0 {
		return fmt.Errorf("--max-clients is %d; it must be at least 1", options.MaxClients)
	}
	w := newWorker(env, options)
	group, ctx := errgroup.WithContext(ctx)
	for kind, handle := range map[event.Kind]bus.Handler{event.Restarted: w.offer, event.Offered: w.exercise, event.Recovered: w.check} {
		group.Go(func() error {
			return env.Bus.Answer(ctx, kind, func(ctx context.Context, job bus.Job) ([]event.Event, error) {
				events, err := handle(ctx, job)
				return events, withCause(err)
			})
		})
	}
	return group.Wait()
}

// withCause marks the troubles that are a fault's effect if they recur only under it. A refusal by Keystone counts like one by sshd.
func withCause(err error) error {
	switch {
	case errors.Is(err, cloud.ErrRefused):
		return &bus.TroubleError{Cause: evidence.Unreachable, Err: err}
	case errors.Is(err, cloud.ErrQuota):
		return &bus.TroubleError{Cause: evidence.OverQuota, Err: err}
	}
	return err
}

// offer splits the clients over the workers that are present.
func (w *worker) offer(ctx context.Context, job bus.Job) ([]event.Event, error) {
	clients, shares := max(1, job.Plan.Campaign.Workload.Clients), 1
	if job.Record.Experiment.Kind == evidence.Recovery {
		clients = 0
	}
	if clients > 1 {
		workers, err := w.env.Bus.Workers(ctx)
		if err != nil {
			return nil, fmt.Errorf("count the workers: %w", err)
		}
		shares = min(clients, workers)
	}
	offers := make([]event.Event, shares)
	for index := range offers {
		// A share has the clients index, index+shares, and so on.
		share := &evidence.Share{Index: index, Of: shares, Clients: (clients - index + shares - 1) / shares}
		offers[index] = event.Event{Kind: event.Offered, Share: share}
	}
	return offers, nil
}

// exercise runs a share. The bus has claimed it, so it never runs twice.
func (w *worker) exercise(ctx context.Context, job bus.Job) ([]event.Event, error) {
	share, err := w.runShare(ctx, job.Plan, job.Record, *job.Event.Share)
	return []event.Event{{Kind: event.Exercised, Share: &share}}, err
}

// Sweep deletes whatever a run's workload has left on a target. It needs no bus.
func Sweep(ctx context.Context, env daemon.Env, p *plan.Plan, target string) error {
	session := newWorker(env, Options{}).session(p, target)
	if session == nil {
		return nil
	}
	defer session.Rest(ctx)
	residue, err := session.Sweep(ctx, deepSweep, nil)
	return errors.Join(err, unswept(residue))
}
