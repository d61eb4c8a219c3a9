package bus

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"cimut/pkg/event"
	"cimut/pkg/evidence"
)

// Format is the version of everything cimut keeps in JetStream.
const Format = "1"

// The streams, and how much the bounded ones keep. When one is full its oldest messages go.
const (
	EventStream  = "CIMUT_EVENTS"
	SampleStream = "CIMUT_SAMPLES"
	detailStream = "CIMUT_DETAILS"

	SampleBytes = 1 << 30
	DetailBytes = 2 << 30
)

type storage struct {
	events, samples, details jetstream.Stream
	runs, leases             jetstream.KeyValue
	objects                  jetstream.ObjectStore
	failover                 time.Duration
}

// Failover is how long a silent process keeps its work.
func (b *Bus) Failover() time.Duration { return b.failover }

// EventSubject matches the events of one kind, of every run.
func EventSubject(kind event.Kind) string { return runSubject("*", kind) }

func runSubject(run string, kind event.Kind) string {
	return fmt.Sprintf("cimut.event.%s.%s.*.*", run, kind)
}

func attemptSubject(key evidence.Key, kind event.Kind) string {
	return fmt.Sprintf("cimut.event.%s.%s.%s.%d", key.Run, kind, key.Experiment, key.Attempt)
}

// token makes any name safe in a subject and in a key.
func token(name string) string { return hex.EncodeToString([]byte(name)) }

func (b *Bus) provision(ctx context.Context, o Options) (err error) {
	replicas := cmp.Or(o.Replicas, 1)
	if o.Replicas == 0 && b.conn.ConnectedClusterName() != "" {
		replicas = 3
	}
	for _, stream := range []struct {
		handle        *jetstream.Stream
		name, subject string
		bytes         int64
	}{
		{&b.events, EventStream, "cimut.event.>", -1},
		{&b.samples, SampleStream, "cimut.sample.>", SampleBytes},
		{&b.details, detailStream, "cimut.detail.>", DetailBytes},
	} {
		*stream.handle, err = b.js.Stream(ctx, stream.name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			*stream.handle, err = b.js.CreateStream(ctx, jetstream.StreamConfig{
				Name: stream.name, Subjects: []string{stream.subject}, MaxBytes: stream.bytes,
				Replicas: replicas, Metadata: map[string]string{"format": Format},
			})
		}
		if err != nil {
			return err
		}
		if format := (*stream.handle).CachedInfo().Config.Metadata["format"]; format != Format {
			return fmt.Errorf("the stream %s has format %q, and this cimut reads format %s; use the cimut that wrote it", stream.name, format, Format)
		}
	}
	if b.runs, err = b.bucket(ctx, jetstream.KeyValueConfig{Bucket: "cimut-runs", Replicas: replicas}); err != nil {
		return err
	}
	leases := jetstream.KeyValueConfig{Bucket: "cimut-leases", Replicas: replicas, TTL: cmp.Or(o.Failover, DefaultFailover)}
	if b.leases, err = b.bucket(ctx, leases); err != nil {
		return err
	}
	status, err := b.leases.Status(ctx)
	if err != nil {
		return err
	}
	b.failover = status.TTL()
	b.objects, err = b.js.ObjectStore(ctx, "cimut-plans")
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		b.objects, err = b.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: "cimut-plans", Replicas: replicas})
	}
	return err
}

func (b *Bus) bucket(ctx context.Context, config jetstream.KeyValueConfig) (jetstream.KeyValue, error) {
	bucket, err := b.js.KeyValue(ctx, config.Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return b.js.CreateKeyValue(ctx, config)
	}
	return bucket, err
}
