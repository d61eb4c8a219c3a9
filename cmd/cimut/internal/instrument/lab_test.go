//go:build integration

package instrument

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/fault"
	"cimut/pkg/journal"
	"cimut/pkg/manager"
	"cimut/pkg/plan"
	"cimut/pkg/probe"
	"cimut/pkg/remote"
	"cimut/pkg/target"
	"cimut/pkg/testkit/lab"
)

const novaRoot = "/opt/stack/nova/"

type labPlan struct {
	plan.Plan
	t       *testing.T
	host    *target.Host
	sources map[string][]byte
}

func newLabPlan(t *testing.T) *labPlan {
	client := remote.New(lab.Login(t))
	t.Cleanup(func() { client.Close() })
	return &labPlan{Sources: map[string]plan.Source{}, t: t, host: &target.Host{Remote: client}, sources: map[string][]byte{}}
}

func (l *labPlan) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *labPlan) read(file string) (path string, source []byte) {
	path = novaRoot + file
	if l.sources[path] == nil {
		l.sources[path], l.Sources[path] = must(l.host.Remote.ReadFile(l.t.Context(), path)), plan.Source{}
	}
	return path, l.sources[path]
}

func (l *labPlan) add(f fault.Fault) {
	path, source := l.read(f.File)
	l.Faults = append(l.Faults, plan.Fault{Fault: f, Changes: plan.Changes{path: {must(fault.Locate(source, f.Edit)).Splice}}})
}

func (l *labPlan) addMutants(file string) {
	path, source := l.read(file)
	for _, m := range mutants(source) {
		l.Faults = append(l.Faults, plan.Fault{Operator: "generated", Changes: plan.Changes{path: m.edit}})
	}
}

func TestLabPaperFaultsAreClassified(t *testing.T) {
	l := newLabPlan(t)
	for _, f := range must(campaign.ReadFaults("../../../../examples/paper/faults.yaml")) {
		l.add(f)
	}
	l.check(Prepare(t.Context(), &l.Plan, l.sources, l.host))
	compiling := map[string]string{
		"1906941": "local switch probed", "1908405": "local switch probed", "1894829": "local switch probed", "1852110": "local switch probed",
		"1851417": "local probed",
		"1700390": "import local probed", "1907392": "import local probed", "1899581": "import local probed",
		"1872314": "import local probed", "1590472": "import local probed",
	}
	for _, f := range l.Faults {
		want, compiles := compiling[f.ID]
		if !compiles {
			want = "broken import local"
		}
		if got := claims(f); got != want {
			t.Errorf("%s in %s: %q, want %q", f.ID, f.Function, got, want)
		}
	}
	if len(l.Faults) != 31 {
		t.Errorf("%d faults", len(l.Faults))
	}
}

func TestLabGuardsWorkUnderUWSGIAndEventlet(t *testing.T) {
	const api, scheduler, versions, schedulerManager = "devstack@n-api", "devstack@n-sch", "nova/api/openstack/compute/versions.py", "nova/scheduler/manager.py"
	l, ctx := newLabPlan(t), t.Context()
	l.add(fault.Fault{File: versions, Line: 1, Original: "return builder.build_versions(VERSIONS)", Mutated: "raise OSError"})
	l.addMutants(versions)
	l.addMutants(schedulerManager)
	l.check(Prepare(ctx, &l.Plan, l.sources, l.host))
	l.Campaign.Services.Modules = map[string][]string{"all": {"devstack@*"}}
	services := manager.For(l.Campaign.Services, l.host)
	l.host.Services = must(services.Discover(ctx))

	status := func() string {
		return string(must(l.host.Remote.Run(context.Background(), remote.Command{Script: `curl -sm 20 -o /dev/null -w '%{http_code}' http://127.0.0.1:8774/`})).Stdout)
	}
	hold, err := journal.Open(l.host.Remote, "").Acquire(ctx, journal.Terms{
		Holder: t.Name(), Owner: t.Name(), Deadline: 3 * time.Minute, RestartScript: services.RestartScript([]string{api, scheduler})})
	l.check(err)
	defer func() {
		l.check(hold.Release(context.Background()))
		eventually(t, "the original API", func() bool { return status() == "200" })
	}()
	board := probe.On(l.host, &l.Plan)
	l.check(board.Install(ctx))
	var changes []journal.Change
	for path, source := range l.sources {
		guarded := must(fault.Apply(source, must(board.Bind(ctx, l.Sources[path].Guards))))
		changes = append(changes, journal.Change{Path: path, Base: fault.Hash(source), Content: guarded})
	}
	l.check(hold.Apply(ctx, changes))
	l.check(services.Restart(ctx, []string{api, scheduler}, nil))

	eventually(t, "the guarded API", func() bool { return status() == "200" })
	eventually(t, "the scheduler to start in guarded code", func() bool {
		return slices.ContainsFunc(l.Faults, func(f plan.Fault) bool {
			return f.Function == "SchedulerManager.__init__" && f.Probe != nil && len(must(board.Peek(ctx, f.Probe.Slot))) > 0
		})
	})
	loaders := must(board.Loaders(ctx))
	for file, want := range map[string]string{versions: api, schedulerManager: scheduler} {
		if got := loaders[novaRoot+file]; len(got) != 1 || !strings.HasPrefix(got[0].Name, want) {
			t.Errorf("%s is loaded by %v, want %s", file, got, want)
		}
	}
	l.check(board.Acknowledged(ctx))
	l.check(board.Arm(ctx, 0))
	if got := status(); got != "500" || must(board.Take(ctx))[0].Slot != 0 {
		t.Errorf("switched on, the API answers %s", got)
	}
	l.check(board.Off(ctx))
	if got := status(); got != "200" {
		t.Errorf("switched off, the API answers %s", got)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}
