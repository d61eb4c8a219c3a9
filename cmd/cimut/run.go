package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/cmd/cimut/internal/prepare"
	"cimut/cmd/cimut/internal/runner"
	"cimut/pkg/bus"
	"cimut/pkg/campaign"
	"cimut/pkg/daemon"
	"cimut/pkg/report"
)

type runOptions struct {
	fresh, detach, dryRun, unreached bool
	only, failOn, services           []string
	budget                           time.Duration
	health                           string
	dashboard                        bool
}

func newRunCommand(g *globals) *cobra.Command {
	var o runOptions
	command := &cobra.Command{
		Use:   "run CAMPAIGN.yaml",
		Short: "Run a campaign, or resume it",
		Long: `Runs every experiment of a campaign and prints the results. If the campaign's last run is unfinished,
it restores the hosts and goes on from there. Ctrl-C restores the hosts before it exits.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return g.runCampaign(cmd, args[0], o) },
	}
	flags := command.Flags()
	flags.BoolVar(&o.fresh, "fresh", false, "start from the beginning; the earlier run is kept under its id")
	flags.StringSliceVar(&o.only, "only", nil, "run only the faults with these `ids`")
	flags.DurationVar(&o.budget, "budget", 0, "end with clean hosts within this time")
	flags.BoolVar(&o.detach, "detach", false, "leave the campaign to the services on the outside NATS, and return")
	flags.StringSliceVar(&o.services, "services", runner.AllServices, "the services to run in this process, or none; the rest must be on --nats")
	flags.StringArrayVar(&o.failOn, "fail-on", nil, report.GateHelp)
	flags.BoolVar(&o.unreached, "run-unreached", false, "also run the faults whose code the survey never saw run")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show the diffs, the restarts and the expected duration, and change no host")
	flags.StringVar(&o.health, "health", "", daemon.HealthHelp)
	flags.BoolVar(&o.dashboard, "dashboard", false, dashboardHelp)
	g.workload.Flags(flags)
	return command
}

func (o *runOptions) check(outside bool) error {
	o.services = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(o.services))), func(name string) bool { return name == "none" })
	for _, name := range o.services {
		if !slices.Contains(runner.AllServices, name) {
			return fmt.Errorf("--services: %q is not one of %s, none", name, strings.Join(runner.AllServices, ", "))
		}
	}
	switch {
	case o.only != nil && len(o.only) == 0: // as from an unset variable, which must not run every fault
		return errors.New("--only is empty")
	case o.budget < 0:
		return errors.New("--budget cannot be negative")
	case !outside && (o.detach || len(o.services) < len(runner.AllServices)):
		return errors.New("--detach and --services need --nats, where the other services are")
	case o.detach && o.dashboard:
		return errors.New("--dashboard ends with the command, which --detach does at once; use cimut dashboard")
	case o.detach && len(o.failOn) > 0:
		return errors.New("--fail-on needs the results, which --detach does not wait for; give it to cimut report")
	default:
		return nil
	}
}

func (g *globals) runCampaign(cmd *cobra.Command, path string, o runOptions) error {
	ctx := cmd.Context()
	request := runner.Request{Fresh: o.fresh, Prepare: prepare.Options{Only: o.only, Version: daemon.Version()}}
	if o.budget > 0 {
		request.Until = time.Now().Add(o.budget)
	}
	gate, gateErr := report.ParseGate(o.failOn)
	file, loadErr := campaign.Load(path)
	if err := errors.Join(o.check(g.nats.Outside() != ""), g.collector.Validate(), gateErr, loadErr); err != nil {
		return exit.With(exit.Usage, err)
	}
	file.Survey.RunUnreached = file.Survey.RunUnreached || o.unreached
	request.File = file
	if o.dryRun {
		return g.withRunner(cmd, func(r *runner.Runner) error { return r.DryRun(ctx, cmd.OutOrStdout(), request) })
	}
	return g.withRunner(cmd, func(r *runner.Runner) error {
		stopHealth, err := daemon.ServeHealth(o.health, r.Bus)
		if err != nil {
			return exit.With(exit.Usage, err)
		}
		defer stopHealth()
		stopDashboard, err := offerDashboard(r, o.dashboard)
		if err != nil {
			return err
		}
		defer stopDashboard()
		if r.Services = o.services; !o.detach && slices.Contains(o.services, "collector") {
			if err := r.Collector.Check(ctx); err != nil {
				r.Log.Warn("InfluxDB takes no writes now; the points wait in the stream", "error", err)
			}
		}
		run, err := r.Begin(ctx, request)
		switch {
		case errors.Is(err, runner.ErrFinished) && gate != nil:
			return exit.With(exit.Gate, fmt.Errorf("--fail-on never passes on old results: %w", err))
		case errors.Is(err, runner.ErrFinished):
			fmt.Fprintln(cmd.ErrOrStderr(), err)
			return nil
		case err != nil:
			return err
		case o.detach:
			fmt.Fprintln(cmd.OutOrStdout(), run.ID)
			return nil
		default:
			return followAndReport(cmd, r, run, gate)
		}
	})
}

// followAndReport sees a run to its stop and prints its results.
func followAndReport(cmd *cobra.Command, r *runner.Runner, run bus.Run, gate *report.Gate) error {
	status, err := r.Follow(cmd.Context(), run)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(cmd.Context()), time.Minute)
	defer cancel()
	p, records, err := storedEvidence(ctx, r.Bus, []string{run.ID})
	if err != nil {
		return errors.Join(runner.Outcome(status), err)
	}
	results := report.Build(p, records)
	if err := errors.Join(runner.Outcome(status), report.Write(cmd.OutOrStdout(), "table", results)); err != nil {
		return err
	}
	return exit.With(exit.Gate, gate.Check(results))
}
