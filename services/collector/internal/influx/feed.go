package influx

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/influxdata/influxdb-client-go/v2/api/write"
	"github.com/nats-io/nats.go/jetstream"

	"cimut/pkg/bus"
)

// pollInterval is how long a feed that has caught up lets messages gather.
const pollInterval = time.Second

// feed copies one stream through a durable consumer. A message is acknowledged only once InfluxDB has its points,
// and writing a point twice changes nothing, so neither an outage nor a crash loses or doubles one.
type feed struct {
	bus                   *bus.Bus
	writer                *Writer
	log                   *slog.Logger
	stream, subject, name string
	batch                 int
	points                func(ctx context.Context, data []byte, sequence uint64) ([]*write.Point, error)

	consumer jetstream.Consumer
	// reached is the highest sequence known to have been delivered.
	reached uint64
}

// run ends with ctx, or earlier if it has caught up after stopping was closed.
func (f *feed) run(ctx context.Context, stopping <-chan struct{}) {
	for last, failing := false, false; ctx.Err() == nil; {
		copied, err := f.copyBatch(ctx)
		if err != nil {
			if !failing && ctx.Err() == nil {
				f.log.Warn("cannot read what is due to InfluxDB", "error", err)
			}
			f.consumer = nil
		}
		if failing = err != nil; !failing && copied == f.batch {
			continue
		}
		if last {
			break
		}
		select {
		case <-stopping:
			last = true
		case <-time.After(pollInterval):
		}
	}
	if ctx.Err() != nil {
		f.log.Warn("InfluxDB did not take every point; the next run with it writes the rest")
	}
}

func (f *feed) copyBatch(ctx context.Context) (int, error) {
	messages, err := f.fetch(ctx)
	if err != nil || len(messages) == 0 {
		return 0, err
	}
	release := f.hold(ctx, messages)
	err = f.write(ctx, messages)
	release()
	// A lost answer costs a redelivery, no more. The last one is waited for, so that all are out before a shutdown.
	for i, message := range messages {
		switch {
		case err != nil:
			_ = message.Nak()
		case i < len(messages)-1:
			_ = message.Ack()
		default:
			confirming, cancel := context.WithTimeout(ctx, time.Second)
			_ = message.DoubleAck(confirming)
			cancel()
		}
	}
	return len(messages), err
}

func (f *feed) fetch(ctx context.Context) (messages []jetstream.Msg, err error) {
	if f.consumer == nil {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		f.consumer, err = f.bus.JetStream().CreateOrUpdateConsumer(ctx, f.stream, jetstream.ConsumerConfig{
			Durable: f.name, FilterSubject: f.subject, AckWait: f.bus.Failover(),
		})
		if err != nil {
			return nil, err
		}
		f.reached = max(f.reached, f.consumer.CachedInfo().Delivered.Stream)
	}
	batch, err := f.consumer.FetchNoWait(f.batch)
	if err != nil {
		return nil, err
	}
	for message := range batch.Messages() {
		messages = append(messages, message)
	}
	if len(messages) == 0 {
		err = batch.Error()
	}
	return messages, err
}

// hold keeps messages from being delivered again until release is called.
func (f *feed) hold(ctx context.Context, messages []jetstream.Msg) (release func()) {
	ctx, release = context.WithCancel(ctx)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(f.bus.Failover() / 2):
			}
			for _, message := range messages {
				_ = message.InProgress()
			}
		}
	}()
	return release
}

func (f *feed) write(ctx context.Context, messages []jetstream.Msg) error {
	var all []*write.Point
	for _, message := range messages {
		metadata, err := message.Metadata()
		if err != nil {
			return err
		}
		sequence := metadata.Sequence.Stream
		if dropped := f.dropped(ctx, sequence); dropped > 0 {
			f.log.Warn("samples left the stream before InfluxDB took them", "samples", dropped)
			all = append(all, point("collector", time.Now(), fields{"dropped_samples": int64(dropped)}))
		}
		points, err := f.points(ctx, message.Data(), sequence)
		if errors.Is(err, errUnreadable) {
			f.log.Error("skipped a message", "sequence", sequence, "error", err)
		} else if err != nil {
			return err
		}
		all = append(all, points...)
	}
	return f.writer.Write(ctx, f.log, all)
}

// dropped counts the messages before this one that the stream let go undelivered.
// A gap alone proves nothing, as other collectors share the consumer.
func (f *feed) dropped(ctx context.Context, sequence uint64) uint64 {
	before := f.reached
	f.reached = max(before, sequence)
	if f.subject != "" || before == 0 || sequence <= before+1 {
		return 0
	}
	stream, err := f.bus.JetStream().Stream(ctx, f.stream)
	if err != nil {
		return 0
	}
	first := min(stream.CachedInfo().State.FirstSeq, sequence)
	return max(first, before+1) - (before + 1)
}
