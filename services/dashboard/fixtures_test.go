package dashboard_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/campaign"
	"cimut/pkg/daemon"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/fault"
	"cimut/pkg/plan"
	"cimut/pkg/testkit/bustest"
	"cimut/services/dashboard"
)

var epoch = time.Unix(1_800_000_000, 0).UTC()

// stored is a made-up run on a real bus, with a dashboard.
type stored struct {
	testing.TB
	bus      *bus.Bus
	plan     *plan.Plan
	records  []*evidence.Record
	services int
	url      string
}

// newStored has the faults f0, f1 and so on, in the classes c0 and c1, and no results.
func newStored(tb testing.TB, b *bus.Bus, faults int, change func(*plan.Plan)) *stored {
	p := &plan.Plan{Run: "r1", Campaign: campaign.Campaign{Name: "shop", Targets: []campaign.Target{{Name: "lab"}}}}
	for i := range faults {
		p.Faults = append(p.Faults, plan.Fault{Module: "m0", Diff: "-a\n+b\n", Fault: fault.Fault{
			ID: fmt.Sprint("f", i), Edit: fault.Edit{File: fmt.Sprintf("shop/m%d.py", i/50), Line: i + 1},
			Labels: map[string]string{"class": fmt.Sprint("c", i%2)},
		}})
	}
	change(p)
	s := &stored{TB: tb, bus: b, plan: p, services: 3}
	_, err := b.Submit(tb.Context(), p, time.Time{})
	s.check(err)
	return s
}

func serving(t *testing.T, faults int) *stored {
	return newStored(t, bustest.Start(t), faults, func(*plan.Plan) {}).serve(dashboard.Options{})
}

func (s *stored) serve(o dashboard.Options) *stored {
	o.Listen = ":0"
	server, err := dashboard.Start(daemon.Env{Bus: s.bus, Log: slog.New(slog.DiscardHandler)}, o)
	s.check(err)
	s.Cleanup(server.Stop)
	s.url = server.URL
	return s
}

func (s *stored) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func service(i int) evidence.Service {
	return evidence.Service{Host: "node", Name: fmt.Sprint("s", i), Module: fmt.Sprint("m", i/2)}
}

// finish stores the result of the next fault. It takes 10 seconds; with crashes, s0 is down from the 3rd to the 7th.
func (s *stored) finish(crashes bool) {
	n := len(s.records)
	start := epoch.Add(time.Duration(n) * 10 * time.Second)
	at := func(seconds time.Duration) time.Time { return start.Add(seconds * time.Second) }
	key := evidence.Key{Run: s.plan.Run, Experiment: fmt.Sprint("e", n), Attempt: 1}
	restart := evidence.Scope{Level: evidence.LevelServices}
	r := &evidence.Record{
		Experiment: evidence.Experiment{Key: key, Kind: evidence.Fault, Target: "lab", Fault: s.plan.Faults[n].ID, Repeat: 1, Mode: evidence.ModeEdit},
		Started:    start, Finished: at(10), Injection: &evidence.Injection{At: at(1)},
		Restart:     &evidence.Restart{Began: at(2), Ended: at(3), Scope: restart},
		Shares:      []evidence.Share{{Of: 1, Clients: 1, Steps: []evidence.Step{{Name: "buy", Began: at(4), Seconds: 0.5, Result: evidence.OK}}}},
		Observation: &evidence.Observation{At: at(5)}, Reversion: &evidence.Reversion{At: at(6), Restart: restart},
		Recovery: &evidence.Restart{Began: at(7), Ended: at(8), Scope: restart}, Check: &evidence.Check{Ended: at(9), Healthy: true},
	}
	var detail evidence.Detail
	for i := range s.services {
		state := evidence.State{Service: service(i), Status: evidence.Active}
		r.Recovery.Services = append(r.Recovery.Services, evidence.Readiness{State: state, Ready: true})
		series := evidence.Series{Service: service(i)}
		for second := range 10 {
			series.Seconds, series.Status = append(series.Seconds, float64(second)), append(series.Status, evidence.Active)
			series.CPU, series.Memory = append(series.CPU, new(float64(second))), append(series.Memory, new(int64(100<<20)))
			if crashes && i == 0 && second >= 3 && second < 7 {
				state.Status, series.Status[second], series.CPU[second], series.Memory[second] = evidence.Crashed, evidence.Crashed, nil, nil
			}
		}
		r.Observation.States, detail.Series = append(r.Observation.States, state), append(detail.Series, series)
	}
	if crashes {
		r.Observation.Logs = []evidence.LogGroup{{
			Service: service(2), Level: "error", Signature: "KeyError", Count: 1, First: at(4),
			Example: "Traceback (most recent call last):\n" + strings.Repeat("  File \"/srv/shop/store.py\", line 12, in get\n", 40) + "KeyError: 3",
		}}
	}
	s.records = append(s.records, r)
	s.check(s.bus.PutDetail(s.Context(), key, detail))
	data, err := json.Marshal(event.Event{Kind: event.Finished, Key: key, Record: r})
	s.check(err)
	_, err = s.bus.JetStream().Publish(s.Context(), fmt.Sprintf("cimut.event.%s.finished.%s.1", key.Run, key.Experiment), data)
	s.check(err)
}

func (s *stored) request(method, path string, change func(*http.Request)) (status int, header http.Header, body string) {
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, nil)
	s.check(err)
	if change != nil {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	s.check(err)
	return response.StatusCode, response.Header, string(content)
}

func (s *stored) page(name string) string {
	s.Helper()
	status, _, body := s.request(http.MethodGet, "api/runs/r1/"+name, nil)
	if status != http.StatusOK {
		s.Fatalf("%s: %d %s", name, status, body)
	}
	return body
}
