package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cimut/benchmark/internal/lab"
	"cimut/pkg/evidence"
	"cimut/pkg/fault"
	"cimut/pkg/report"
)

// verdicts runs switched faults again as real edits, and lists each that comes out otherwise.
func (b *bench) verdicts(ctx context.Context) error {
	switched, groups, err := b.switchedFaults(ctx)
	if err != nil {
		return err
	}
	var spread lab.Settings
	if len(b.labs) > 0 {
		if spread, err = lab.Copies(ctx, b.labs); err != nil {
			return err
		}
	}
	equal := 0
	for i, watched := range slices.Sorted(maps.Keys(groups)) {
		settings := lab.Settings{"faults": groups[watched], "restart": "all", "survey": lab.Settings{"run_unreached": true}}
		maps.Copy(settings, spread)
		if watched != "" {
			settings["services"] = lab.Watch(strings.Fields(watched)...)
		}
		edited, err := b.Campaign(ctx, fmt.Sprint("edited-", i+1), settings)
		if err != nil {
			return err
		}
		for _, entry := range edited.Report.Experiments {
			if other := switched[entry.Fault]; other.Verdict == entry.Verdict {
				equal++
			} else {
				row(entry.Fault, string(other.Verdict), string(entry.Verdict), "differs")
			}
		}
	}
	row(fmt.Sprintf("verdicts of switched faults (%d)", len(switched)), fmt.Sprintf("%d equal", equal), "real edits with `restart: all`",
		fmt.Sprintf("%.0f%% equal", 100*float64(equal)/float64(len(switched))))
	return nil
}

// switchedFaults returns results by fault, and the faults by the services to watch, which are all where none is named.
func (b *bench) switchedFaults(ctx context.Context) (map[string]report.Entry, map[string][]fault.Fault, error) {
	switched, groups := map[string]report.Entry{}, map[string][]fault.Fault{}
	for _, campaign := range []func(context.Context) (*lab.Run, error){b.runGenerated, b.runFiles} {
		run, err := campaign(ctx)
		if err != nil {
			return nil, nil, err
		}
		findings := run.Findings()
		for _, entry := range run.Entries(evidence.ModeSwitch) {
			f := run.Plan.Fault(entry.Fault)
			var watched []string
			if b.narrow > 0 {
				for _, service := range f.Changes.Loaders(findings) {
					watched = append(watched, service.Name)
				}
			}
			if _, taken := switched[f.ID]; taken || len(watched) > b.narrow {
				continue
			}
			group := strings.Join(watched, " ")
			if switched[f.ID], groups[group] = entry, append(groups[group], f.Fault); len(switched) == b.faults {
				return switched, groups, nil
			}
		}
	}
	return nil, nil, fmt.Errorf("only %d switched faults can be compared: lower --faults, or add to --files", len(switched))
}
