package main

import (
	"context"
	"errors"
	"fmt"

	"cimut/benchmark/internal/lab"
	"cimut/pkg/evidence"
	"cimut/pkg/fault"
	"cimut/pkg/report"
)

// verdicts runs the switched faults again as real edits, and lists each that comes out otherwise.
func (b *bench) verdicts(ctx context.Context) error {
	run, err := b.runGenerated(ctx)
	if err != nil {
		return err
	}
	switched := map[string]report.Entry{}
	var faults []fault.Fault
	for _, entry := range run.Entries(evidence.ModeSwitch) {
		switched[entry.Fault], faults = entry, append(faults, run.Plan.Fault(entry.Fault).Fault)
	}
	if len(faults) == 0 {
		return errors.New("no fault was switched")
	}
	edited, err := b.Campaign(ctx, "edited", lab.Settings{"faults": faults, "restart": "all", "survey": lab.Settings{"run_unreached": true}})
	if err != nil {
		return err
	}
	equal := 0
	for _, entry := range edited.Report.Experiments {
		if other := switched[entry.Fault]; other.Verdict == entry.Verdict {
			equal++
		} else {
			row(entry.Fault, string(other.Verdict), string(entry.Verdict), "differs")
		}
	}
	row(fmt.Sprintf("verdicts of switched faults (%d)", len(faults)), fmt.Sprintf("%d equal", equal), "real edits with `restart: all`",
		fmt.Sprintf("%.0f%% equal", 100*float64(equal)/float64(len(faults))))
	return nil
}

// harmless is a fault that the workload reaches and that changes nothing, so its experiments time the guards alone.
var harmless = fault.Fault{ID: "harmless", Edit: fault.Edit{
	File: "nova/compute/manager.py", Line: 932,
	Original: "self._clean_instance_console_tokens(context, instance)", Mutated: "self._clean_instance_console_tokens(context, instance=instance)",
}}

// guards times passes on the untouched cloud, and then with a guard for every generated fault.
func (b *bench) guards(ctx context.Context) error {
	run, err := b.Campaign(ctx, "guards", lab.Settings{
		"faults": []fault.Fault{harmless}, "scan": lab.Settings{"paths": b.paths}, "order": "listed", "limit": 1, "repeats": 2,
		"fault_free": lab.Settings{"runs": 2}, "workload": lab.PaperWorkload(lab.Settings{"duration": "90s"}),
	})
	if err != nil {
		return err
	}
	var untouched, guarded []float64
	for _, record := range run.Records {
		switch {
		case record.Experiment.Kind == evidence.Baseline:
			untouched = append(untouched, passSeconds(record)...)
		case record.Experiment.Mode == evidence.ModeSwitch:
			guarded = append(guarded, passSeconds(record)...)
		}
	}
	if len(untouched) == 0 || len(guarded) == 0 {
		return errors.New("no pass ran with the guards in, or none without")
	}
	row(fmt.Sprintf("a pass with %d guards in and off", run.Plan.Slots), fmt.Sprintf("median %.2f s (%d)", median(guarded), len(guarded)),
		fmt.Sprintf("median %.2f s untouched (%d)", median(untouched), len(untouched)), fmt.Sprintf("%+.1f%%", 100*(median(guarded)/median(untouched)-1)))
	return nil
}

// passSeconds returns the time of each of one client's creations together with its deletion.
func passSeconds(record *evidence.Record) (passes []float64) {
	for _, share := range record.Shares {
		for steps := share.Steps; len(steps) >= 2; steps = steps[2:] {
			passes = append(passes, steps[0].Seconds+steps[1].Seconds)
		}
	}
	return passes
}
