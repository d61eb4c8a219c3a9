package journal

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"cimut/pkg/fault"
	"cimut/pkg/loopback"
	"cimut/pkg/remote"
)

// fixture is a host with a source directory and a state directory.
type fixture struct {
	*testing.T
	*Journal
	server        *loopback.Server
	source, state string
	restarts      string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	server, err := loopback.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	client, root := remote.New(server.Config()), t.TempDir()
	f := &fixture{T: t, server: server, source: root + "/it's $src", state: root + "/the state", restarts: root + "/restarts"}
	f.Journal = Open(client, f.state)
	f.must(os.Mkdir(f.source, 0o755))
	t.Cleanup(func() {
		_, _ = f.Revoke(context.Background(), true)
		client.Close()
		server.Close()
	})
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	f.is(err, nil)
}

func (f *fixture) is(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Fatalf("got error %v, want %v", err, want)
	}
}

// terms make each restart add the owner's name to f.restarts.
func (f *fixture) terms(owner string) Terms {
	return Terms{Holder: "holder " + owner, Owner: owner, Deadline: time.Hour, RestartScript: "echo " + owner + " >>" + remote.Quote(f.restarts)}
}

func (f *fixture) acquire(owner string) *Hold {
	f.Helper()
	hold, err := f.Acquire(f.Context(), f.terms(owner))
	f.must(err)
	return hold
}

func (f *fixture) write(name, content string) string {
	f.Helper()
	file := filepath.Join(f.source, name)
	f.must(os.WriteFile(file, []byte(content), 0o644))
	return file
}

// mutated returns a hold with one file changed from "old" to "new".
func (f *fixture) mutated() (*Hold, string) {
	f.Helper()
	hold, file := f.acquire("a"), f.write("m.py", "old")
	f.must(hold.Apply(f.Context(), []Change{change(file, "old", "new")}))
	return hold, file
}

func change(file, from, to string) Change {
	return Change{Path: file, Base: fault.Hash([]byte(from)), Content: []byte(to), Line: 1, Old: from, New: to}
}

func content(file string) string {
	data, _ := os.ReadFile(file)
	return string(data)
}

func (f *fixture) has(file, want string) {
	f.Helper()
	if got := content(file); got != want {
		f.Fatalf("%s holds %q, want %q", file, got, want)
	}
}

func (f *fixture) eventually(what string, done func() bool) {
	f.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("never happened: %s", what)
		}
	}
}

// expire stands for a holder that stopped renewing long ago.
func (f *fixture) expire() {
	f.setLease(content("/proc/sys/kernel/random/boot_id")[:36] + " 0 0 3600 0")
}

func (f *fixture) setLease(lease string) {
	f.Helper()
	lock := flock.New(f.state + "/private/lock")
	f.must(lock.Lock())
	defer lock.Close()
	f.must(os.WriteFile(f.state+"/lease", []byte(lease+"\n"), 0o644))
	if wake, err := os.OpenFile(f.state+"/private/wake", os.O_RDWR, 0); err == nil {
		_, _ = wake.WriteString("\n")
		wake.Close()
	}
}

// watchdogs returns the /proc directories of this fixture's watchdogs.
func (f *fixture) watchdogs() (found []string) {
	ours, _ := os.Stat(f.state)
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, command := range commands {
		args := strings.Split(content(command), "\x00")
		if len(args) < 4 || args[3] != "watch" {
			continue
		}
		// The directory is compared as the process sees it, which may be in another mount namespace.
		if theirs, err := os.Stat(filepath.Dir(command) + "/root" + args[2]); err == nil && os.SameFile(ours, theirs) {
			found = append(found, filepath.Dir(command))
		}
	}
	return found
}

// clean waits until nothing of ours runs, and checks that only the history is left.
func (f *fixture) clean() {
	f.Helper()
	f.eventually("the watchdog leaves", func() bool { return len(f.watchdogs()) == 0 })
	for _, pattern := range []string{f.source + "/.cimut*", f.state + "/[bhlo]*", f.state + "/private/[obu]*/*", f.state + "/private/*.sh"} {
		if left, _ := filepath.Glob(pattern); len(left) > 0 {
			f.Fatalf("left behind: %q", left)
		}
	}
}
