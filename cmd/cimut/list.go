package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/runner"
)

func newListCommand(g *globals) *cobra.Command {
	var out output
	command := &cobra.Command{
		Use: "list", Short: "List the stored campaigns, oldest first", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return g.withRunner(cmd, func(r *runner.Runner) error {
				statuses, err := r.Bus.Statuses(cmd.Context())
				if err != nil {
					return err
				}
				return writeStatus(cmd, out, statuses, func(w io.Writer) {
					fmt.Fprintln(w, "NAME\tRUN\tBEGAN\tSTATE\tDONE")
					for _, s := range statuses {
						fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%d of %d\n", s.Run.Name, s.Run.ID, s.Run.Created.Local().Format(time.DateTime), s.Phase, s.Done, s.Total)
					}
				})
			})
		},
	}
	out.flags(command, statusFormats)
	return command
}
