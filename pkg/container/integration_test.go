//go:build integration

package container_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/container"
	"cimut/pkg/evidence"
	"cimut/pkg/fault"
	"cimut/pkg/journal"
	"cimut/pkg/manager"
	"cimut/pkg/remote"
	"cimut/pkg/target"
	"cimut/pkg/testkit/kolla"
)

const address = kolla.Engine + ":nova_api:" + kolla.API

// rig is the journal and the manager of a host, at work on nova_api.
type rig struct {
	*testing.T
	host     *kolla.Host
	node     *target.Host
	book     *journal.Journal
	control  manager.Manager
	original []byte
	sources  string
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, host: kolla.Start(t)}
	r.node = &target.Host{Remote: remote.New(r.host.Config())}
	t.Cleanup(func() { r.node.Remote.Close() })
	r.book = journal.Open(r.node.Remote, "/var/lib/cimut")
	r.control = manager.For(campaign.Services{Manager: kolla.Engine, Modules: map[string][]string{"nova": {"nova_a*", "absent"}}}, r.node)
	var err error
	r.node.Services, err = r.control.Discover(t.Context())
	r.is(err, nil)
	r.original, err = container.ReadFile(t.Context(), r.node.Remote, address)
	r.is(err, nil)
	r.sources = r.host.Sources("nova_api")
	return r
}

func (r *rig) is(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Fatalf("got error %v, want %v", err, want)
	}
}

func (r *rig) terms(deadline time.Duration) journal.Terms {
	return journal.Terms{Owner: "test", Deadline: deadline, RestartScript: r.control.RestartScript([]string{"nova_api"})}
}

// mutate adds a line to the file.
func (r *rig) mutate(line string) *journal.Hold {
	r.Helper()
	hold, err := r.book.Acquire(r.Context(), r.terms(time.Hour))
	r.is(err, nil)
	r.is(hold.Apply(r.Context(), []journal.Change{{Path: address, Base: fault.Hash(r.original), Content: slices.Concat(r.original, []byte(line))}}), nil)
	return hold
}

func (r *rig) crash(shows func(evidence.State) bool) *journal.Hold {
	r.Helper()
	hold := r.mutate("raise SystemExit(7)")
	r.is(r.control.Restart(r.Context(), []string{"nova_api"}, nil), nil)
	r.host.Await("the container has crashed", func() bool { return shows(r.state()) })
	r.is(hold.Intact(r.Context()), nil)
	return hold
}

func stopped(state evidence.State) bool {
	return state.Status == evidence.Crashed && state.Detail == "exit-code 7"
}

func (r *rig) state() evidence.State {
	r.Helper()
	states, err := r.control.States(r.Context())
	r.is(err, nil)
	return states[0]
}

func (r *rig) restored() {
	r.Helper()
	r.host.AwaitListening("nova_api")
	if now := r.host.Sources("nova_api"); now != r.sources {
		r.Fatalf("the sources were\n%s\nand are\n%s", r.sources, now)
	}
}

func TestACrashedContainerIsRestored(t *testing.T) {
	r := newRig(t)
	r.crash(stopped)
	done, err := r.book.Revoke(t.Context(), false)
	if err != nil || !done.Restarted || !slices.Equal(done.Restored, []string{address}) {
		t.Fatalf("got %+v, %v", done, err)
	}
	r.restored()

	r.crash(stopped)
	_, err = r.book.Acquire(t.Context(), r.terms(time.Second))
	r.is(err, nil)
	r.host.Await("the host has restored itself", func() bool { return r.host.Run("ls /var/lib/cimut") == "format\nprivate\n" })
	r.restored()
}

func TestAContainerThatKeepsCrashingIsRestored(t *testing.T) {
	r := newRig(t)
	r.host.Create("nova_api", "localhost/nova", "--restart", "always")
	r.is(r.crash(func(state evidence.State) bool { return state.Restarts > 0 }).Release(t.Context()), nil)
	r.restored()
	if state := r.state(); state.Status != evidence.Active || state.Restarts != 0 {
		t.Errorf("got %+v", state)
	}
}

func TestAContainerMadeAnewIsSomeoneElsesChange(t *testing.T) {
	r := newRig(t)
	hold := r.mutate("# mutated")
	r.host.Run(kolla.Engine + " commit --pause=false nova_api localhost/mutated")
	r.host.Create("nova_api", "localhost/mutated")
	theirs := r.host.Sources("nova_api")
	r.is(hold.Intact(t.Context()), journal.ErrOverwritten)
	r.is(hold.Release(t.Context()), journal.ErrOverwritten)
	if r.host.Sources("nova_api") != theirs || r.host.Run("cat /var/lib/cimut/private/backup/*") != string(r.original) {
		t.Fatal("their container was changed, or the backup is lost")
	}

	r.host.Create("nova_api", "localhost/nova")
	_, err := r.book.Revoke(t.Context(), false)
	r.is(err, nil)
	r.restored()
}

// kollaUnit stands in for systemctl. As under Kolla's unit, the container starts some time after the restart has returned.
const kollaUnit = `#!/bin/sh
case $* in
*kolla-nova_api-container.service) ;;
*) exit 1 ;;
esac
[ "$1" = restart ] || exit 0
podman stop nova_api && echo restarted >>/run/unit
(sleep 1 && podman start nova_api) </dev/null >/dev/null 2>&1 &
`

func TestAContainerWithKollasUnitIsRestartedThroughIt(t *testing.T) {
	r := newRig(t)
	r.host.Run(`mkdir -p /run/systemd/system && mount -t tmpfs -o mode=755 tmpfs /usr/local/sbin && cd /usr/local/sbin &&
		printf %s "$1" >systemctl && chmod +x systemctl`, kollaUnit)
	before := r.state()
	r.is(r.control.Restart(t.Context(), []string{"nova_api"}, nil), nil)
	if after := r.state(); after.Status != evidence.Active || after.Invocation == before.Invocation || r.host.Run("cat /run/unit") != "restarted\n" {
		t.Errorf("it was %+v and is %+v", before, after)
	}
}

func TestWhatCannotBeMutatedIsRefused(t *testing.T) {
	r := newRig(t)
	r.host.Run(`echo host >/var/lib/own.py && ` + kolla.Engine + ` exec -u 0 nova_api ln -s /var/lib /link && ` + kolla.Engine + ` stop nova_compute`)
	for file, want := range map[string]string{
		"nova_api:/link/own.py": "not the file's real path", "nova_compute:" + kolla.API: "does not run", "absent:" + kolla.API: "absent",
	} {
		report, err := r.book.Check(t.Context(), []string{kolla.Engine + ":" + file})
		if err != nil || len(report.Problems) != 1 || !strings.Contains(report.Problems[0], want) {
			t.Errorf("%s: got %q, %v", file, report.Problems, err)
		}
	}
	r.host.Create("nova_api", "localhost/nova", "--rm", "--network", "none")
	if err := r.control.CheckRights(t.Context(), r.node.Services); err == nil || !strings.Contains(err.Error(), "nova_api would be removed") {
		t.Errorf("got %v", err)
	}
	snapshot, err := r.control.Inspect(t.Context())
	if err != nil || !snapshot.Listens(snapshot.Services[0], 8774) || snapshot.Listens(manager.Activity{}, 8774) {
		t.Errorf("the port is not in the container's network alone: %+v, %v", snapshot, err)
	}
}
