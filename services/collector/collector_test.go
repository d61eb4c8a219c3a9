package collector

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"cimut/pkg/evidence"
	"cimut/pkg/probe"
)

func TestSurveyAndActivation(t *testing.T) {
	r := newRig(t, Options{})
	hit := func() { _ = r.service.Process.Signal(syscall.SIGUSR1) } // a lost signal shows as a timeout
	findings := r.attempt(evidence.Experiment{Kind: evidence.Survey}, func() {
		hit()
		r.until("the hit", func() bool { return len(must(probe.On(r.host, r.plan).Peek(t.Context(), 1))) > 0 })
	}).Observation.Findings
	if diff := cmp.Diff(map[int]evidence.Reach{0: {StartUp: true}, 1: {Step: "buy"}}, findings.Reached); diff != "" || len(findings.Loaders) != 1 {
		t.Error(diff, findings.Loaders)
	}
	unreached := r.attempt(evidence.Experiment{Kind: evidence.Fault, Fault: "2", IdleSeconds: 0.1}, func() {}).Observation.Activation
	if *unreached != (evidence.Activation{Loaded: true}) {
		t.Errorf("a fault whose code never ran: %+v", unreached)
	}
	periodic := r.attempt(evidence.Experiment{Kind: evidence.Fault, Fault: "1", IdleSeconds: 3600}, func() { time.AfterFunc(300*time.Millisecond, hit) })
	if activation := periodic.Observation.Activation; !activation.Ran || activation.At.IsZero() {
		t.Errorf("a fault whose code ran while idle: %+v", activation)
	}
}

func TestLostWorkerLostConnectionAndCrash(t *testing.T) {
	r := newRig(t, Options{})
	record := r.attempt(evidence.Experiment{Kind: evidence.Baseline}, func() {
		var worker int
		for _, process := range r.await("a rate", func(s evidence.ServiceSample) bool { return s.CPU != nil }).Processes {
			if !process.Forked.IsZero() {
				worker = process.PID
			}
		}
		if worker == 0 {
			t.Fatal("the worker was not recognized")
		}
		r.check(syscall.Kill(worker, syscall.SIGKILL))
		r.await("a new worker", func(s evidence.ServiceSample) bool {
			return len(s.Processes) == 2 && s.Processes[0].PID != worker && s.Processes[1].PID != worker
		})
	})
	if usage := record.Closing.Usage[0]; usage.WorkersReplaced != 1 || *usage.PeakBytes < 1<<20 || len(record.Closing.Changes) > 0 {
		t.Errorf("%+v", record.Closing)
	}
	if logs := record.Observation.Logs; len(logs) != 1 || logs[0].Signature != "shop a worker died" || record.Observation.Activation != nil {
		t.Errorf("%+v", record.Observation)
	}
	if detail := must(r.bus.Detail(t.Context(), record.Experiment.Key)); len(detail.Series[0].Seconds) < 2 {
		t.Errorf("%+v", detail)
	}

	r.ssh.Cut()
	r.await("a sample of a new connection", func(s evidence.ServiceSample) bool { return s.CPU == nil && s.Memory != nil })
	record = r.attempt(evidence.Experiment{Kind: evidence.Baseline}, r.killService)
	if changes := record.Closing.Changes; len(changes) != 1 || changes[0].Status != evidence.Crashed {
		t.Errorf("%+v", changes)
	}
	r.await("absent figures", func(s evidence.ServiceSample) bool { return s.Status == evidence.Crashed && s.Load == evidence.Load{} })
	if aborted := r.attempt(evidence.Experiment{Kind: evidence.Fault, Fault: "1"}, nil); aborted.Closing == nil {
		t.Errorf("an aborted attempt was not closed: %+v", aborted)
	}
}

func TestHitsGoToTheirStepOrTheNearest(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	shares := []evidence.Share{{Steps: []evidence.Step{{Name: "create", Began: at(10), Seconds: 5}, {Name: "delete", Began: at(20), Seconds: 5}}}}
	exercised := []evidence.Hit{{Slot: 0, At: at(22)}, {Slot: 0, At: at(12)}, {Slot: 1, At: at(19)}, {Slot: 2, At: at(1)}}
	want := map[int]evidence.Reach{0: {StartUp: true, Step: "create"}, 1: {Step: "delete", Idle: true}, 2: {Step: "create"}, 3: {Idle: true}}
	if diff := cmp.Diff(want, reached(shares, []evidence.Hit{{Slot: 0}}, exercised, []evidence.Hit{{Slot: 1}, {Slot: 3}})); diff != "" {
		t.Error(diff)
	}
}

func TestBadInfluxOptionsAreRefused(t *testing.T) {
	t.Setenv("INFLUX_URL", "")
	for options, want := range map[Options]string{
		{InfluxURL: "localhost:8086"}:                "not a URL",
		{InfluxURL: "http://me:hunter2@127.0.0.1:1"}: "INFLUX_TOKEN",
		{InfluxBucket: "b"}:                          "need --influx-url",
	} {
		if err := options.Check(t.Context()); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: %v", options, err)
		}
	}
}
