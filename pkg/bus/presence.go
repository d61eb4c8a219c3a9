package bus

import (
	"context"
	"errors"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"cimut/pkg/event"
)

// listeners counts the processes that answer an event. Each keeps one request open, and NATS drops a dead one's.
func (b *Bus) listeners(ctx context.Context, kind event.Kind) (waiting int, err error) {
	err = b.retry(ctx, func(ctx context.Context) error {
		consumer, err := b.events.Consumer(ctx, consumerName(kind))
		if err == nil {
			waiting = consumer.CachedInfo().NumWaiting
		} else if errors.Is(err, jetstream.ErrConsumerNotFound) {
			return nil
		}
		return err
	})
	return waiting, err
}

// Workers returns how many workload workers are waiting for a share, and at least 1.
func (b *Bus) Workers(ctx context.Context) (int, error) {
	waiting, err := b.listeners(ctx, event.Offered)
	return max(waiting, 1), err
}

// Attended reports whether some process is there to answer an event.
func (b *Bus) Attended(ctx context.Context, kind event.Kind) (bool, error) {
	waiting, err := b.listeners(ctx, kind)
	return waiting > 0, err
}

// Deserted reports whether a run lacks what it takes to move on: an injector that leads it, or another service.
func (b *Bus) Deserted(ctx context.Context, run Run) bool {
	missing, err := b.Missing(ctx)
	return err != nil || missing != "" || !slices.ContainsFunc(run.Targets, func(target string) bool {
		_, err := b.leases.Get(ctx, leaseKey("injector", runTarget{run.ID, target}))
		return err == nil
	})
}

// Missing names a service that an experiment needs and that has no process running, or returns "".
func (b *Bus) Missing(ctx context.Context) (string, error) {
	for _, kind := range []event.Kind{event.Injected, event.Offered, event.Exercised} {
		if attended, err := b.Attended(ctx, kind); err != nil || !attended {
			return event.Table[kind].Service, err
		}
	}
	return "", nil
}
