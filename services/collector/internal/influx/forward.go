package influx

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/influxdata/influxdb-client-go/v2/api/write"

	"cimut/pkg/bus"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/fault"
)

// flushTime is how long pending points may hold up a shutdown. What is left waits in the streams.
const flushTime = 3 * time.Second

// Forward copies samples and results from the streams to InfluxDB until ctx ends, and then flushes.
// Each destination has its own place in the streams, so one that is added later gets all they hold.
func Forward(ctx context.Context, b *bus.Bus, log *slog.Logger, settings Settings) {
	writer := NewWriter(settings)
	defer writer.Close()
	flushing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(flushTime, cancel) })()

	name := "influx-" + fault.Hash([]byte(settings.URL + " " + settings.Org + " " + settings.Bucket))[:12]
	results := &results{bus: b, normals: newNormals()}
	var feeds sync.WaitGroup
	for _, f := range []*feed{
		{stream: bus.SampleStream, batch: 200, points: samplePoints},
		{stream: bus.EventStream, subject: bus.EventSubject(event.Finished), batch: 20, points: results.points},
	} {
		f.bus, f.name, f.writer, f.log = b, name, writer, log.With("stream", f.stream)
		feeds.Go(func() { f.run(flushing, ctx.Done()) })
	}
	feeds.Wait()
}

// errUnreadable marks a message that no retry will turn into points.
var errUnreadable = errors.New("unreadable message")

func samplePoints(_ context.Context, data []byte, _ uint64) ([]*write.Point, error) {
	var sample evidence.Sample
	if err := json.Unmarshal(data, &sample); err != nil {
		return nil, errors.Join(errUnreadable, err)
	}
	return SamplePoints(sample), nil
}

type results struct {
	bus     *bus.Bus
	normals normals
}

func (r *results) points(ctx context.Context, data []byte, sequence uint64) ([]*write.Point, error) {
	var e event.Event
	if err := json.Unmarshal(data, &e); err != nil || e.Record == nil {
		return nil, errors.Join(errUnreadable, err)
	}
	p, err := r.bus.Plan(ctx, e.Key.Run)
	if errors.Is(err, bus.ErrNoRun) {
		return nil, nil // the campaign was deleted
	} else if err != nil {
		return nil, err
	}
	normal, err := r.normals.at(ctx, r.bus, e.Key.Run, sequence)
	if err != nil {
		return nil, err
	}
	return RecordPoints(p, e.Record, normal), nil
}
