package influx

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	influxdb "github.com/influxdata/influxdb-client-go/v2"
	"github.com/influxdata/influxdb-client-go/v2/api"
	influxhttp "github.com/influxdata/influxdb-client-go/v2/api/http"
	"github.com/influxdata/influxdb-client-go/v2/api/write"
	influxlog "github.com/influxdata/influxdb-client-go/v2/log"

	"cimut/pkg/secret"
)

const (
	requestSeconds  = 10
	pointsPerWrite  = 5000
	longestRetryGap = 3 * time.Second
)

// The client would print its own copy of each error, unmasked.
func init() { influxlog.Log = nil }

// Settings says where points go.
type Settings struct{ URL, Org, Bucket, Token string }

// Writer writes points to one bucket.
type Writer struct {
	client influxdb.Client
	api    api.WriteAPIBlocking
}

// NewWriter makes no connection.
func NewWriter(s Settings) *Writer {
	client := influxdb.NewClientWithOptions(s.URL, s.Token, influxdb.DefaultOptions().SetHTTPRequestTimeout(requestSeconds))
	return &Writer{client: client, api: client.WriteAPIBlocking(s.Org, s.Bucket)}
}

// Close drops idle connections.
func (w *Writer) Close() { w.client.Close() }

// Check writes one point, since only a write proves the address, the token and the bucket together.
func (w *Writer) Check(ctx context.Context) error {
	if err := w.api.WritePoint(ctx, point("collector", time.Now(), fields{"checked": 1})); err != nil {
		return errors.New(describe(err))
	}
	return nil
}

// Write tries until the points are stored or ctx ends. Points that the server rejects as invalid are given up.
// A wrong token or a missing bucket can be put right, so those are outages like any other.
func (w *Writer) Write(ctx context.Context, log *slog.Logger, points []*write.Point) error {
	for batch := range slices.Chunk(points, pointsPerWrite) {
		if err := w.writeBatch(ctx, log, batch); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) writeBatch(ctx context.Context, log *slog.Logger, batch []*write.Point) error {
	pause := backoff.NewExponentialBackOff()
	pause.MaxInterval = longestRetryGap
	down := false
	var refusal error
	_, err := backoff.Retry(ctx, func() (_ struct{}, err error) {
		if err = w.api.WritePoint(ctx, batch...); rejected(err) {
			refusal, err = err, nil
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) {
		if !down {
			log.Warn("cannot write to InfluxDB; points are kept until it is back", "error", describe(err))
		}
		down = true
	}))
	if down && err == nil {
		log.Info("InfluxDB is back")
	}
	// The server, or a proxy before it, may take less at once than we send.
	if half := len(batch) / 2; half > 0 && statusOf(refusal) == http.StatusRequestEntityTooLarge {
		return errors.Join(w.writeBatch(ctx, log, batch[:half]), w.writeBatch(ctx, log, batch[half:]))
	}
	if refusal != nil {
		log.Error("InfluxDB rejected some or all points of a batch", "points", len(batch), "error", describe(refusal))
	}
	return err
}

// statusOf is 0 unless the server answered.
func statusOf(err error) int {
	if failure, ok := errors.AsType[*influxhttp.Error](err); ok {
		return failure.StatusCode
	}
	return 0
}

func rejected(err error) bool {
	failure, ok := errors.AsType[*influxhttp.Error](err)
	if !ok {
		return err != nil // the points could not be encoded
	}
	return slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, failure.StatusCode)
}

func describe(err error) string {
	text := err.Error()
	switch statusOf(err) {
	case http.StatusUnauthorized, http.StatusForbidden:
		text = fmt.Sprintf("the token in INFLUX_TOKEN was refused (%s)", text)
	case http.StatusNotFound:
		text = fmt.Sprintf("no such bucket or organization; create it first (%s)", text)
	}
	return secret.Mask(text)
}
