package bus

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"cimut/pkg/evidence"
)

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
