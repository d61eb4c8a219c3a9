package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cimut/benchmark/internal/baseline"
	"cimut/benchmark/internal/lab"
	"cimut/pkg/evidence"
	"cimut/pkg/order"
	"cimut/pkg/report"
	"cimut/pkg/verdict"
)

func (b *bench) paperFaults(ctx context.Context) error {
	faults, err := filepath.Abs("examples/paper/faults.yaml")
	if err != nil {
		return err
	}
	run, err := b.Campaign(ctx, "paper", lab.Settings{"include": faults})
	if err != nil {
		return err
	}
	return b.compareWhole(ctx, "the paper's faults", run, run.Report.Experiments)
}

func (b *bench) runFiles(ctx context.Context) (*lab.Run, error) {
	return b.Campaign(ctx, "files", lab.Settings{"scan": lab.Settings{"paths": b.files}, "seed": b.seed})
}

func (b *bench) wholeFiles(ctx context.Context) error {
	run, err := b.runFiles(ctx)
	if err != nil {
		return err
	}
	b.compareOrders(run)
	return b.compareWhole(ctx, fmt.Sprintf("all faults of %d files, reached or not", len(b.files)), run, run.Report.Experiments)
}

func (b *bench) runGenerated(ctx context.Context) (*lab.Run, error) {
	surveyed, err := b.runGuards(ctx)
	if err != nil {
		return nil, err
	}
	// The spare ones stand in for faults that are reached only sometimes.
	faults := drawReached(surveyed.Plan, surveyed.Findings(), b.faults+b.faults/10, b.seed)
	return b.Campaign(ctx, "generated", lab.Settings{"faults": faults, "limit": b.faults, "seed": b.seed})
}

func (b *bench) generatedFaults(ctx context.Context) error {
	run, err := b.runGenerated(ctx)
	if err != nil {
		return err
	}
	b.compareOrders(run)
	passing := slices.DeleteFunc(run.Entries(evidence.ModeSwitch), func(e report.Entry) bool {
		_, passed := verdict.Passed(e.Record)
		return !passed
	})
	var whole, own []float64
	for _, entry := range passing {
		whole, own = append(whole, entry.Seconds), append(own, ownSeconds(entry.Record))
	}
	if err := b.compareWhole(ctx, "generated faults that the workload reaches", run, run.Entries(evidence.ModeSwitch, evidence.ModeEdit)); err != nil {
		return err
	}
	if err := b.compare(ctx, "switched experiments whose workload passes", mean(whole), run, passing); err != nil {
		return err
	}
	row("cimut's own time in those", fmt.Sprintf("median %.2f s", median(own)), "", "")
	return nil
}

// ownSeconds is the time of an attempt outside its workload, its restarts and the sweep of the cloud.
func ownSeconds(r *evidence.Record) float64 {
	own := r.Finished.Sub(r.Started) - r.Shares[0].Ended.Sub(r.Shares[0].Began) - r.Check.Ended.Sub(r.Check.Began)
	if r.Recovery.Scope.Level != evidence.LevelNone {
		own -= r.Recovery.Ended.Sub(r.Recovery.Began)
	}
	return own.Seconds()
}

// compareWhole charges the entries that have a verdict with all the time of their command.
func (b *bench) compareWhole(ctx context.Context, work string, run *lab.Run, entries []report.Entry) error {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e report.Entry) bool { return e.Verdict == verdict.Unknown })
	return b.compare(ctx, work, run.Took.Seconds()/float64(len(entries)), run, entries)
}

// compare runs the paper's procedure on a sample of the entries' faults.
func (b *bench) compare(ctx context.Context, work string, seconds float64, run *lab.Run, entries []report.Entry) error {
	if len(entries) == 0 {
		return fmt.Errorf("there are no %s", work)
	}
	b.dirty = true
	sample := slices.Clone(entries)
	order.Shuffle(sample, b.seed)
	var times []float64
	for _, entry := range sample[:min(b.sample, len(sample))] {
		outcome, err := baseline.Experiment(ctx, b.Login, run.Plan.Fault(entry.Fault))
		if err != nil {
			return fmt.Errorf("the paper's procedure on %s: %w", entry.Fault, err)
		}
		fmt.Fprintf(os.Stderr, "the paper's procedure on %s (%s): %s, units down: %v, workload error: %v\n",
			entry.Fault, entry.Verdict, outcome.Took.Round(time.Second), outcome.UnitsDown, outcome.Workload)
		times = append(times, outcome.Took.Seconds())
	}
	row(fmt.Sprintf("%s (%d)", work, len(entries)), fmt.Sprintf("%.1f s each", seconds),
		fmt.Sprintf("%.1f s each (%d, from %.0f to %.0f s)", mean(times), len(times), slices.Min(times), slices.Max(times)),
		fmt.Sprintf("%.1f times as fast", mean(times)/seconds))
	return nil
}
