package main

import (
	"context"
	"errors"
	"fmt"

	"cimut/benchmark/internal/lab"
	"cimut/pkg/evidence"
	"cimut/pkg/fault"
)

// harmless is a fault that the workload reaches and that changes nothing, so its experiments time the guards alone.
var harmless = fault.Fault{ID: "harmless", Edit: fault.Edit{
	File: "nova/compute/manager.py", Line: 932,
	Original: "self._clean_instance_console_tokens(context, instance)", Mutated: "self._clean_instance_console_tokens(context, instance=instance)",
}}

// runGuards puts in a guard for every generated fault, so its survey also tells which of them the workload reaches.
func (b *bench) runGuards(ctx context.Context) (*lab.Run, error) {
	return b.Campaign(ctx, "guards", lab.Settings{
		"faults": []fault.Fault{harmless}, "scan": lab.Settings{"paths": b.paths}, "order": "listed", "limit": 1, "repeats": 2,
		"fault_free": lab.Settings{"runs": 2}, "workload": lab.PaperWorkload(lab.Settings{"duration": "40s"}),
	})
}

// guards times passes on the untouched cloud, and then with the guards in.
func (b *bench) guards(ctx context.Context) error {
	run, err := b.runGuards(ctx)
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
