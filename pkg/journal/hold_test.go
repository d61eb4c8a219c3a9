package journal

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func TestOneHolderAtATime(t *testing.T) {
	f := newFixture(t)
	var winners atomic.Int32
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() {
			_, err := f.Acquire(t.Context(), f.terms(strconv.Itoa(i)))
			if held, ok := errors.AsType[*HeldError](err); err == nil {
				winners.Add(1)
			} else if !ok || !strings.HasPrefix(held.Holder, "holder ") || held.Left < 50*time.Minute {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if winners.Load() != 1 {
		t.Fatalf("%d holders", winners.Load())
	}
}

func (f *fixture) refusesEverything(hold *Hold, file string, want error) {
	f.Helper()
	before := content(file)
	f.is(hold.Renew(f.Context()), want)
	f.is(hold.Apply(f.Context(), []Change{change(file, before, "stale")}), want)
	f.is(hold.Intact(f.Context()), want)
	f.is(hold.Restore(f.Context()), want)
	f.is(hold.Settle(f.Context()), want)
	f.has(file, before)
}

func TestSameOwnerTakesOverAndFences(t *testing.T) {
	f := newFixture(t)
	stale, file := f.mutated()
	hold := f.acquire("a")
	if stale.Inherited() || !hold.Inherited() {
		t.Error("only the second hold inherits")
	}
	f.refusesEverything(stale, file, ErrFenced)
	f.is(stale.Release(t.Context()), ErrFenced)
	f.has(file, "new")
	f.must(hold.Restore(t.Context()))
	f.has(file, "old")
	f.must(hold.Release(t.Context()))
	f.has(f.restarts, "a\n")
	f.clean()
}

func TestRevokeEndsTheHold(t *testing.T) {
	f := newFixture(t)
	stale, file := f.mutated()
	done, err := f.Revoke(t.Context(), false)
	if err != nil || fmt.Sprint(done) != fmt.Sprint(Revocation{Holders: []string{"holder a"}, Restored: []string{file}, Restarted: true}) {
		t.Fatal(done, err)
	}
	f.has(file, "old")
	f.refusesEverything(stale, file, ErrRevoked)
	f.must(stale.Release(t.Context()))
	f.clean()
	fresh := f.acquire("a")
	f.must(stale.Release(t.Context()))
	f.must(fresh.Renew(t.Context()))
}

func TestDeadlineRestoresWithNoConnection(t *testing.T) {
	f := newFixture(t)
	_, file := f.mutated()
	board := f.state + "/board"
	f.must(os.Mkdir(board, 0o755))
	f.must(os.WriteFile(board+"/switch", []byte{0, 1, 0}, 0o644))
	f.must(os.Link(board+"/switch", f.source+"/mapped"))
	terms := f.terms("a")
	terms.Deadline = time.Second
	hold, err := f.Acquire(t.Context(), terms)
	f.must(err)
	f.server.Cut()
	f.clean()
	f.has(file, "old")
	f.has(f.restarts, "a\n")
	f.has(f.source+"/mapped", "\x00\x00\x00")
	f.refusesEverything(hold, file, ErrLapsed)
}

func (f *fixture) killWatchdog() {
	f.eventually("the watchdog starts", func() bool { return len(f.watchdogs()) > 0 })
	// Its helpers hold the lock at times, but never for long.
	f.eventually("the watchdog dies", func() bool {
		for _, process := range f.watchdogs() {
			pid, _ := strconv.Atoi(filepath.Base(process))
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		return exec.Command("flock", "-n", f.state+"/private/watching", "true").Run() == nil
	})
}

func TestRenewMovesTheDeadlineAndRevivesTheWatchdog(t *testing.T) {
	f := newFixture(t)
	hold, file := f.mutated()
	f.killWatchdog()
	f.expire()
	f.must(hold.Renew(t.Context()))
	if report, err := f.Check(t.Context(), nil); err != nil || report.Holder != "holder a" {
		t.Fatal(report, err)
	}
	f.has(file, "new")
	f.expire()
	f.clean()
	f.has(file, "old")
}

func TestLapsedHoldIsFreeAndItsRestartStaysOwed(t *testing.T) {
	f := newFixture(t)
	stale, file := f.mutated()
	f.killWatchdog()
	f.expire()
	hold := f.acquire("b")
	f.is(stale.Renew(t.Context()), ErrLapsed)
	f.must(hold.Release(t.Context()))
	f.has(file, "old")
	if restarts := content(f.restarts); !hold.Inherited() || restarts != "a\nb\n" && restarts != "b\na\n" {
		t.Fatalf("inherited %v, restarts %q", hold.Inherited(), restarts)
	}
}

func TestRebootGivesTheHolderTimeOnce(t *testing.T) {
	f := newFixture(t)
	hold, file := f.mutated()
	f.setLease("earlier-boot 99999999999 0 3600 180")
	f.eventually("the watchdog adopts the lease", func() bool { return !strings.Contains(content(f.state+"/lease"), "earlier") })
	f.must(hold.Intact(t.Context()))
	grace := strings.Fields(content(f.state + "/lease"))[4]
	f.setLease("earlier-boot 99999999999 0 3600 " + grace)
	f.clean()
	f.has(file, "old")
}

func TestFailedRestartStaysOwed(t *testing.T) {
	f := newFixture(t)
	_, file := f.mutated()
	terms := f.terms("a")
	terms.RestartScript = "cat '" + f.restarts + "'"
	hold, err := f.Acquire(t.Context(), terms)
	f.must(err)
	f.must(hold.Settle(t.Context())) // too early to count: the file is still mutated
	if err := hold.Release(t.Context()); err == nil || !strings.Contains(err.Error(), "No such file") {
		t.Fatal(err)
	}
	f.has(file, "old")
	f.must(os.WriteFile(f.restarts, nil, 0o644))
	f.must(exec.Command("sh", f.state+"/host.sh", f.state, "restore").Run())
	f.clean()
}

func TestLostConnectionNeverTearsAFile(t *testing.T) {
	f := newFixture(t)
	original, mutant := strings.Repeat("o", 200_000), strings.Repeat("m", 300_000)
	hold, file := f.acquire("a"), f.write("m.py", original)
	random := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		cut := time.AfterFunc(time.Duration(random.IntN(80))*time.Millisecond, f.server.Cut)
		_ = hold.Apply(t.Context(), []Change{change(file, original, mutant)})
		cut.Stop()
		if now := content(file); now != original && now != mutant {
			t.Fatalf("the file is torn: %d bytes", len(now))
		}
		f.eventually("a restore", func() bool { return hold.Restore(t.Context()) == nil })
		if content(file) != original {
			t.Fatal("not restored")
		}
	}
	f.must(hold.Release(t.Context()))
	f.clean()
}
