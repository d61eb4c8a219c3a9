package restarter

import (
	"log/slog"
	"slices"
	"testing"

	"cimut/pkg/bus"
	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/manager"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// rig is a restarter and a plan for one target of one host.
type rig struct {
	*testing.T
	service *service
	plan    *plan.Plan
	// last is the record of the latest injection.
	last evidence.Record
}

func newRig(t *testing.T, place campaign.Target, settings campaign.Services) *rig {
	t.Helper()
	place.Name, place.Hosts[0].Name = "one", "node"
	r := &rig{
		T: t, service: &service{Pool: &remote.Pool{}, Log: slog.New(slog.NewTextHandler(t.Output(), nil))},
		plan: &plan.Plan{Run: "run", Campaign: campaign.Campaign{Name: "test", Targets: []campaign.Target{place}, Services: settings}},
	}
	t.Cleanup(func() { _ = r.service.Pool.Close() })
	found, err := manager.For(settings, r.host()).Discover(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r.plan.Services = map[string][]plan.Service{"one": found}
	return r
}

func (r *rig) host() *target.Host { return target.Hosts(r.service.Pool, r.plan, "one")[0] }

// scope orders a restart of the services that match a pattern.
func (r *rig) scope(patterns ...string) evidence.Scope {
	scope := evidence.Scope{Level: evidence.LevelServices}
	for _, s := range r.plan.Services["one"] {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return campaign.MatchesService(pattern, s.Name) }) {
			scope.Services = append(scope.Services, s.Service)
		}
	}
	return scope
}

func (r *rig) tryInject(scope evidence.Scope, injection evidence.Injection) (*evidence.Restart, error) {
	r.last = evidence.Record{Experiment: evidence.Experiment{Kind: evidence.Fault, Target: "one", Restart: scope}, Injection: &injection}
	events, err := r.service.injected(r.Context(), bus.Job{Plan: r.plan, Record: &r.last})
	if err != nil {
		return nil, err
	}
	r.last.Restart = events[0].Restart
	return r.last.Restart, nil
}

func (r *rig) tryRevert(reversion evidence.Reversion) (*evidence.Restart, error) {
	r.last.Experiment.Target, r.last.Reversion = "one", &reversion
	events, err := r.service.reverted(r.Context(), bus.Job{Plan: r.plan, Record: &r.last})
	if err != nil {
		return nil, err
	}
	return events[0].Restart, nil
}

func (r *rig) inject(scope evidence.Scope) *evidence.Restart {
	r.Helper()
	return r.must(r.tryInject(scope, evidence.Injection{}))
}

func (r *rig) revert(scope evidence.Scope) *evidence.Restart {
	r.Helper()
	return r.must(r.tryRevert(evidence.Reversion{Restart: scope}))
}

func (r *rig) must(restart *evidence.Restart, err error) *evidence.Restart {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
	if len(restart.Services) != len(r.plan.Services["one"]) {
		r.Fatalf("not every service is reported: %+v", restart.Services)
	}
	r.Logf("restart took %s", restart.Ended.Sub(restart.Began))
	return restart
}

// wantUnready checks that exactly these services are not ready.
func (r *rig) wantUnready(restart *evidence.Restart, names ...string) {
	r.Helper()
	for _, s := range restart.Services {
		if s.Ready == slices.Contains(names, s.Name) || s.Ready != (s.Reason == "") {
			r.Errorf("unexpected readiness: %+v", s)
		}
	}
}

func readinessOf(restart *evidence.Restart, name string) evidence.Readiness {
	return restart.Services[slices.IndexFunc(restart.Services, func(s evidence.Readiness) bool { return s.Name == name })]
}
