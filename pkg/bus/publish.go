package bus

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"cimut/pkg/event"
	"cimut/pkg/evidence"
)

// ErrStale means that the attempt has moved on, so the event was not published.
var ErrStale = errors.New("the attempt has moved on")

const headerRoom = 1024

// Publish appends an event to an attempt and folds it in. It is a compare-and-set on all of the attempt's subjects,
// so the attempt is brought up to date first if it was behind. It rides out an outage of NATS until ctx ends.
func (b *Bus) Publish(ctx context.Context, attempt *event.Attempt, e event.Event) error {
	experiment := &attempt.Record.Experiment
	if e.Kind == event.Started {
		experiment = e.Experiment
	}
	e.Key, e.Target, e.At, e.ID = experiment.Key, experiment.Target, time.Now(), rand.Text()
	if err := b.mask(ctx, e.Key.Run, &e); err != nil {
		return err
	}
	for {
		if !attempt.Accepts(e) {
			return ErrStale
		}
		e.Previous = attempt.Sequence
		if e.Kind == event.Finished {
			e.Record = attempt.Closed(e)
		}
		sequence, err := b.append(ctx, e)
		if err == nil {
			attempt.Apply(e, sequence)
			return nil
		}
		if !conflict(err) {
			return fmt.Errorf("publishing %s: %w", e.Kind, err)
		}
		if err := b.Refresh(ctx, e.Key, attempt); err != nil {
			return err
		}
		// A publish that timed out may have been stored, and then conflicts with its own repeat.
		if attempt.Holds(e) {
			return nil
		}
	}
}

func (b *Bus) append(ctx context.Context, e event.Event) (sequence uint64, err error) {
	if e.Record != nil {
		e.Closing = nil // the record holds it
	}
	data, err := json.Marshal(e)
	// An attempt that could never finish would hold up its target for ever.
	for err == nil && e.Record != nil && int64(len(data)+headerRoom) > b.conn.MaxPayload() && e.Record.Thin() {
		data, err = json.Marshal(e)
	}
	if err != nil {
		return 0, err
	}
	err = b.retry(ctx, func(ctx context.Context) error {
		ack, err := b.js.Publish(ctx, attemptSubject(e.Key, e.Kind), data,
			jetstream.WithExpectLastSequenceForSubject(e.Previous, attemptSubject(e.Key, "*")))
		if err == nil {
			sequence = ack.Sequence
		}
		return err
	})
	return sequence, err
}

// Refresh folds into an attempt the events that it has not seen.
func (b *Bus) Refresh(ctx context.Context, key evidence.Key, attempt *event.Attempt) error {
	type stored struct {
		event    event.Event
		sequence uint64
	}
	var unseen []stored
	err := b.retry(ctx, func(ctx context.Context) error {
		unseen = nil
		message, err := b.events.GetLastMsgForSubject(ctx, attemptSubject(key, "*"))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		for err == nil && message.Sequence > attempt.Sequence {
			var e event.Event
			if err := json.Unmarshal(message.Data, &e); err != nil {
				return err
			}
			unseen = append(unseen, stored{e, message.Sequence})
			if e.Previous <= attempt.Sequence {
				break
			}
			message, err = b.events.GetMsg(ctx, e.Previous)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("reading attempt %s: %w", key, err)
	}
	for _, s := range slices.Backward(unseen) {
		attempt.Apply(s.event, s.sequence)
	}
	return nil
}
