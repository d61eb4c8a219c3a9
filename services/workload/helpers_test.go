package workload

import (
	"crypto/rand"
	"log/slog"
	"strings"
	"testing"

	"cimut/pkg/bus"
	"cimut/pkg/campaign"
	"cimut/pkg/daemon"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
)

// rig is a worker with a plan of one target.
type rig struct {
	*worker
	t      testing.TB
	plan   *plan.Plan
	record evidence.Record
}

func newRig(t testing.TB, settings campaign.Workload, target campaign.Target) *rig {
	target.Name = "one"
	env := daemon.Env{Pool: &remote.Pool{}, Log: slog.New(slog.DiscardHandler), AllowCommands: true}
	t.Cleanup(func() { _ = env.Pool.Close() })
	p := &plan.Plan{Run: "r" + strings.ToLower(rand.Text()[:8]), Campaign: campaign.Campaign{
		Name: "test", Dir: t.TempDir(), Targets: []campaign.Target{target}, Workload: settings,
	}}
	experiment := evidence.Experiment{Run: p.Run, Experiment: "e1", Attempt: 1, Kind: evidence.Fault, Target: target.Name}
	return &rig{worker: newWorker(env, Options{}), t: t, plan: p, record: evidence.Record{Experiment: experiment}}
}

func (r *rig) try() (evidence.Share, error) {
	return r.runShare(r.t.Context(), r.plan, &r.record, evidence.Share{Of: 1, Clients: max(1, r.plan.Campaign.Workload.Clients)})
}

// run runs the workload and requires these results, or only passes if none are given.
func (r *rig) run(want ...evidence.Result) evidence.Share {
	r.t.Helper()
	share, err := r.try()
	if err != nil {
		r.t.Fatal(err)
	}
	if len(share.Steps) == 0 || len(want) > 0 && len(share.Steps) != len(want) {
		r.t.Fatalf("steps = %+v, want %v", share.Steps, want)
	}
	for i, step := range share.Steps {
		if len(want) == 0 && step.Result != evidence.OK || len(want) > 0 && step.Result != want[i] {
			r.t.Errorf("step %s is %s (%s), want %v", step.Name, step.Result, step.Message, want)
		}
	}
	r.record.Shares = []evidence.Share{share}
	return share
}

func (r *rig) examine() *evidence.Check {
	r.t.Helper()
	events, err := r.check(r.t.Context(), bus.Job{Plan: r.plan, Record: &r.record})
	if err != nil {
		r.t.Fatal(err)
	}
	return events[0].Check
}

func (r *rig) sweepOnly() *evidence.Check {
	r.t.Helper()
	r.record.Reversion = &evidence.Reversion{Proven: true}
	defer func() { r.record.Reversion = nil }()
	return r.examine()
}

func wantText(t testing.TB, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%q lacks %q", got, want)
	}
}
