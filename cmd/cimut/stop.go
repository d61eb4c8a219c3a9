package main

import (
	"fmt"

	"github.com/spf13/cobra"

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
