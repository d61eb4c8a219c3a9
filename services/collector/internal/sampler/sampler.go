// Package sampler samples the services of one host once a second.
package sampler

import (
	"context"
	"log/slog"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/remote"
)

const (
	interval = time.Second
	// shortestInterval is the least time between two samples. The kernel counts CPU time in steps of 10 ms.
	shortestInterval = 200 * time.Millisecond
	// longestExtra bounds how long an experiment waits for the sample that it asked for.
	longestExtra = time.Second
)

// States asks the host's service manager.
type States func(context.Context) ([]evidence.State, error)

// Publish stores a sample.
type Publish func(context.Context, evidence.Sample) error

// Sampler samples one host.
type Sampler struct {
	client  *remote.Client
	states  States
	publish Publish
	extra   chan request
}

type request struct {
	states []evidence.State
	done   chan struct{}
}

// New makes no connection.
func New(client *remote.Client, states States, publish Publish) *Sampler {
	return &Sampler{client: client, states: states, publish: publish, extra: make(chan request)}
}

// Run samples until ctx ends. It rides out lost connections and reboots, which leave a gap.
func (s *Sampler) Run(ctx context.Context, log *slog.Logger) {
	var host *watch
	defer func() { host.close() }()
	next := time.NewTimer(0)
	defer next.Stop()
	for failing := false; ; {
		asked := request{done: make(chan struct{})}
		select {
		case <-ctx.Done():
			return
		case <-next.C:
		case asked = <-s.extra:
			if host == nil || time.Since(host.last.at) < shortestInterval {
				close(asked.done)
				continue
			}
		}
		next.Reset(interval)
		var err error
		if host, err = s.take(ctx, host, asked.states); err != nil && !failing && ctx.Err() == nil {
			log.Info("no samples for now", "error", err)
		}
		failing = err != nil
		close(asked.done)
	}
}

// take publishes one sample. It returns the watch to go on with, which is nil after a failure.
func (s *Sampler) take(ctx context.Context, host *watch, states []evidence.State) (_ *watch, err error) {
	if host == nil {
		if host, err = openWatch(ctx, s.client, s.states); err != nil {
			return nil, err
		}
	}
	sample, err := host.sample(ctx, states)
	if err != nil {
		host.close()
		return nil, err
	}
	return host, s.publish(ctx, sample)
}

// SampleNow has a sample taken and published out of turn, with states that were just read. It does its best, briefly.
func (s *Sampler) SampleNow(ctx context.Context, states []evidence.State) {
	ctx, cancel := context.WithTimeout(ctx, longestExtra)
	defer cancel()
	asked := request{states: states, done: make(chan struct{})}
	select {
	case s.extra <- asked:
		select {
		case <-asked.done:
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
}
