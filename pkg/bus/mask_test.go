package bus_test

import (
	"testing"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/campaign"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/testkit/bustest"
)

func TestLogGapsAndStatusesAreMasked(t *testing.T) {
	const said, want = "password=hunter2 card-1234", "password=*** ***"
	b, ctx := bustest.Start(t), t.Context()
	run, err := b.Submit(ctx, &plan.Plan{Run: key.Run, Campaign: campaign.Campaign{Mask: []string{`card-\d+`}, Targets: []campaign.Target{{Name: "one"}}}}, time.Time{})
	check(t, err)
	var attempt, stored event.Attempt
	for _, e := range []event.Event{
		started(), {Kind: event.Injected}, {Kind: event.Restarted},
		{Kind: event.Offered, Share: &evidence.Share{Of: 1}}, {Kind: event.Exercised, Share: &evidence.Share{Of: 1}},
		{Kind: event.Observed, Observation: &evidence.Observation{LogGaps: []string{said}}},
	} {
		check(t, b.Publish(ctx, &attempt, e))
	}
	check(t, b.Refresh(ctx, key, &stored))
	check(t, b.SetTarget(ctx, run.ID, bus.TargetStatus{Target: "one", Epoch: run.Epoch, Message: said}))
	status, err := b.Status(ctx, run)
	check(t, err)
	if gap, message := stored.Record.Observation.LogGaps[0], status.Targets[0].Message; gap != want || message != want {
		t.Errorf("stored the gap %q and the message %q, want %q", gap, message, want)
	}
}
