package prepare

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/fault"
	"cimut/pkg/journal"
	"cimut/pkg/loopback"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

const cartSource = "def total(prices):\n    check(prices)\n    return sum(prices)\n"

// bench is a loopback host with one source file. The test's own process stands as its service.
type bench struct {
	*testing.T
	dir   string
	login remote.Config
	pool  remote.Pool
}

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func newBench(t *testing.T) *bench {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	server, err := loopback.Start(t.TempDir())
	must(t, err)
	b := &bench{T: t, dir: dir, login: server.Config()}
	t.Cleanup(func() { must(t, b.pool.Close(), server.Close()) })
	b.write("src/shop/cart.py", cartSource)
	b.write("api.pid", fmt.Sprint(os.Getpid()))
	return b
}

func (b *bench) write(name, text string) string {
	path := filepath.Join(b.dir, name)
	must(b, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
	return path
}

// load returns a campaign whose further settings begin on line 5.
func (b *bench) load(rest string) *campaign.File {
	file, err := campaign.Load(b.write("c.yaml", fmt.Sprintf(
		`targets: [{hosts: [{ssh: %q, identity_file: %q, known_hosts: %q, ssh_config: %q, state_dir: "%[5]s/state"}]}]
source_root: "%[5]s/src"
services: {manager: command, modules: {shop: api}, commands: {restart: "true {service}", pid: "cat %[5]s/{service}.pid"}}
workload: {command: {name: smoke, run: "true"}}
`, b.login.SSH, b.login.IdentityFile, b.login.KnownHosts, b.login.SSHConfig, b.dir)+rest))
	must(b, err)
	return file
}

func (b *bench) plan(file *campaign.File, only ...string) (*plan.Plan, []string, error) {
	return Plan(b.Context(), &b.pool, file, Options{Only: only})
}

func (b *bench) wantProblems(file *campaign.File, wants ...string) {
	b.Helper()
	_, _, err := b.plan(file)
	if problems, _ := errors.AsType[campaign.Problems](err); len(problems) != len(wants) {
		b.Fatalf("want %d problems, got %v", len(wants), err)
	}
	for _, want := range wants {
		if !regexp.MustCompile(want).MatchString(err.Error()) {
			b.Errorf("no %q in %v", want, err)
		}
	}
}

const twoFaults = `faults:
  - {id: a, file: shop/cart.py, line: 1, original: check(prices), mutated: pass}
  - {id: b, file: shop/cart.py, line: 3, original: sum(prices), mutated: sum(}
`

func TestPlanLocatesFaultsAndChangesNothing(t *testing.T) {
	b := newBench(t)
	p, notes, err := b.plan(b.load(twoFaults))
	must(t, err)
	path, first := b.dir+"/src/shop/cart.py", p.Faults[0]
	mutated, err := fault.Apply([]byte(cartSource), first.Changes[path])
	must(t, err)
	if string(mutated) != strings.Replace(cartSource, "check(prices)", "pass", 1) || !strings.Contains(first.Diff, "\n+    pass\n") {
		t.Errorf("the edit gives %q, shown as %q", mutated, first.Diff)
	}
	if first.Module != "shop" || first.Probe == nil || first.DoesNotCompile || !p.Faults[1].DoesNotCompile {
		t.Errorf("faults: %+v", p.Faults)
	}
	if !strings.Contains(strings.Join(notes, "\n"), "c.yaml:6: fault a: shop/cart.py: found on line 2, not on line 1") {
		t.Errorf("the drift is not among the notes %q", notes)
	}
	if p.Sources[path].SHA256 != fault.Hash([]byte(cartSource)) || p.Campaign.Faults != nil || !regexp.MustCompile(`^[a-z0-9]{10}$`).MatchString(p.Run) {
		t.Errorf("plan: %+v", p)
	}
	if _, err := os.Stat(b.dir + "/state"); err == nil {
		t.Error("the state directory was made")
	}
}

func TestPlanListsEveryProblem(t *testing.T) {
	b := newBench(t)
	b.write("api.pid", "99999999")
	b.write("src/shop/keys/k.py", "x")
	must(t, os.Symlink(b.write("outside.py", "x"), b.dir+"/src/shop/out.py"), os.Symlink("keys/k.py", b.dir+"/src/shop/in.py"))
	b.wantProblems(b.load(`allow: [shop]
deny: [shop/keys]
faults:
  - {id: text, file: shop/cart.py, line: 2, original: nothing, mutated: x}
  - {id: file, file: shop/none.py, original: x, mutated: y}
  - {id: dots, file: shop/../../outside.py, original: x, mutated: y}
  - {id: link-out, file: shop/out.py, original: x, mutated: y}
  - {id: link-in, file: shop/in.py, original: x, mutated: y}
  - {id: overlap, edits: [{file: shop/cart.py, original: total, mutated: a}, {file: shop/cart.py, original: def to, mutated: b}]}
`), `:3: services.modules.shop: api on .* is (inactive|failed)`, `:8: .*not in the file; line 2 reads`, `:9: .*no host .* has the file`,
		`:10: .*out of the source root`, `:11: .*outside.py matches no pattern of allow`, `:12: .*k.py is denied`, `:13: .*overlap`)
}

func TestARefusedLoginIsTheOnlyProblem(t *testing.T) {
	b := newBench(t)
	b.login.IdentityFile = newBench(t).login.IdentityFile
	b.wantProblems(b.load(twoFaults), `:1: targets\[0\].hosts\[0\].ssh: `)
}

func TestAHeldHostNamesItsHolder(t *testing.T) {
	b := newBench(t)
	hold, err := journal.Open(b.pool.Get(b.login), b.dir+"/state").Acquire(t.Context(),
		journal.Terms{Holder: "another campaign", Owner: "other", Deadline: time.Minute})
	must(t, err)
	defer func() { must(t, hold.Release(t.Context())) }()
	b.wantProblems(b.load(twoFaults), "is held by another campaign.*cimut restore .* -i .* --state-dir '.*/state'")
}

func TestOnlyChoosesFaultsAndChangesTheHash(t *testing.T) {
	b := newBench(t)
	file := b.load(twoFaults)
	p, _, err := b.plan(file, "b")
	must(t, err)
	if len(p.Faults) != 1 || p.Faults[0].ID != "b" {
		t.Errorf("faults: %+v", p.Faults)
	}
	hash := p.Provenance.Settings
	if hash != SettingsHash(b.load("# a comment\n"+twoFaults), Options{Only: []string{"b", "b"}}) {
		t.Error("the same settings have another hash")
	}
	if hash == SettingsHash(file, Options{}) || hash == SettingsHash(b.load(twoFaults+"repeats: 2"), Options{Only: []string{"b"}}) {
		t.Error("other settings have the same hash")
	}
	if _, _, err := b.plan(file, "c"); err == nil || !strings.Contains(err.Error(), `--only names "c"`) {
		t.Errorf("an unknown id gave %v", err)
	}
}

func TestCopiesOfAFileMustBeTheSame(t *testing.T) {
	having := func(name, hash string) *host {
		return newListedHost(name, map[string]entry{"/a.py": {real: "/a.py", sha256: hash}})
	}
	p := newPreparation(&campaign.File{})
	p.sites = []*site{{hosts: []*host{having("one", "11"), newListedHost("bare", nil), having("two", "22")}}}
	err := p.resolve("/a.py", &sourceFile{source: plan.Source{Hosts: map[string][]string{}}})
	if err == nil || !regexp.MustCompile("differs between one .* and two").MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}

func TestAModulesOwnRootWins(t *testing.T) {
	p := newPreparation(&campaign.File{Campaign: campaign.Campaign{SourceRoot: campaign.SourceRoots{"nova": "/opt", "cinder": "/lib"}}})
	p.sites = []*site{{hosts: []*host{newListedHost("one", map[string]entry{
		"/lib/nova/a.py": {real: "/lib/nova/a.py"}, "/opt/nova/a.py": {real: "/opt/nova/a.py"},
	})}}}
	file := &sourceFile{source: plan.Source{Hosts: map[string][]string{}}}
	if err := p.resolve("nova/a.py", file); err != nil || file.path != "/opt/nova/a.py" {
		t.Errorf("got %s, %v", file.path, err)
	}
}

func newListedHost(name string, files map[string]entry) *host {
	h := &host{Host: &target.Host{Host: campaign.Host{Name: name}}}
	h.places = []*place{{host: h, listing: listing{files: files}}}
	return h
}

func TestModuleOfAFile(t *testing.T) {
	p := newPreparation(&campaign.File{Campaign: campaign.Campaign{
		SourceRoot: campaign.SourceRoots{"nova": "/opt/nova/", "neutron": "/lib", "cinder": "/lib"},
		Services:   campaign.Services{Modules: map[string][]string{"nova": nil, "neutron": nil, "cinder": nil}},
	}})
	for want, file := range map[string]*sourceFile{
		"nova":   {root: "/opt/nova", written: "/opt/nova/nova/volume/cinder/api.py"},
		"cinder": {root: "/lib", written: "/lib/cinder/compute/nova/api.py"},
		"":       {root: "/lib", written: "/lib/oslo_db/api.py"},
	} {
		if got := p.moduleOf(file); got != want {
			t.Errorf("%s is in %q, want %q", file.written, got, want)
		}
	}
}
