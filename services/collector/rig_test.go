package collector

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/campaign"
	"cimut/pkg/daemon"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/fault"
	"cimut/pkg/logs"
	"cimut/pkg/loopback"
	"cimut/pkg/plan"
	"cimut/pkg/probe"
	"cimut/pkg/remote"
	"cimut/pkg/target"
	"cimut/pkg/testkit/bustest"
)

// master keeps one forked worker alive. It hits slot 0 as it starts, and slot 1 on SIGUSR1.
const master = `import os, signal, sys
signal.signal(signal.SIGUSR1, lambda *_: __cimut__(1))
open(sys.argv[1], "w").write(str(os.getpid()))
while True:
    if os.fork() == 0:
        sys.stdin.read()
        os._exit(0)
    os.wait()
    print("ERROR shop a worker died", flush=True)
`

// rig is a collector with a real bus, SSH server and service. The test plays the other three services.
type rig struct {
	*testing.T
	bus     *bus.Bus
	plan    *plan.Plan
	ssh     *loopback.Server
	host    *target.Host
	service *exec.Cmd
	stop    func()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t *testing.T, options Options) *rig {
	t.Setenv("INFLUX_URL", "")
	dir, pool := t.TempDir(), &remote.Pool{}
	r := &rig{T: t, bus: bustest.Start(t), ssh: must(loopback.Start(t.TempDir()))}
	t.Cleanup(func() { pool.Close(); r.ssh.Close() })
	source := filepath.Join(dir, "api.py")
	r.plan = &plan.Plan{
		Run: "run", Slots: 3,
		Campaign: campaign.Campaign{
			Name:     "shop",
			Targets:  []campaign.Target{{Name: "one", Hosts: []campaign.Host{{Name: "node", Config: r.ssh.Config(), StateDir: filepath.Join(dir, "state")}}}},
			Services: campaign.Services{Manager: "command", Commands: campaign.ServiceCommands{PID: "cat " + dir + "/{service}.pid"}},
			Logs:     campaign.Logs{Files: []string{dir + "/{service}.log"}},
		},
		Sources:  map[string]plan.Source{source: {Hosts: map[string][]string{"one": {"node"}}}},
		Services: map[string][]plan.Service{"one": {{Host: "node", Name: "api", Module: "shop"}}},
	}
	for slot := range 3 {
		r.plan.Faults = append(r.plan.Faults, plan.Fault{ID: fmt.Sprint(slot), Changes: plan.Changes{source: nil}, Probe: &plan.Probe{Slot: slot}})
	}
	r.host = target.Hosts(pool, r.plan, "one")[0]
	board := probe.On(r.host, r.plan)
	r.check(board.Install(t.Context()))
	loader := must(board.Bind(t.Context(), []fault.Splice{{Text: []byte(probe.Loader(source, []int{0}) + "\n")}}))
	r.check(os.WriteFile(source, must(fault.Apply([]byte(master), loader)), 0o600))
	r.service = exec.Command("python3", source, dir+"/api.pid")
	r.service.Stdout, r.service.SysProcAttr = must(os.Create(dir+"/api.log")), &syscall.SysProcAttr{Setpgid: true}
	must(r.service.StdinPipe())
	r.check(r.service.Start())
	t.Cleanup(r.killService)

	must(r.bus.Submit(t.Context(), r.plan, time.Time{}))
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := Run(ctx, daemon.Env{Bus: r.bus, Pool: pool, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}, options); err != nil {
			t.Error(err)
		}
	})
	r.stop = func() { cancel(); running.Wait() }
	t.Cleanup(r.stop)
	r.await("a master and its worker", func(s evidence.ServiceSample) bool { return len(s.Processes) == 2 })
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) killService() {
	if r.service.ProcessState == nil {
		_ = syscall.Kill(-r.service.Process.Pid, syscall.SIGKILL)
		_ = r.service.Wait()
	}
}

func (r *rig) until(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("timed out waiting for", what)
		}
	}
}

// await returns the first sample from now on in which the service is as wanted.
func (r *rig) await(what string, wanted func(evidence.ServiceSample) bool) (found evidence.ServiceSample) {
	r.Helper()
	since := time.Now()
	r.until(what, func() bool {
		for _, sample := range must(r.bus.Samples(r.Context(), "run", "one", since)) {
			if found = sample.Services[0]; sample.At.After(since) && wanted(found) {
				return true
			}
		}
		return false
	})
	return found
}

// attempt goes through the table, with workload as its one step, or aborts at once if that is nil.
func (r *rig) attempt(experiment evidence.Experiment, workload func()) *evidence.Record {
	experiment.Key, experiment.Target = evidence.Key{Run: "run", Experiment: fmt.Sprint(time.Now().UnixNano()), Attempt: 1}, "one"
	attempt := &event.Attempt{}
	publish := func(e event.Event) { r.check(r.bus.Publish(r.Context(), attempt, e)) }
	reach := func(stage event.Kind) {
		r.until(string(stage), func() bool {
			r.check(r.bus.Refresh(r.Context(), experiment.Key, attempt))
			if workload != nil && len(attempt.Record.Troubles) > 0 {
				r.Fatal(attempt.Record.Troubles)
			}
			return attempt.Stage == stage
		})
	}
	publish(event.Event{Kind: event.Started, Experiment: &experiment})
	if workload == nil {
		publish(attempt.GiveUp(evidence.Interrupted, "cancelled"))
	} else {
		marks := map[string]evidence.Mark{"node": must(logs.Mark(r.Context(), r.plan, r.host))}
		publish(event.Event{Kind: event.Injected, Injection: &evidence.Injection{At: time.Now(), Probed: true, Marks: marks}})
		publish(event.Event{Kind: event.Restarted, Restart: &evidence.Restart{Hits: must(probe.On(r.host, r.plan).Take(r.Context())), Ended: time.Now()}})
		publish(event.Event{Kind: event.Offered, Share: &evidence.Share{Of: 1}})
		began := time.Now()
		workload()
		steps := []evidence.Step{{Name: "buy", Began: began, Seconds: time.Since(began).Seconds(), Result: evidence.OK}}
		publish(event.Event{Kind: event.Exercised, Share: &evidence.Share{Of: 1, Began: began, Ended: time.Now(), Steps: steps}})
		reach(event.Observed)
	}
	publish(event.Event{Kind: event.Reverted, Reversion: &evidence.Reversion{At: time.Now()}})
	publish(event.Event{Kind: event.Recovered})
	publish(event.Event{Kind: event.Checked, Check: &evidence.Check{Healthy: true, Ended: time.Now()}})
	reach(event.Finished)
	return &attempt.Record
}
