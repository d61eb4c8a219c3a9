package bus_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/campaign"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/store"
	"cimut/pkg/testkit/bustest"
)

var key = evidence.Key{Run: "run1", Experiment: "f0-1", Attempt: 1}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

func submit(t *testing.T, b *bus.Bus) bus.Run {
	t.Helper()
	p := &plan.Plan{Run: key.Run, Campaign: campaign.Campaign{Name: "test", Targets: []campaign.Target{{Name: "a.b *"}}}}
	run, err := b.Submit(t.Context(), p, time.Time{})
	check(t, err)
	return run
}

func started() event.Event {
	return event.Event{Kind: event.Started, Experiment: &evidence.Experiment{Key: key}}
}

func injected(t *testing.T, b *bus.Bus) *event.Attempt {
	t.Helper()
	submit(t, b)
	attempt := &event.Attempt{}
	check(t, b.Publish(t.Context(), attempt, started()))
	check(t, b.Publish(t.Context(), attempt, event.Event{Kind: event.Injected}))
	return attempt
}

// background runs a service until the returned function is called, or the test ends.
func background(t *testing.T, service func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := service(ctx); err != nil {
			t.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func awaitAbort(t *testing.T, b *bus.Bus, attempt *event.Attempt) evidence.Trouble {
	t.Helper()
	eventually(t, "the attempt is aborted", func() bool {
		check(t, b.Refresh(t.Context(), key, attempt))
		return attempt.Stage == event.Aborted
	})
	return attempt.Record.Troubles[0]
}

func TestOfManyWhoStartOneAttemptExactlyOneSucceeds(t *testing.T) {
	b := bustest.Start(t)
	submit(t, b)
	var winners atomic.Int32
	var racers sync.WaitGroup
	for range 16 {
		racers.Go(func() {
			if err := b.Publish(t.Context(), &event.Attempt{}, started()); err == nil {
				winners.Add(1)
			} else if !errors.Is(err, bus.ErrStale) {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	if winners.Load() != 1 {
		t.Errorf("%d winners", winners.Load())
	}
}

func TestAnAnswerAfterAnAbortIsDropped(t *testing.T) {
	b := bustest.Start(t)
	attempt := injected(t, b)
	behind := *attempt
	check(t, b.Publish(t.Context(), attempt, attempt.GiveUp(evidence.Interrupted, "paused")))
	if err := b.Publish(t.Context(), &behind, event.Event{Kind: event.Restarted}); !errors.Is(err, bus.ErrStale) {
		t.Errorf("got %v", err)
	}
}

func TestWorkThatWasBegunIsNeverBegunAgain(t *testing.T) {
	b := bustest.Start(t)
	attempt := injected(t, b)
	var begun atomic.Int32
	worker := func(ctx context.Context) error {
		return b.Answer(ctx, event.Injected, func(ctx context.Context, _ bus.Job) ([]event.Event, error) {
			begun.Add(1)
			<-ctx.Done()
			return []event.Event{{Kind: event.Restarted}}, nil
		})
	}
	stop := background(t, worker)
	eventually(t, "the work has begun", func() bool { return begun.Load() == 1 })
	stop()
	background(t, worker)
	if trouble := awaitAbort(t, b, attempt); trouble.Cause != evidence.Interrupted || begun.Load() != 1 {
		t.Errorf("begun %d times, with trouble %+v", begun.Load(), trouble)
	}
}

func TestAHandlersErrorBecomesMaskedTrouble(t *testing.T) {
	b := bustest.Start(t)
	attempt := injected(t, b)
	background(t, func(ctx context.Context) error {
		return b.Answer(ctx, event.Injected, func(context.Context, bus.Job) ([]event.Event, error) {
			return nil, errors.New("no answer from amqp://nova:hunter2@queue/")
		})
	})
	if said := awaitAbort(t, b, attempt).Message; strings.Contains(said, "hunter2") || !strings.Contains(said, "restarter: no answer") {
		t.Errorf("got %q", said)
	}
}

func TestOneProcessLeadsATargetAndAnotherTakesOver(t *testing.T) {
	b := bustest.Start(t)
	run := submit(t, b)
	var leading, terms atomic.Int32
	lead := func(ctx context.Context) error {
		return b.Lead(ctx, "injector", func(ctx context.Context, _ *plan.Plan, _ string) error {
			if leading.Add(1) > 1 {
				t.Error("two leaders")
			}
			terms.Add(1)
			<-ctx.Done()
			leading.Add(-1)
			return nil
		})
	}
	stop := background(t, lead)
	eventually(t, "the first leads", func() bool { return terms.Load() == 1 })
	background(t, lead)
	stop()
	eventually(t, "the second leads", func() bool { return terms.Load() == 2 })
	check(t, b.SetTarget(t.Context(), run.ID, bus.TargetStatus{Target: run.Targets[0], Epoch: run.Epoch, Phase: bus.Finished}))
	eventually(t, "a stopped target has no leader", func() bool { return leading.Load() == 0 })
}

func TestAGuestServesTheStoreWhenItsOwnerLeaves(t *testing.T) {
	dir := t.TempDir()
	owner, err := store.Open(dir)
	check(t, err)
	guest := bustest.Open(t, dir, 0)
	run := submit(t, guest)
	check(t, owner.Close())
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if found, err := guest.Find(ctx, "test"); err != nil || found.ID != run.ID {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestAStoreOfAnotherFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	streams := bustest.Open(t, dir, 0).JetStream()
	stream, err := streams.Stream(t.Context(), bus.EventStream)
	check(t, err)
	config := stream.CachedInfo().Config
	config.Metadata["format"] = "99"
	_, err = streams.UpdateStream(t.Context(), config)
	check(t, err)

	again, err := store.Open(dir)
	check(t, err)
	defer again.Close()
	if _, err := bus.Connect(t.Context(), bus.Options{Extra: again.Options()}); err == nil || !strings.Contains(err.Error(), `format "99"`) {
		t.Errorf("got %v", err)
	}
}

func TestARecordTooLargeForOneMessageStillFinishes(t *testing.T) {
	const shares = 8
	b := bustest.Start(t)
	attempt := injected(t, b)
	steps := slices.Repeat([]evidence.Step{{Result: evidence.APIError, Message: strings.Repeat("x", 800)}}, 200)
	events := []event.Event{{Kind: event.Restarted}}
	for index := range shares {
		events = append(events, event.Event{Kind: event.Offered, Share: &evidence.Share{Index: index, Of: shares}},
			event.Event{Kind: event.Exercised, Share: &evidence.Share{Index: index, Of: shares, Steps: append(steps[:200:200], evidence.Step{Result: evidence.Hang})}})
	}
	for _, kind := range []event.Kind{event.Observed, event.Reverted, event.Recovered, event.Checked, event.Finished} {
		events = append(events, event.Event{Kind: kind})
	}
	for _, e := range events {
		check(t, b.Publish(t.Context(), attempt, e))
	}
	records, err := b.Records(t.Context(), key.Run)
	check(t, err)
	if kept := records[0].Shares[shares-1].Steps; len(kept) < 50 || kept[len(kept)-1].Result != evidence.Hang {
		t.Errorf("%d steps were kept, or the only hang was lost", len(kept))
	}
}

func TestTwoProcessesThatEachGetTheOthersEventDoNotPassThemBackForEver(t *testing.T) {
	b := bustest.Start(t)
	runs := []string{"run1", "run2"}
	var answered atomic.Int32
	for i, run := range runs {
		_, err := b.Submit(t.Context(), &plan.Plan{Run: run}, time.Time{})
		check(t, err)
		background(t, func(ctx context.Context) error {
			return b.For(run).Answer(ctx, event.Injected, func(context.Context, bus.Job) ([]event.Event, error) {
				answered.Add(1)
				return []event.Event{{Kind: event.Restarted}}, nil
			})
		})
		eventually(t, "it listens", func() bool {
			consumer, err := b.JetStream().Consumer(t.Context(), bus.EventStream, "restarter-injected")
			return err == nil && consumer.CachedInfo().NumWaiting == i+1
		})
	}
	// Requests are served in turn, so each event first goes to the wrong process.
	for _, run := range slices.Backward(runs) {
		attempt, experiment := &event.Attempt{}, &evidence.Experiment{Run: run, Experiment: "f0-1", Attempt: 1}
		check(t, b.Publish(t.Context(), attempt, event.Event{Kind: event.Started, Experiment: experiment}))
		check(t, b.Publish(t.Context(), attempt, event.Event{Kind: event.Injected}))
		time.Sleep(40 * time.Millisecond) // out of step, NATS does not hand them out again together
	}
	eventually(t, "both are answered", func() bool { return answered.Load() == 2 })
}
