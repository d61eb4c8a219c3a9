package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"cimut/pkg/event"
	"cimut/pkg/evidence"
)

// Notify signals messages on the subjects, so that a reader need not poll fast. It is only a hint:
// a signal can be missed while NATS is away, and can come just before its message is stored.
func (b *Bus) Notify(subjects ...string) (news <-chan struct{}, stop func()) {
	signals := make(chan struct{}, 1)
	var subscriptions []*nats.Subscription
	for _, subject := range subjects {
		subscription, err := b.conn.Subscribe(subject, func(*nats.Msg) {
			select {
			case signals <- struct{}{}:
			default:
			}
		})
		if err == nil {
			subscriptions = append(subscriptions, subscription)
		}
	}
	return signals, func() {
		for _, subscription := range subscriptions {
			_ = subscription.Unsubscribe()
		}
	}
}

// NotifyRun signals changes to a run and its targets, and its events of the given kinds.
func (b *Bus) NotifyRun(run string, kinds ...event.Kind) (news <-chan struct{}, stop func()) {
	subjects := []string{"$KV.cimut-runs." + runKey(run), "$KV.cimut-runs." + targetKey(run, "") + "*"}
	for _, kind := range kinds {
		subjects = append(subjects, runSubject(run, kind))
	}
	return b.Notify(subjects...)
}

// Next returns a run's first event of a kind after the cursor, and moves the cursor on. It returns nil when there is none.
func (b *Bus) Next(ctx context.Context, run string, kind event.Kind, cursor *uint64) (*event.Event, error) {
	var message *jetstream.RawStreamMsg
	err := b.retry(ctx, func(ctx context.Context) (err error) {
		message, err = b.events.GetMsg(ctx, *cursor+1, jetstream.WithGetMsgSubject(runSubject(run, kind)))
		return err
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	*cursor = message.Sequence
	e := &event.Event{}
	return e, json.Unmarshal(message.Data, e)
}

// Records returns all finished attempts of a run, in the order they finished.
func (b *Bus) Records(ctx context.Context, run string) ([]*evidence.Record, error) {
	records, _, err := b.RecordsAfter(ctx, run, 0)
	return records, err
}

// RecordsAfter returns the attempts that finished after a cursor, and the cursor to go on from.
func (b *Bus) RecordsAfter(ctx context.Context, run string, cursor uint64) ([]*evidence.Record, uint64, error) {
	messages, last, err := b.drain(ctx, b.events, jetstream.ConsumerConfig{
		FilterSubject: runSubject(run, event.Finished), DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: cursor + 1,
	})
	if err != nil {
		return nil, cursor, fmt.Errorf("reading results: %w", err)
	}
	records := make([]*evidence.Record, len(messages))
	var decoders errgroup.Group
	decoders.SetLimit(runtime.GOMAXPROCS(0))
	for i, data := range messages {
		decoders.Go(func() error {
			var e event.Event
			err := json.Unmarshal(data, &e)
			records[i] = e.Record
			return err
		})
	}
	return records, max(cursor, last), decoders.Wait()
}

// drain reads what a stream holds now for a consumer's filter and starting point.
func (b *Bus) drain(ctx context.Context, stream jetstream.Stream, config jetstream.ConsumerConfig) (messages [][]byte, last uint64, err error) {
	config.AckPolicy, config.MemoryStorage, config.Replicas, config.InactiveThreshold = jetstream.AckNonePolicy, true, 1, time.Minute
	err = b.retryWithin(ctx, 10*time.Minute, func(ctx context.Context) error {
		messages, last = nil, 0
		creating, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		consumer, err := stream.CreateConsumer(creating, config)
		if err != nil {
			return err
		}
		defer func() {
			deleting, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			_ = stream.DeleteConsumer(deleting, consumer.CachedInfo().Name) // it also expires
		}()
		for left := int(consumer.CachedInfo().NumPending); left > 0; {
			batch, err := consumer.Fetch(min(left, 256), jetstream.FetchMaxWait(requestTimeout))
			if err != nil {
				return err
			}
			before := left
			for message := range batch.Messages() {
				metadata, err := message.Metadata()
				if err != nil || metadata.Sequence.Consumer != uint64(len(messages)+1) {
					return nats.ErrTimeout // a message was lost on the way: read again
				}
				messages, last = append(messages, message.Data()), metadata.Sequence.Stream
				left--
			}
			if left == before {
				return nats.ErrTimeout
			}
		}
		return nil
	})
	return messages, last, err
}
