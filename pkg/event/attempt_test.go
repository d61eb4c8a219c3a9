package event_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cimut/pkg/event"
	"cimut/pkg/evidence"
)

// candidates is every event that any process, stale or not, might try to publish for a workload of two shares.
func candidates() []event.Event {
	all := []event.Event{{Kind: event.Started, Experiment: &evidence.Experiment{}}, {Kind: event.Finished, Record: &evidence.Record{}}}
	for _, kind := range []event.Kind{event.Injected, event.Restarted, event.Observed, event.Aborted, event.Reverted, event.Recovered, event.Checked} {
		all = append(all, event.Event{Kind: kind})
	}
	for index := range 2 {
		share := &evidence.Share{Index: index, Of: 2}
		all = append(all, event.Event{Kind: event.Offered, Share: share}, event.Event{Kind: event.Exercised, Share: share})
	}
	return all
}

func TestWhateverIsPublishedAnAttemptTakesOnePathToItsEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var attempt event.Attempt
		var kinds []event.Kind
		for attempt.Stage != event.Finished {
			accepted := slices.DeleteFunc(candidates(), func(e event.Event) bool { return !attempt.Accepts(e) })
			if len(accepted) == 0 || len(kinds) > 12 {
				t.Fatalf("no end after %v", kinds)
			}
			if attempt.Stage != "" && !attempt.Accepts(attempt.GiveUp(evidence.Failed, "")) {
				t.Fatalf("cannot give up after %v", kinds)
			}
			next := rapid.SampledFrom(accepted).Draw(t, "event")
			attempt.Apply(next, attempt.Sequence+1)
			kinds = append(kinds, next.Kind)
			if attempt.Accepts(next) {
				t.Fatalf("%s is accepted twice after %v", next.Kind, kinds)
			}
		}
		if slices.Contains(kinds, event.Observed) == slices.Contains(kinds, event.Aborted) {
			t.Fatalf("an attempt is either observed or aborted: %v", kinds)
		}
		if slices.Contains(kinds, event.Observed) && len(kinds) != 12 {
			t.Fatalf("observed without every share: %v", kinds)
		}
		if end := []event.Kind{event.Reverted, event.Recovered, event.Checked, event.Finished}; !slices.Equal(kinds[len(kinds)-4:], end) {
			t.Fatalf("every attempt is reverted and checked: %v", kinds)
		}
	})
}
