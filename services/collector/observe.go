package collector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"cimut/pkg/bus"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/logs"
	"cimut/pkg/manager"
	"cimut/pkg/remote"
	"cimut/pkg/target"
	"cimut/services/collector/internal/sampler"
)

// observe answers the last share of a workload; the bus passes on no earlier one.
func (c *collector) observe(ctx context.Context, job bus.Job) ([]event.Event, error) {
	hosts := target.Hosts(c.Pool, job.Plan, job.Record.Experiment.Target)
	var observation evidence.Observation
	probes := newProbes(job, hosts)
	if err := probes.idle(ctx); err != nil {
		return nil, err
	}
	reads, ctx := errgroup.WithContext(ctx)
	reads.Go(func() (err error) {
		observation.States, err = c.states(ctx, job, hosts)
		return err
	})
	reads.Go(func() (err error) {
		observation.Logs, observation.LogGaps, err = readLogs(ctx, job, hosts)
		return err
	})
	reads.Go(func() (err error) {
		observation.Activation, observation.Findings, err = probes.read(ctx)
		return err
	})
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	observation.At = time.Now()
	return []event.Event{{Kind: event.Observed, Observation: &observation}}, nil
}

// states also has a sample taken, so that the samples reach the end of the workload.
func (c *collector) states(ctx context.Context, job bus.Job, hosts []*target.Host) ([]evidence.State, error) {
	states, err := target.Each(ctx, hosts, func(ctx context.Context, host *target.Host) ([]evidence.State, error) {
		states, err := manager.For(job.Plan.Campaign.Services, host).States(ctx)
		if s, leads := c.samplers.Load(hostKey{job.Plan.Run, job.Record.Experiment.Target, host.Name}); leads && err == nil {
			s.(*sampler.Sampler).SampleNow(ctx, states)
		}
		return states, err
	})
	return slices.Concat(states...), err
}

// readLogs fails only when a host is lost. A log that cannot be read is a gap in the evidence, not the end of it.
func readLogs(ctx context.Context, job bus.Job, hosts []*target.Host) (groups []evidence.LogGroup, gaps []string, err error) {
	registerSecrets(job.Plan, job.Record.Experiment.Target)
	readings, err := target.Each(ctx, hosts, func(ctx context.Context, host *target.Host) (logs.Reading, error) {
		injection := job.Record.Injection
		if injection == nil || injection.Marks[host.Name].Cursors == nil {
			return logs.Reading{Gaps: []string{host.Name + ": the end of the logs was not marked before the injection"}}, nil
		}
		earlier := logs.Earlier{Restarted: restartedOn(job.Record, host.Name), Requests: earlierRequests(job.Record)}
		reading, err := logs.Read(ctx, job.Plan, host, injection.Marks[host.Name], earlier)
		if err != nil && !errors.Is(err, remote.ErrUnreachable) {
			return logs.Reading{Gaps: []string{host.Name + ": " + err.Error()}}, nil
		}
		return reading, err
	})
	for _, reading := range readings {
		groups, gaps = append(groups, reading.Groups...), append(gaps, reading.Gaps...)
	}
	groups, omitted := logs.Bound(groups)
	if omitted > 0 {
		gaps = append(gaps, fmt.Sprintf("%d more kinds of entry were left out", omitted))
	}
	return groups, gaps, err
}

// earlierRequests leaves out an id that this attempt has used too, as a workload that sends a fixed one does.
func earlierRequests(record *evidence.Record) []string {
	return slices.DeleteFunc(slices.Clone(record.Experiment.HungRequests), func(id string) bool {
		return slices.ContainsFunc(record.Shares, func(share evidence.Share) bool {
			return slices.ContainsFunc(share.Steps, func(step evidence.Step) bool { return step.RequestID == id })
		})
	})
}

func restartedOn(record *evidence.Record, host string) (names []string) {
	if record.Restart != nil {
		for _, service := range record.Restart.Services {
			if service.Restarted && service.Host == host {
				names = append(names, service.Name)
			}
		}
	}
	return names
}
