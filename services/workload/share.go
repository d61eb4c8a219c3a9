package workload

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/pause"
	"cimut/pkg/plan"
	"cimut/services/workload/internal/step"
)

// failurePause keeps a client from spinning on a service that refuses at once.
const failurePause = 50 * time.Millisecond

// haste still leaves a real edit's step the time that its slowest fault-free run after a restart took.
const haste = 3

// load is one share being run.
type load struct {
	script   *script
	settings campaign.Workload
	seats    *semaphore.Weighted
	began    time.Time
	tally    step.Tally
}

// hurried shortens the derived deadlines when a service has already failed, since no step can change that verdict.
func hurried(record *evidence.Record) evidence.Experiment {
	experiment := record.Experiment
	failed := func(service evidence.Readiness) bool { return service.Status.Stopped() || service.Relapsed }
	if record.Restart != nil && slices.ContainsFunc(record.Restart.Services, failed) {
		experiment.StepSeconds = map[string]float64{}
		for name, seconds := range record.Experiment.StepSeconds {
			experiment.StepSeconds[name] = seconds / haste
		}
	}
	return experiment
}

func (w *worker) runShare(ctx context.Context, p *plan.Plan, record *evidence.Record, share evidence.Share) (evidence.Share, error) {
	script, err := w.prepare(p, hurried(record))
	if err != nil {
		return share, err
	}
	defer script.close(ctx)
	l := &load{script: script, settings: p.Campaign.Workload, seats: w.seats, began: time.Now()}
	clients, running := errgroup.WithContext(ctx)
	for i := range share.Clients {
		clients.Go(func() error { return l.runClient(running, share.Index+i*share.Of) })
	}
	err = clients.Wait()
	share.Worker, share.Began, share.Ended = w.name, l.began, time.Now()
	share.Steps, share.Totals = l.tally.Result()
	return share, err
}

// runClient makes one client's passes. No pass but its first begins after the duration, and none is cut short.
func (l *load) runClient(ctx context.Context, client int) error {
	duration := time.Duration(l.settings.Duration)
	for pass := 0; ; pass++ {
		if l.settings.Rate > 0 {
			// Clients take the beats in turn, so shares keep the rate together without talking to each other.
			due := float64(client+pass*max(1, l.settings.Clients)) / l.settings.Rate
			if due >= duration.Seconds() {
				return nil
			}
			pause.For(ctx, evidence.Duration(due)-time.Since(l.began))
		}
		if err := l.seats.Acquire(ctx, 1); err != nil {
			return err
		}
		if pass > 0 && time.Since(l.began) >= duration {
			l.seats.Release(1)
			return nil
		}
		records, err := l.script.pass(ctx, client+1, pass+1, l.script.deadline)
		l.seats.Release(1)
		l.tally.Add(records)
		if err != nil || time.Since(l.began) >= duration {
			return err
		}
		if l.settings.Rate == 0 && slices.ContainsFunc(records, step.Failed) {
			pause.For(ctx, failurePause)
		}
	}
}
