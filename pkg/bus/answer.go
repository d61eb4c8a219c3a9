package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/pause"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
)

// handBackDelay is the longest that an event waits before it is offered to another process.
const handBackDelay = 150 * time.Millisecond

// Job is an event that needs an answer.
type Job struct {
	Plan *plan.Plan
	// Record is the attempt so far. After an abort, the parts that never came are nil.
	Record *evidence.Record
	Event  event.Event
}

// Handler answers an event with the events to publish. An error is cimut's own failure, and becomes the attempt's Trouble.
// Its context ends when the answer is no longer wanted. The bus has already claimed work that the table marks Once.
type Handler func(ctx context.Context, job Job) ([]event.Event, error)

// TroubleError is a handler's error that names the cause of its Trouble.
type TroubleError struct {
	Cause evidence.Cause
	Err   error
}

func (e *TroubleError) Error() string { return e.Err.Error() }

// Answer handles events of one kind, each in a goroutine of its own, until ctx ends.
// Copies of a service share the events: each keeps one request open, so they are served in turn.
func (b *Bus) Answer(ctx context.Context, kind event.Kind, handle Handler) error {
	var consumer jetstream.Consumer
	err := b.retry(ctx, func(ctx context.Context) (err error) {
		consumer, err = b.events.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: consumerName(kind), FilterSubject: EventSubject(kind), AckWait: b.failover,
		})
		return err
	})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("subscribing to %s events: %w", kind, err)
	}
	var handlers sync.WaitGroup
	defer handlers.Wait()
	var busy sync.Map
	for ctx.Err() == nil {
		message, err := b.pull(ctx, consumer)
		if err != nil {
			continue
		}
		// After an outage NATS may deliver again what this process is still working on.
		var e event.Event
		if err := json.Unmarshal(message.Data(), &e); err != nil {
			b.log.Error("dropped an unreadable event", "subject", message.Subject(), "error", err)
			_ = message.Term()
		} else if _, working := busy.LoadOrStore(e.ID, true); !working {
			handlers.Go(func() {
				defer busy.Delete(e.ID)
				b.deliver(ctx, message, e, handle)
			})
		}
	}
	return nil
}

func consumerName(kind event.Kind) string { return event.Table[kind].Service + "-" + string(kind) }

func (b *Bus) pull(ctx context.Context, consumer jetstream.Consumer) (jetstream.Msg, error) {
	waiting, cancel := context.WithTimeout(ctx, min(b.failover, requestTimeout))
	defer cancel()
	message, err := consumer.Next(jetstream.FetchContext(waiting))
	if err != nil && waiting.Err() == nil && !errors.Is(err, nats.ErrTimeout) {
		pause.For(ctx, 100*time.Millisecond)
	}
	return message, err
}

// deliver acknowledges a message only once its answer is stored. A lost acknowledgement costs a redelivery, no more.
func (b *Bus) deliver(ctx context.Context, message jetstream.Msg, e event.Event, handle Handler) {
	working, done := context.WithCancel(ctx)
	defer done()
	go func() {
		for pause.For(working, b.failover/4) {
			_ = message.InProgress()
		}
	}()
	switch err := b.answer(working, e, handle); {
	case err == nil, errors.Is(err, ErrStale), errors.Is(err, ErrNoRun):
		_ = message.Ack()
	case errors.Is(err, errOtherRun), ctx.Err() != nil:
		// With one fixed delay, two processes that each got the other's event would swap them in step for ever.
		_ = message.NakWithDelay(time.Millisecond + rand.N(handBackDelay))
	default:
		b.log.Error("could not answer", "event", e.Kind, "attempt", e.Key.String(), "error", err)
		_ = message.NakWithDelay(time.Second)
	}
}

var errOtherRun = errors.New("the event is for another process")

func (b *Bus) answer(ctx context.Context, e event.Event, handle Handler) error {
	attempt := &event.Attempt{}
	if err := b.Refresh(ctx, e.Key, attempt); err != nil || !attempt.Awaits(e) {
		return err
	}
	if b.only != "" && b.only != e.Key.Run {
		return errOtherRun
	}
	p, err := b.Plan(ctx, e.Key.Run)
	if err != nil {
		return err
	}
	wanted, unwanted := b.whileAwaited(ctx, e)
	defer unwanted()
	if event.Table[e.Kind].Once {
		err := b.Publish(ctx, attempt, event.Event{Kind: event.Claimed, Claim: event.Task(e)})
		if errors.Is(err, ErrStale) && attempt.Awaits(e) {
			lost := fmt.Sprintf("a %s was lost while it answered %s", event.Table[e.Kind].Service, e.Kind)
			return b.Publish(ctx, attempt, attempt.GiveUp(evidence.Interrupted, lost))
		}
		if err != nil {
			return err
		}
	}
	record := attempt.Record
	answers, err := handle(wanted, Job{Plan: p, Record: &record, Event: e})
	if wanted.Err() != nil {
		// Whatever the handler returned was cut short, and is not evidence.
		return context.Cause(wanted)
	}
	for i := 0; err == nil && i < len(answers); i++ {
		err = b.Publish(ctx, attempt, answers[i])
	}
	if err == nil || errors.Is(err, ErrStale) || ctx.Err() != nil {
		return err
	}
	cause := evidence.Failed
	if known, ok := errors.AsType[*TroubleError](err); ok {
		cause = known.Cause
	} else if errors.Is(err, remote.ErrUnreachable) {
		cause = evidence.Unreachable
	}
	if !attempt.Awaits(e) {
		return ErrStale
	}
	return b.Publish(ctx, attempt, attempt.GiveUp(cause, event.Table[e.Kind].Service+": "+err.Error()))
}

// whileAwaited returns a context that ends with ErrStale once the attempt is aborted, or someone else has answered.
func (b *Bus) whileAwaited(ctx context.Context, e event.Event) (context.Context, func()) {
	wanted, cancel := context.WithCancelCause(ctx)
	ending := event.Table[e.Kind].Answer
	if event.Table[e.Kind].Once {
		ending = event.Aborted
	}
	news, unsubscribe := b.Notify(attemptSubject(e.Key, ending))
	go func() {
		defer unsubscribe()
		attempt := &event.Attempt{}
		for {
			select {
			case <-wanted.Done():
				return
			case <-news:
			case <-time.After(time.Second):
			}
			if b.Refresh(wanted, e.Key, attempt) == nil && !attempt.Awaits(e) {
				cancel(ErrStale)
			}
		}
	}()
	return wanted, func() { cancel(nil) }
}
