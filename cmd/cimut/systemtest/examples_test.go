//go:build integration

package systemtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cimut/pkg/report"
	"cimut/pkg/testkit/docs"
	"cimut/pkg/testkit/sshd"
	"cimut/pkg/verdict"
)

// exampleHost starts a host with a /srv and ports of its own, which ssh, scp and cimut know as $EXAMPLE_HOST.
func exampleHost(t *testing.T) *sshd.Host {
	host := sshd.Start(t, sshd.Options{
		User: "ann", Sudo: "(ALL) NOPASSWD: ALL", Network: true, Setup: "mount -t tmpfs -o mode=755 tmpfs /srv",
	})
	home := t.TempDir()
	config := filepath.Join(home, ".ssh", "config")
	check(t, os.Mkdir(filepath.Dir(config), 0o700))
	check(t, os.WriteFile(config, fmt.Appendf(nil, "Host example\nHostName %s\nUser ann\nIdentityFile %s\nUserKnownHostsFile %s\n",
		host.IP, host.Key, host.Config().KnownHosts), 0o600))
	t.Setenv("HOME", home)
	t.Setenv("EXAMPLE_HOST", "example")
	// OpenSSH does not look at $HOME.
	for _, program := range []string{"ssh", "scp"} {
		putOnPath(t, program, `exec /usr/bin/`+program+` -F "$HOME/.ssh/config" "$@"`)
	}
	return host
}

// runExample follows an example's README, and checks that the verdicts are those of its table.
func runExample(t *testing.T, name string) map[string]report.Entry {
	readme := filepath.Join("examples", name, "README.md")
	u := newUser(t)
	u.types(docs.Root(), docs.Blocks(t, readme, "sh")...).exits(0)

	want, got, entries := map[string]string{}, map[string]string{}, map[string]report.Entry{}
	for line := range strings.Lines(docs.Text(t, readme)) {
		if cells := strings.Split(line, "`"); strings.HasPrefix(line, "| `") {
			want[cells[1]] = cells[3]
		}
	}
	for _, entry := range u.report().Experiments {
		got[entry.Fault], entries[entry.Fault] = string(entry.Verdict), entry
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("verdicts (-README +got):\n%s", diff)
	}
	return entries
}

func TestExampleUnderGunicorn(t *testing.T) {
	host := exampleHost(t)
	entries := runExample(t, "httpbin")
	for id, entry := range entries {
		if entry.Has(verdict.WorkersReplaced) != (id == "worker-exit") || entry.Has(verdict.Silent) != (id == "lost-body") {
			t.Errorf("%s has the flags %v", id, entry.Flags)
		}
	}
	host.Run(`diff -r -x __pycache__ /usr/lib/python3/dist-packages/httpbin /srv/httpbin/src/httpbin
		python3 -c 'import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/get")'
		/srv/httpbin/ctl remove`)
}

// ticketsAsBuilt prints "original" if the source is, and the running program was built from it.
const ticketsAsBuilt = `cd /home/ann/tickets && make -s tickets
	if cmp -s tickets.c /srv/tickets/tickets.c && cmp -s tickets "/proc/$(cat /srv/tickets/tickets.pid)/exe"; then echo original; fi`

func TestExampleWithABuild(t *testing.T) {
	host := exampleHost(t)
	original := func() bool { return host.Run(ticketsAsBuilt) == "original\n" }
	if hung := runExample(t, "tickets")["never-closed"]; hung.Failure != "hang" || hung.Activated != nil {
		t.Errorf("never-closed: %+v", hung.Judgement)
	}
	if !original() {
		t.Fatal("the service does not run the original source")
	}

	text := docs.Text(t, "examples/tickets/campaign.yaml")
	variant := func(setting, changed, recovery string) string {
		file := filepath.Join(t.TempDir(), "campaign.yaml")
		check(t, os.WriteFile(file, []byte(strings.Replace(text, setting, changed, 1)+"fault_free: {runs: 1}\nrecovery: "+recovery), 0o600))
		return file
	}
	u := newUser(t)
	u.cimut("run", variant("<= seats", "<= chairs", "{attempts: 1}"), "--only", "oversold").exits(0)
	if e := u.report().Experiments[0]; e.Verdict != verdict.Unknown || !strings.Contains(e.Reason, "chairs") || !original() {
		t.Errorf("a fault that does not build: %s: %s", e.Verdict, e.Reason)
	}

	run := u.cimut("run", variant("timeout: 3s", "timeout: 5m", "{deadline: 5s}"), "--only", "never-closed")
	eventually(t, "the mutant runs", func() bool {
		return host.Run(`cmp -s /home/ann/tickets/tickets "/proc/$(cat /srv/tickets/tickets.pid)/exe" || echo $?`) == "1\n"
	})
	run.kill()
	eventually(t, "the host has restored, rebuilt and restarted the service", original)
	host.Run("/srv/tickets/ctl remove")
}
