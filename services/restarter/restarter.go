// Package restarter makes an edit take effect, and waits until every service is ready or has failed.
package restarter

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"cimut/pkg/bus"
	"cimut/pkg/daemon"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/probe"
	"cimut/pkg/target"
	"cimut/services/restarter/internal/signs"
)

type service struct {
	daemon.Env
	logins signs.Logins
}

// Run answers injected and reverted events until ctx ends.
func Run(ctx context.Context, env daemon.Env) error {
	s := &service{Env: env}
	defer s.logins.Close()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return env.Bus.Answer(ctx, event.Injected, s.injected) })
	group.Go(func() error { return env.Bus.Answer(ctx, event.Reverted, s.reverted) })
	return group.Wait()
}

func (s *service) injected(ctx context.Context, job bus.Job) ([]event.Event, error) {
	injection := job.Record.Injection
	if injection == nil {
		return nil, errors.New("the injected event holds no injection")
	}
	o := s.newOrder(job, job.Record.Experiment.Restart)
	o.bootIDs = map[string]string{}
	for host, mark := range injection.Marks {
		o.bootIDs[host] = mark.BootID
	}
	// Without a fault nothing is expected to break, and giving up early would end the campaign.
	o.patient = job.Record.Experiment.Kind != evidence.Fault
	restart, err := o.carryOut(ctx)
	if err == nil && injection.Probed && o.restartsAnything() {
		restart.Hits, err = o.takeHits(ctx)
	}
	if err != nil {
		return nil, err
	}
	return []event.Event{{Kind: event.Restarted, Restart: restart}}, nil
}

func (s *service) reverted(ctx context.Context, job bus.Job) ([]event.Event, error) {
	reversion := job.Record.Reversion
	if reversion == nil {
		return nil, errors.New("the reverted event holds no reversion")
	}
	if reversion.Proven && job.Record.Observation != nil {
		// The services were seen a moment ago, and the same observation proved their health.
		now := time.Now()
		standing := &evidence.Restart{Began: now, Ended: now, Scope: reversion.Restart, Services: asReadiness(job.Record.Observation.States)}
		return []event.Event{{Kind: event.Recovered, Restart: standing}}, nil
	}
	o := s.newOrder(job, reversion.Restart)
	o.bootIDs, o.patient, o.restoring = reversion.BootIDs, true, true
	if earlier := job.Record.Restart; earlier != nil {
		for _, readiness := range earlier.Services {
			if !readiness.Ready && readiness.Restarted {
				o.stuck = append(o.stuck, readiness.Service)
			}
		}
	}
	restart, err := o.carryOut(ctx)
	if err != nil {
		return nil, err
	}
	return []event.Event{{Kind: event.Recovered, Restart: restart}}, nil
}

// takeHits returns the first hit of each slot on any host.
func (o *order) takeHits(ctx context.Context) ([]evidence.Hit, error) {
	byHost, err := target.Each(ctx, o.hosts, func(ctx context.Context, host *target.Host) ([]evidence.Hit, error) {
		return probe.On(host, o.plan).Take(ctx)
	})
	first := evidence.FirstHits(slices.Concat(byHost...))
	var hits []evidence.Hit
	for _, slot := range slices.Sorted(maps.Keys(first)) {
		hits = append(hits, evidence.Hit{Slot: slot, At: first[slot]})
	}
	return hits, err
}
