package runner

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/display"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/services/injector"
)

// DryRun writes what a run from the beginning would edit and restart, and how long it would take. It changes no host.
func (r *Runner) DryRun(ctx context.Context, out io.Writer, request Request) error {
	p, err := r.makePlan(ctx, request)
	if err != nil {
		return err
	}
	earlier, records, err := r.lastRun(ctx, p.Campaign.Name)
	if err != nil {
		return err
	}
	forecast := injector.Foresee(p, earlier, records)
	w := bufio.NewWriter(out)
	for _, f := range p.Faults {
		fmt.Fprintf(w, "# %s: %s\n%s\n", display.Line(f.ID), describeWay(forecast.Faults[f.ID]), f.Diff)
	}
	if build := p.Campaign.Services.Build; build != "" {
		fmt.Fprintf(w, "# Before each restart: %s\n", display.Line(build))
	}
	fmt.Fprintf(w, "# Experiments: %d switched, %d edited, %d without a fault.\n", forecast.Switched, forecast.Edited, forecast.FaultFree)
	if forecast.Assumed {
		fmt.Fprintln(w, "# The survey may spare faults and restarts, and makes an edit of a fault that runs at start-up.")
	}
	basis := "a rough guess, until a run of this campaign has measured its times"
	if forecast.Measured {
		basis = "by the times of run " + earlier.Run
	}
	fmt.Fprintf(w, "# Expected duration: about %s, %s.\n", roughly(forecast.Duration), basis)
	return w.Flush()
}

// lastRun returns a nil plan for a campaign that has never run.
func (r *Runner) lastRun(ctx context.Context, name string) (*plan.Plan, []*evidence.Record, error) {
	last, err := r.Bus.Find(ctx, name)
	if errors.Is(err, bus.ErrNoRun) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	p, err := r.Bus.Plan(ctx, last.ID)
	if err != nil {
		return nil, nil, err
	}
	records, err := r.Bus.Records(ctx, last.ID)
	return p, records, err
}

func describeWay(way injector.Way) string {
	switch {
	case way.Mode == "":
		return "not run, being beyond the limit"
	case way.Mode == evidence.ModeSurvey:
		return "not run, as the last survey never reached it"
	case way.Mode == evidence.ModeSwitch:
		return "switched, with no restart"
	case way.Restart.Level == evidence.LevelReboot:
		return "edited, with a reboot"
	}
	var names []string
	for _, service := range way.Restart.Services {
		names = append(names, service.Name)
	}
	slices.Sort(names)
	return "edited, with a restart of " + strings.Join(slices.Compact(names), ", ")
}

// roughly drops the digits that an estimate does not have.
func roughly(d time.Duration) string {
	if d < 2*time.Minute {
		return max(d, time.Second).Round(time.Second).String()
	}
	return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
}
