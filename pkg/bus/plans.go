package bus

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"cimut/pkg/plan"
)

const (
	cachedPlans = 8
	planTimeout = time.Minute
)

// Plan returns a run's plan, which the caller must not change.
func (b *Bus) Plan(ctx context.Context, run string) (*plan.Plan, error) {
	if p, cached := b.plans.Get(run); cached {
		return p, nil
	}
	p := &plan.Plan{}
	err := b.retryWithin(ctx, planTimeout, func(ctx context.Context) error {
		packed, err := b.objects.GetBytes(ctx, run)
		if errors.Is(err, jetstream.ErrObjectNotFound) {
			return ErrNoRun
		} else if err != nil {
			return err
		}
		data, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return err
		}
		return json.NewDecoder(data).Decode(p)
	})
	if err != nil {
		return nil, fmt.Errorf("reading the plan of run %s: %w", run, err)
	}
	b.plans.Add(run, p)
	return p, nil
}

func (b *Bus) putPlan(ctx context.Context, p *plan.Plan) error {
	var packed bytes.Buffer
	data := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(data).Encode(p), data.Close()); err != nil {
		return err
	}
	return b.retryWithin(ctx, planTimeout, func(ctx context.Context) error {
		_, err := b.objects.PutBytes(ctx, p.Run, packed.Bytes())
		return err
	})
}
