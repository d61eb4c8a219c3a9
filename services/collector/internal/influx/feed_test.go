//go:build integration

package influx

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/evidence"
	"cimut/pkg/testkit/bustest"
	"cimut/pkg/testkit/influxd"
)

func TestBacklogIsWrittenAndDropsAreCounted(t *testing.T) {
	server, b := influxd.Start(t), bustest.Start(t)
	publish := func(count int) {
		for range count {
			sample := evidence.Sample{Run: "run", Target: "one", Campaign: "a b,c=\"d\n\\", At: time.Now()}
			if err := b.PublishSample(t.Context(), sample); err != nil {
				t.Fatal(err)
			}
		}
	}
	// A collector that is already told to stop still flushes.
	stopped, stop := context.WithCancel(t.Context())
	stop()
	flush := func() {
		Forward(stopped, b, slog.New(slog.NewTextHandler(t.Output(), nil)), Settings{URL: server.URL, Bucket: server.Bucket})
	}
	publish(2)
	flush()

	stream, err := b.JetStream().Stream(t.Context(), bus.SampleStream)
	if err != nil {
		t.Fatal(err)
	}
	small := stream.CachedInfo().Config
	small.MaxMsgs = 3
	if _, err := b.JetStream().UpdateStream(t.Context(), small); err != nil {
		t.Fatal(err)
	}
	publish(10)
	flush()
	publish(2)
	server.Stop()
	flush()
	server.Restart(t)
	flush()
	for query, want := range map[string]float64{"SELECT count(services) FROM node": 7, "SELECT sum(dropped_samples) FROM collector": 7} {
		if got := server.Query(t, query); len(got) != 1 || got[0].Values[0][1] != want {
			t.Errorf("%s: %v, want %v", query, got, want)
		}
	}
}
