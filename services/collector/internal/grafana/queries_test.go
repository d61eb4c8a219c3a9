//go:build integration

package main

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/testkit/influxd"
	"cimut/pkg/verdict"
	"cimut/services/collector/internal/influx"
)

func TestEveryQueryReturnsData(t *testing.T) {
	server := influxd.Start(t)
	writeCampaign(t, server)
	// What Grafana fills in.
	variables := strings.NewReplacer("$campaign", "shop", "$target", "one", "$node", "host", "$timeFilter", "time > now() - 10m", "$__interval", "10s")
	for _, b := range boards {
		committed := deployed(t, "dashboards/"+b.uid+".json")
		queries := gjson.Get(committed, "[panels.#.targets.0.query,templating.list.#.query,annotations.list.#.target.query].@flatten").Array()
		if len(queries) != len(b.panels)+len(b.filters)+1 {
			t.Fatalf("%s: found %d queries", b.uid, len(queries))
		}
		for _, query := range queries {
			result := server.Query(t, variables.Replace(query.Str))
			if len(result) == 0 {
				t.Errorf("no data: %s", query.Str)
			}
			for _, series := range result {
				for i, column := range series.Columns {
					if !slices.ContainsFunc(series.Values, func(row []any) bool { return row[i] != nil }) {
						t.Errorf("nothing in the column %s: %s", column, query.Str)
					}
				}
				for tag, value := range series.Tags {
					if value == "" {
						t.Errorf("no tag %s: %s", tag, query.Str)
					}
				}
			}
		}
	}
}

// writeCampaign writes one sample, and one experiment in which a fault crashes a service.
func writeCampaign(t *testing.T, server *influxd.Server) {
	start := time.Now().Add(-time.Minute)
	at := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
	api := evidence.Service{Host: "host", Name: "api", Module: "shop"}
	up, load := evidence.State{Service: api, Status: evidence.Active}, evidence.Load{CPU: new(2.0), Memory: new(int64(1 << 20))}
	points := influx.SamplePoints(evidence.Sample{Campaign: "shop", Target: "one", Host: "host", At: start, Node: load,
		Services: []evidence.ServiceSample{{State: up, Load: load, Processes: []evidence.ProcessSample{{PID: 5, Load: load}}}}})

	ready := []evidence.Readiness{{State: up, Restarted: true, Ready: true, Seconds: 1}}
	p := &plan.Plan{Campaign: campaign.Campaign{Name: "shop"}, Faults: []plan.Fault{{ID: "f", Module: "shop", Probe: &plan.Probe{}}}}
	points = append(points, influx.RecordPoints(p, &evidence.Record{
		Experiment: evidence.Experiment{Kind: evidence.Fault, Target: "one", Fault: "f", Mode: evidence.ModeEdit},
		Started:    at(0), Finished: at(9),
		Injection: &evidence.Injection{At: at(1), Probed: true},
		Restart:   &evidence.Restart{Began: at(1), Ended: at(2), Services: ready},
		Shares: []evidence.Share{{Of: 1, Began: at(2), Ended: at(4), Steps: []evidence.Step{
			{Name: "list", Began: at(2), Seconds: 1, Result: evidence.OK},
			{Name: "buy", Began: at(3), Seconds: 1, Result: evidence.APIError, Message: "a \"quote\",\na line and a backslash\\"},
		}}},
		Observation: &evidence.Observation{At: at(5), States: []evidence.State{{Service: api, Status: evidence.Crashed}},
			Logs:       []evidence.LogGroup{{Service: api, Level: "error", Signature: "KeyError", First: at(3)}},
			Activation: &evidence.Activation{Ran: true, Loaded: true, At: at(3)}},
		Reversion: &evidence.Reversion{At: at(6)},
		Recovery:  &evidence.Restart{Began: at(6), Ended: at(7), Services: ready},
		Check:     &evidence.Check{Began: at(7), Ended: at(8), Healthy: true},
	}, verdict.Learn(nil))...)
	writer := influx.NewWriter(influx.Settings{URL: server.URL, Bucket: server.Bucket})
	defer writer.Close()
	if err := writer.Write(t.Context(), slog.New(slog.NewTextHandler(t.Output(), nil)), points); err != nil {
		t.Fatal(err)
	}
}
