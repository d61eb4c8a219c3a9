//go:build integration

package collector

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/testkit/influxd"
)

func TestInfluxOutageLosesNothing(t *testing.T) {
	server := influxd.Start(t)
	options := Options{InfluxURL: server.URL, InfluxBucket: "absent"}
	if err := options.Check(t.Context()); err == nil || !strings.Contains(err.Error(), "no such bucket") {
		t.Errorf("a missing bucket: %v", err)
	}
	options.InfluxBucket = server.Bucket
	if err := options.Check(t.Context()); err != nil {
		t.Fatal(err)
	}
	r := newRig(t, options)
	server.Stop()
	r.attempt(evidence.Experiment{Kind: evidence.Fault, Fault: "0"}, func() {
		r.killService()
		for range 3 {
			r.await("a sample", func(s evidence.ServiceSample) bool { return s.Status == evidence.Crashed })
		}
	})
	server.Restart(t)
	r.until("the verdict", func() bool {
		return len(server.Query(t, `SELECT seconds FROM experiment WHERE verdict = 'explicit-error' AND fault = '0'`)) > 0
	})
	r.until("the samples", func() bool { return len(server.Query(t, `SELECT up FROM service WHERE up = 0`)) > 0 })
	r.await("a sample that is still pending", func(evidence.ServiceSample) bool { return true })
	r.stop()

	var want, got []string
	for _, sample := range must(r.bus.Samples(t.Context(), "run", "one", time.Now().Add(-time.Hour))) {
		want = append(want, fmt.Sprint(sample.At.UnixMilli(), sample.Services[0].Status))
	}
	const query = `SELECT status FROM service WHERE campaign = 'shop' AND target = 'one' AND node = 'node' AND module = 'shop' AND service = 'api'`
	for _, row := range server.Query(t, query)[0].Values {
		got = append(got, fmt.Sprint(int64(row[0].(float64)), row[1]))
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("InfluxDB has\n%v, the stream\n%v", got, want)
	}
}
