package main

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/runner"
	"cimut/pkg/bus"
	"cimut/pkg/display"
)

var statusFormats = []string{"table", "json"}

func newStatusCommand(g *globals) *cobra.Command {
	var out output
	command := &cobra.Command{
		Use: "status [NAME]", Short: "Show where a campaign stands; the latest by default", Args: cobra.MaximumNArgs(1),
		RunE: g.withRun(func(cmd *cobra.Command, r *runner.Runner, status bus.Status) error {
			return writeStatus(cmd, out, status, func(w io.Writer) {
				fmt.Fprintf(w, "%s (run %s): %s, %s\n", status.Run.Name, status.Run.ID, status.Phase, runner.Count(status.Progress))
				for _, target := range status.Targets {
					fmt.Fprintf(w, "  %s\t%s\t%s\n", target.Target, target.Phase, display.Line(target.Message))
				}
				if !status.Phase.Stopped() && r.Bus.Deserted(cmd.Context(), status.Run) {
					fmt.Fprintf(w, "Its services are not all running; cimut resume %s runs them here.\n", status.Run.Name)
				}
			})
		}),
	}
	out.flags(command, statusFormats)
	return command
}

func writeStatus(cmd *cobra.Command, out output, value any, table func(io.Writer)) error {
	return out.write(cmd, func(w io.Writer) error {
		if out.format == "json" {
			return json.NewEncoder(w).Encode(value)
		}
		columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		table(columns)
		return columns.Flush()
	})
}
