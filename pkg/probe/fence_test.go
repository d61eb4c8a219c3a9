package probe

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"cimut/pkg/journal"
)

func TestAFencedHolderChangesNoSwitch(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	acquire := func() *Board {
		hold, err := journal.Open(b.host.Remote, b.host.StateDir).Acquire(ctx, journal.Terms{Owner: "run", Deadline: time.Minute})
		check(t, err)
		t.Cleanup(func() { _ = hold.Release(context.Background()) })
		return b.Under(hold)
	}
	stale, board := acquire(), acquire()
	check(t, board.Install(ctx))
	check(t, board.Arm(ctx, 1))
	for _, err := range []error{stale.Install(ctx), stale.Arm(ctx, 0), stale.Off(ctx), stale.Remove(ctx)} {
		if !errors.Is(err, journal.ErrFenced) {
			t.Errorf("got %v", err)
		}
	}
	switches, err := os.ReadFile(b.host.StateDir + "/board/switch")
	check(t, err)
	if string(switches[:2]) != "\x00\x01" {
		t.Errorf("the switches are %v", switches[:2])
	}
}
