package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/cmd/cimut/internal/runner"
	"cimut/pkg/bus"
)

func newPauseCommand(g *globals) *cobra.Command {
	return newStopCommand(g, bus.Pause, "Stop a campaign for now, and wait until its hosts are restored")
}

func newCancelCommand(g *globals) *cobra.Command {
	return newStopCommand(g, bus.Cancel, "Stop a campaign for good, and wait until its hosts are restored; its results are kept")
}

// validateServices comes before a command that may have to run the services itself.
func (g *globals) validateServices(*cobra.Command, []string) error { return g.collector.Validate() }

func newStopCommand(g *globals, wish bus.Wish, short string) *cobra.Command {
	return &cobra.Command{
		Use: string(wish) + " [NAME]", Short: short, Args: cobra.MaximumNArgs(1), PreRunE: g.validateServices,
		RunE: g.withRun(func(cmd *cobra.Command, r *runner.Runner, status bus.Status) (err error) {
			if status.Phase != bus.Finished {
				if status, err = r.Stop(cmd.Context(), status.Run, wish); err != nil {
					return err
				}
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s is %s at %d of %d\n", status.Run.Name, status.Phase, status.Done, status.Total)
			return runner.Care(status)
		}),
	}
}

func newResumeCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "resume [NAME]",
		Short: "Go on with a campaign that has stopped, with the settings it began with",
		Long: `Goes on with a campaign, also on the targets that were set aside. If its services are running elsewhere
this returns at once; if not, they run here, as in cimut run.`,
		Args: cobra.MaximumNArgs(1), PreRunE: g.validateServices,
		RunE: g.withRun(func(cmd *cobra.Command, r *runner.Runner, status bus.Status) error {
			run := status.Run
			if status.Phase == bus.Finished || run.Wish == bus.Cancel {
				return exit.With(exit.Usage, fmt.Errorf("%s is %s; cimut run --fresh runs it again", run.Name, status.Phase))
			}
			if status.Phase == bus.OutOfTime || time.Now().After(run.Until) {
				run.Until = time.Time{}
			}
			run, err := r.Resume(cmd.Context(), run, run.Until)
			if err != nil {
				return err
			}
			if r.Deserted(cmd.Context(), run) {
				return followAndReport(cmd, r, run, nil)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s goes on at %d of %d\n", run.Name, status.Done, status.Total)
			return nil
		}),
	}
}

func newDeleteCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "delete NAME",
		Short: "Delete the results of a campaign's latest run, or of the run with this id",
		Args:  cobra.ExactArgs(1),
		RunE: g.withRun(func(cmd *cobra.Command, r *runner.Runner, status bus.Status) error {
			run := status.Run
			if !status.Phase.Stopped() {
				return exit.With(exit.Usage, fmt.Errorf("%s has not stopped; cimut cancel %s restores its hosts first", run.Name, run.ID))
			}
			if err := r.Bus.Delete(cmd.Context(), run); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "deleted run %s of %s\n", run.ID, run.Name)
			return nil
		}),
	}
}
