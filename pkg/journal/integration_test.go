//go:build integration

package journal

import (
	"context"
	"strings"
	"testing"
	"time"

	"cimut/pkg/remote"
	"cimut/pkg/testkit/lab"
	"cimut/pkg/testkit/sshd"
)

// standardFixture uses the standard state directory of a real host.
func standardFixture(t *testing.T, config remote.Config) *fixture {
	client := remote.New(config)
	t.Cleanup(func() { client.Close() })
	return &fixture{T: t, Journal: Open(client, "")}
}

func (f *fixture) shell(script string, args ...string) string {
	f.Helper()
	output, err := f.client.Output(context.Background(), remote.Command{Script: script, Args: args, Root: true})
	f.must(err)
	return strings.TrimSpace(string(output))
}

func TestFullDisk(t *testing.T) {
	host := sshd.Start(t, sshd.Options{})
	host.Run(`mkdir /run/small; mount -t tmpfs -o size=512k,mode=755 tmpfs /run/small`)
	f := standardFixture(t, host.Config())
	f.Journal, f.source, f.restarts = Open(f.client, "/run/small/state"), host.Path("/run/small"), host.Dir+"/restarts"
	const path = "/run/small/m.py"
	original, mutant := strings.Repeat("o", 40_000), strings.Repeat("m", 1000)
	file := f.write("m.py", original)
	fill := func(spare string) {
		host.Run(`cd /run/small; cat /dev/zero >>filler || :; truncate -s "-$1" filler`, spare)
	}

	hold := f.acquire("a")
	for _, spare := range []string{"0", "4K", "8K", "32K"} {
		fill(spare)
		if hold.Apply(t.Context(), []Change{change(path, original, mutant)}) == nil {
			t.Fatalf("applied with %s free, too little for a backup", spare)
		}
		f.has(file, original)
	}
	fill("100K")
	f.must(hold.Apply(t.Context(), []Change{change(path, original, mutant)}))
	fill("0")
	f.must(hold.Renew(t.Context()))
	f.must(hold.Release(t.Context()))
	f.has(file, original)
	f.has(f.restarts, "a\n")
	if left := host.Run(`ls -A /run/small`); left != "filler\nm.py\nstate\n" {
		t.Errorf("left behind: %s", left)
	}
}

func TestDeadlineRetriesAReadOnlyDisk(t *testing.T) {
	host := sshd.Start(t, sshd.Options{})
	host.Run(`mkdir /run/src; mount -t tmpfs tmpfs /run/src; printf old >/run/src/m.py`)
	f := standardFixture(t, host.Config())
	f.restarts = host.Dir + "/restarts"
	hold := f.acquire("a")
	f.must(hold.Apply(t.Context(), []Change{change("/run/src/m.py", "old", "new")}))
	host.Run(`mount -o remount,ro /run/src`)
	if err := hold.Release(t.Context()); err == nil || !strings.Contains(err.Error(), "m.py is still mutated") {
		t.Fatal(err)
	}
	host.Run(`mount -o remount,rw /run/src`)
	f.eventually("a second restart", func() bool { return content(f.restarts) == "a\na\n" })
	f.has(host.Path("/run/src/m.py"), "old")
}

func TestLabSystemdKeepsTheDeadline(t *testing.T) {
	f := standardFixture(t, lab.Login(t))
	dir := f.shell(`dir=$(mktemp -d -p /var/tmp) && printf old >"$dir/m.py" && echo "$dir"`)
	defer f.shell(`rm -r "$1"`, dir)
	f.restarts = dir + "/restarts"
	if report, err := f.Check(t.Context(), nil); err != nil || report.AfterReboot != "systemd" {
		t.Fatal(report, err)
	}
	const unitState = `systemctl show -p ActiveState -p UnitFileState --value cimut-deadline | xargs`
	for _, lapse := range []bool{false, true} {
		hold := f.acquire("a")
		defer hold.Release(context.Background()) //nolint:errcheck // only for a test that failed
		f.must(hold.Apply(t.Context(), []Change{change(dir+"/m.py", "old", "new")}))
		f.shell(`systemctl restart cimut-deadline`) // as a boot starts it
		if state := f.shell(unitState); state != "active enabled" {
			t.Fatalf("the unit is %s", state)
		}
		f.must(hold.Intact(t.Context()))
		if lapse {
			terms := f.terms("a")
			terms.Deadline = time.Second
			_, err := f.Acquire(t.Context(), terms)
			f.must(err)
		} else {
			f.must(hold.Release(t.Context()))
		}
		f.eventually("the unit goes", func() bool { return f.shell(unitState) == "inactive" })
		if got := f.shell(`cd "$1"; cat m.py restarts; rm restarts; find /etc/systemd -name 'cimut*'`, dir); got != "olda" {
			t.Fatalf("afterwards: %q", got)
		}
	}
}

func TestCronKeepsTheDeadline(t *testing.T) {
	host := sshd.Start(t, sshd.Options{User: "deadline"})
	// A real cron would run this machine's jobs too; the test runs the entry itself.
	host.Run(`cp /bin/sleep "$1/cron"; "$1/cron" 600 >/dev/null 2>&1 &
		mkdir -p /var/spool/cron; install -d -m 1730 -g crontab /var/spool/cron/crontabs`, host.Dir)
	f := standardFixture(t, host.Config())
	f.restarts = host.Dir + "/restarts"
	const own, file = "0 3 * * * true", "/m.py"
	f.shell(`echo "$1" | crontab -; printf old >"$2"`, own, host.Dir+file)
	if report, err := f.Check(t.Context(), nil); err != nil || report.AfterReboot != "cron" {
		t.Fatal(report, err)
	}
	f.must(f.acquire("a").Apply(t.Context(), []Change{change(host.Dir+file, "old", "new")}))
	dir, err := f.Dir(t.Context())
	f.must(err)
	f.state = host.Path(dir)
	f.killWatchdog()
	f.expire()
	f.eventually("cron's entry restores", func() bool {
		f.shell(`crontab -l | sed -n 's/^@reboot //p' | sh`)
		return content(f.restarts) == "a\n"
	})
	f.has(host.Dir+file, "old")
	f.eventually("only the user's entry is left", func() bool { return f.shell(`crontab -l`) == own })
}

func TestAJournalInMemoryIsOnlyForFilesInMemory(t *testing.T) {
	host := sshd.Start(t, sshd.Options{Setup: `touch /run/m.py /var/lib/m.py`})
	f := standardFixture(t, host.Config())
	for file, want := range map[string]bool{"/run/m.py": false, "/var/lib/m.py": true} {
		report, err := Open(f.client, "/run/state").Check(t.Context(), []string{file})
		if err != nil || strings.Contains(strings.Join(report.Problems, ""), "is in memory") != want {
			t.Errorf("%s: %+v, %v", file, report, err)
		}
	}
}
