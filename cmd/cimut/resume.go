package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/cmd/cimut/internal/runner"
	"cimut/pkg/bus"
)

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
