package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/archive"
	"cimut/pkg/bus"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/report"
	"cimut/services/dashboard"
)

// judge builds the report of the run or export that an optional argument means.
func (g *globals) judge(ctx context.Context, args []string) (r *report.Report, err error) {
	err = g.withResults(ctx, args, func(results *dashboard.Results) error {
		r = results.Report
		return nil
	})
	return r, err
}

// withResults judges like judge, and keeps the bus open while the results are used.
// A path is an export. A bare name is a campaign if there is one, so that an old export never hides it.
func (g *globals) withResults(ctx context.Context, args []string, use func(*dashboard.Results) error) error {
	if len(args) > 0 && strings.ContainsRune(args[0], os.PathSeparator) {
		return withExport(args[0], use)
	}
	b, closeBus, err := g.openBus(ctx)
	if err != nil {
		return err
	}
	defer closeBus()
	p, records, err := storedEvidence(ctx, b, args)
	if errors.Is(err, bus.ErrNoRun) && len(args) > 0 && archive.Holds(args[0]) {
		return withExport(args[0], use)
	} else if err != nil {
		return err
	}
	return use(dashboard.OnBus(b, p, records))
}

func withExport(dir string, use func(*dashboard.Results) error) error {
	results, err := dashboard.InExport(dir)
	if err != nil {
		return exit.With(exit.Usage, err)
	}
	return use(results)
}

func storedEvidence(ctx context.Context, b *bus.Bus, args []string) (*plan.Plan, []*evidence.Record, error) {
	run, err := findRun(ctx, b, args)
	if err != nil {
		return nil, nil, err
	}
	p, err := b.Plan(ctx, run.ID)
	if err != nil {
		return nil, nil, err
	}
	records, err := b.Records(ctx, run.ID)
	return p, records, err
}
