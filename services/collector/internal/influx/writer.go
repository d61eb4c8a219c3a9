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
		pause := backoff.NewExponentialBackOff()
		pause.MaxInterval = longestRetryGap
		down := false
		_, err := backoff.Retry(ctx, func() (struct{}, error) {
			err := w.api.WritePoint(ctx, batch...)
			if rejected(err) {
				log.Error("InfluxDB rejected some or all points of a batch", "points", len(batch), "error", describe(err))
				return struct{}{}, nil
			}
			return struct{}{}, err
		}, backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) {
			if !down {
				log.Warn("cannot write to InfluxDB; points are kept until it is back", "error", describe(err))
			}
			down = true
		}))
		if err != nil {
			return err
		}
		if down {
			log.Info("InfluxDB is back")
		}
	}
	return nil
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
	if failure, ok := errors.AsType[*influxhttp.Error](err); ok {
		switch failure.StatusCode {
		case http.StatusUnauthorized, http.StatusForbidden:
			text = fmt.Sprintf("the token in INFLUX_TOKEN was refused (%s)", text)
		case http.StatusNotFound:
			text = fmt.Sprintf("no such bucket or organization; create it first (%s)", text)
		}
	}
	return secret.Mask(text)
}
