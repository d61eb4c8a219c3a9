// Package collector samples the hosts, observes and closes each experiment, and writes InfluxDB.
package collector

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"cimut/pkg/bus"
	"cimut/pkg/daemon"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/manager"
	"cimut/pkg/plan"
	"cimut/pkg/target"
	"cimut/services/collector/internal/closing"
	"cimut/services/collector/internal/influx"
	"cimut/services/collector/internal/sampler"
)

// leadIn is how long before an attempt its samples are read from: its first rate needs the sample before it.
const leadIn = 3 * time.Second

type collector struct {
	daemon.Env
	// samplers holds a *sampler.Sampler for each hostKey that this process leads.
	samplers sync.Map
}

type hostKey struct{ run, target, host string }

// Run works until ctx ends, and then gives InfluxDB a few seconds to take what is pending.
func Run(ctx context.Context, env daemon.Env, options Options) error {
	settings, err := options.influx()
	if err != nil {
		return err
	}
	c := &collector{Env: env}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return env.Bus.Lead(ctx, "collector", c.sample) })
	group.Go(func() error { return env.Bus.Answer(ctx, event.Exercised, c.observe) })
	group.Go(func() error { return env.Bus.Answer(ctx, event.Checked, c.finish) })
	if settings.URL != "" {
		group.Go(func() error {
			influx.Forward(ctx, env.Bus, env.Log, settings)
			return nil
		})
	}
	return group.Wait()
}

func (c *collector) sample(ctx context.Context, p *plan.Plan, name string) error {
	return target.All(ctx, target.Hosts(c.Pool, p, name), func(ctx context.Context, host *target.Host) error {
		s := sampler.New(host.Remote, manager.For(p.Campaign.Services, host).States, func(ctx context.Context, sample evidence.Sample) error {
			sample.Run, sample.Campaign, sample.Target, sample.Host = p.Run, p.Campaign.Name, name, host.Name
			return c.Bus.PublishSample(ctx, sample)
		})
		key := hostKey{p.Run, name, host.Name}
		c.samplers.Store(key, s)
		defer c.samplers.CompareAndDelete(key, s)
		s.Run(ctx, c.Log.With("target", name, "host", host.Name))
		return nil
	})
}

func (c *collector) finish(ctx context.Context, job bus.Job) ([]event.Event, error) {
	experiment := job.Record.Experiment
	if recovery := job.Record.Recovery; recovery != nil && recovery.Scope.Restarts() {
		// A campaign may end within a second of its last restart, and its last sample should not show services down.
		_, _ = c.states(ctx, job, target.Hosts(c.Pool, job.Plan, experiment.Target))
	}
	samples, err := c.Bus.Samples(ctx, experiment.Run, experiment.Target, job.Record.Started.Add(-leadIn))
	if err != nil {
		return nil, fmt.Errorf("read the samples: %w", err)
	}
	var services []evidence.Service
	for _, service := range job.Plan.Services[experiment.Target] {
		services = append(services, service.Service)
	}
	summary, detail := closing.Close(job.Record, services, samples)
	// No verdict needs the series, so losing them must not cost the result.
	if err := c.Bus.PutDetail(ctx, experiment.Key, detail); err != nil && ctx.Err() == nil {
		c.Log.Warn("could not store an experiment's series", "attempt", experiment.String(), "error", err)
	}
	return []event.Event{{Kind: event.Finished, Closing: &summary}}, nil
}
