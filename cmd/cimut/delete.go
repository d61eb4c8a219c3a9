package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/cmd/cimut/internal/runner"
	"cimut/pkg/bus"
)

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
