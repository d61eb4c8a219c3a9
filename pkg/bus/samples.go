package bus

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"cimut/pkg/evidence"
)

func sampleSubject(run, target string) string { return "cimut.sample." + run + "." + token(target) }
func detailSubject(key evidence.Key) string   { return "cimut.detail." + key.String() }

// PublishSample stores a sample, as JSON, in SampleStream. It rides out an outage of NATS until ctx ends.
func (b *Bus) PublishSample(ctx context.Context, sample evidence.Sample) error {
	return b.store(ctx, sampleSubject(sample.Run, sample.Target), sample)
}

// Samples returns a target's samples that were stored since a time, oldest first.
func (b *Bus) Samples(ctx context.Context, run, target string, since time.Time) ([]evidence.Sample, error) {
	messages, _, err := b.drain(ctx, b.samples, jetstream.ConsumerConfig{
		FilterSubject: sampleSubject(run, target), DeliverPolicy: jetstream.DeliverByStartTimePolicy, OptStartTime: &since,
	})
	samples := make([]evidence.Sample, len(messages))
	for i := 0; err == nil && i < len(messages); i++ {
		err = json.Unmarshal(messages[i], &samples[i])
	}
	return samples, err
}

// LatestSamples returns a target's last sample and those stored within a window before it, oldest first.
func (b *Bus) LatestSamples(ctx context.Context, run, target string, window time.Duration) ([]evidence.Sample, error) {
	var last *jetstream.RawStreamMsg
	err := b.retry(ctx, func(ctx context.Context) (err error) {
		last, err = b.samples.GetLastMsgForSubject(ctx, sampleSubject(run, target))
		return err
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return b.Samples(ctx, run, target, last.Time.Add(-window))
}

// PutDetail stores an attempt's series.
func (b *Bus) PutDetail(ctx context.Context, key evidence.Key, detail evidence.Detail) error {
	return b.store(ctx, detailSubject(key), detail)
}

// Detail returns an attempt's series. It is empty if none was stored, or if it has aged out.
func (b *Bus) Detail(ctx context.Context, key evidence.Key) (detail evidence.Detail, err error) {
	err = b.retry(ctx, func(ctx context.Context) error {
		message, err := b.details.GetLastMsgForSubject(ctx, detailSubject(key))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		return json.Unmarshal(message.Data, &detail)
	})
	return detail, err
}

func (b *Bus) store(ctx context.Context, subject string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return b.retry(ctx, func(ctx context.Context) error {
		_, err := b.js.Publish(ctx, subject, data)
		return err
	})
}
