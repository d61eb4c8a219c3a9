package workload

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/local"
	"cimut/pkg/testkit/bustest"
	"cimut/services/workload/internal/step"
)

var get = campaign.HTTPStep{Name: "get", URL: "{base}/?client={client}"}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

func TestWorkersShareTheClientsAndThenProveHealth(t *testing.T) {
	var mutex sync.Mutex
	requests := map[string]int{}
	r := webRig(t, func(_ http.ResponseWriter, request *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		requests[request.URL.Query().Get("client")]++
	}, get)
	r.plan.Campaign.Workload.Clients = 7
	b := bustest.Start(t)
	r.env.Bus = b
	ctx, stop := context.WithCancel(t.Context())
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()
	for range 3 {
		workers.Go(func() {
			if err := Run(ctx, r.env, Options{}); err != nil {
				t.Error(err)
			}
		})
	}
	eventually(t, "three workers", func() bool { count, _ := b.Workers(ctx); return count == 3 })
	if _, err := b.Submit(ctx, r.plan, time.Time{}); err != nil {
		t.Fatal(err)
	}
	var attempt event.Attempt
	publish := func(events ...event.Event) {
		for _, e := range events {
			if err := b.Publish(ctx, &attempt, e); err != nil {
				t.Fatal(err)
			}
		}
	}
	fresh := func() bool { return b.Refresh(ctx, r.record.Experiment.Key, &attempt) == nil }
	publish(event.Event{Kind: event.Started, Experiment: &r.record.Experiment}, event.Event{Kind: event.Injected}, event.Event{Kind: event.Restarted})
	eventually(t, "the shares", func() bool { return fresh() && attempt.Exercised() })
	publish(event.Event{Kind: event.Observed}, event.Event{Kind: event.Reverted}, event.Event{Kind: event.Recovered})
	eventually(t, "the check", func() bool { return fresh() && attempt.Stage == event.Checked })

	if record := attempt.Record; len(record.Shares) < 2 || !record.Check.Healthy {
		t.Errorf("shares = %+v, check = %+v", record.Shares, record.Check)
	}
	mutex.Lock()
	defer mutex.Unlock()
	for _, client := range "01234567" {
		if requests[string(client)] != 1 {
			t.Errorf("requests by client = %v", requests)
		}
	}
}

func TestClientsBeyondTheLimitWaitTheirTurn(t *testing.T) {
	var inside, most atomic.Int64
	r := webRig(t, func(http.ResponseWriter, *http.Request) {
		if now := inside.Add(1); now > 2 {
			most.Store(now)
		}
		time.Sleep(time.Millisecond)
		inside.Add(-1)
	}, get)
	r.worker = newWorker(r.env, Options{MaxClients: 2})
	r.plan.Campaign.Workload.Clients = 250
	share := r.run()
	if most.Load() > 0 || share.Totals[0].Results[evidence.OK] != 250 || len(share.Steps) != step.Kept {
		t.Errorf("%d at once, %d kept, totals %+v", most.Load(), len(share.Steps), share.Totals)
	}
}

func TestALoadKeepsItsRateAndDuration(t *testing.T) {
	r := webRig(t, func(http.ResponseWriter, *http.Request) {}, get)
	settings := &r.plan.Campaign.Workload
	settings.Clients, settings.Rate, settings.Duration = 12, 20, campaign.Duration(500*time.Millisecond)
	if share := r.run(); len(share.Steps) != 10 || share.Ended.Sub(share.Began) < 450*time.Millisecond {
		t.Errorf("%d passes in %s, want 10 spread over 450ms", len(share.Steps), share.Ended.Sub(share.Began))
	}
	settings.Clients, settings.Rate = 1, 0
	if share := r.run(); share.Ended.Sub(share.Began) < 500*time.Millisecond {
		t.Errorf("the load lasted %s", share.Ended.Sub(share.Began))
	}
}

func TestCommandSteps(t *testing.T) {
	r := newRig(t, campaign.Workload{Command: []campaign.CommandStep{
		{Name: "fails", Run: "echo no luck >&2; exit 3"},
		{Name: "wrong", Run: "echo pear", Contains: "apple"},
		{Name: "text", Run: `printf %s "$odd"`, Contains: "$(id); 'x'"},
		{Name: "hangs", Run: "sleep 60"},
		{Name: "after", Run: "true"},
	}}, campaign.Target{Vars: texts{"odd": "$(id); 'x'"}})
	r.record.Experiment.StepSeconds = map[string]float64{"hangs": 0.1}
	share := r.run(evidence.APIError, evidence.WrongResult, evidence.OK, evidence.Hang, evidence.Skipped)
	wantText(t, share.Steps[0].Message, "exit status 3: no luck")

	r.env.AllowCommands = false
	if _, err := r.try(); !errors.Is(err, local.ErrNotAllowed) {
		t.Errorf("without leave: %v", err)
	}
}

func TestAnInterruptedStepIsNoEvidence(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r := webRig(t, func(_ http.ResponseWriter, request *http.Request) { cancel(); <-request.Context().Done() }, get)
	if _, err := r.runShare(ctx, r.plan, &r.record, evidence.Share{Of: 1, Clients: 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
}

func TestTheProofOfHealth(t *testing.T) {
	sick := &evidence.Restart{Services: []evidence.Readiness{{Reason: "answers 500"}}}
	for name, c := range map[string]struct {
		failures, requests int64
		health, reason     string
		record             evidence.Record
		cleaned            bool
	}{
		"healthy":             {requests: 1, cleaned: true},
		"first request fails": {failures: 1, requests: 2, cleaned: true},
		"still broken":        {failures: 9, requests: 2, reason: "step get: api-error", cleaned: true},
		"health hook fails":   {requests: 1, health: "echo queue is full; false", reason: "queue is full", cleaned: true},
		"service not ready":   {record: evidence.Record{Recovery: sick}, reason: "answers 500", cleaned: true},
		"already proven":      {record: evidence.Record{Reversion: &evidence.Reversion{Proven: true}}, health: "false", reason: "health hook", cleaned: true},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int64
			r := webRig(t, func(w http.ResponseWriter, _ *http.Request) {
				if requests.Add(1) <= c.failures {
					w.WriteHeader(http.StatusInternalServerError)
				}
			}, get)
			r.plan.Campaign.Hooks = campaign.Hooks{Cleanup: "touch cleaned", Health: c.health}
			r.record.Recovery, r.record.Reversion = c.record.Recovery, c.record.Reversion
			check := r.examine()
			_, err := os.Stat(filepath.Join(r.plan.Campaign.Dir, "cleaned"))
			if check.Healthy != (c.reason == "") || requests.Load() != c.requests || (err == nil) != c.cleaned {
				t.Errorf("check = %+v after %d requests; cleanup: %v", check, requests.Load(), err)
			}
			wantText(t, check.Reason, c.reason)
		})
	}
}

func TestDeadlinesAreShortenedOnlyOnceAServiceHasFailed(t *testing.T) {
	for status, want := range map[evidence.Status]float64{evidence.Active: 30, evidence.Starting: 30, evidence.Crashed: 10, evidence.Inactive: 10} {
		record := &evidence.Record{
			Experiment: evidence.Experiment{StepSeconds: map[string]float64{"boot": 30}},
			Restart:    &evidence.Restart{Services: []evidence.Readiness{{Status: status}}},
		}
		if got := hurried(record).StepSeconds["boot"]; got != want || record.Experiment.StepSeconds["boot"] != 30 {
			t.Errorf("with a service %s: %v s, want %v", status, got, want)
		}
	}
}
