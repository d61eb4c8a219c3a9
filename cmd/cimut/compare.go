package main

import (
	"io"

	"github.com/spf13/cobra"

	"cimut/pkg/report"
)

func newCompareCommand(g *globals) *cobra.Command {
	var out output
	command := &cobra.Command{
		Use:   "compare BEFORE AFTER",
		Short: "Show which verdicts and recovery times changed between two campaigns",
		Long: `Matches the faults of two runs by id, and lists those that fared differently.
Each run is a campaign's name, a run id or an exported directory.`,
		Example: "  cimut compare results/monday nova-paper",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			before, err := g.judge(cmd.Context(), args[:1])
			if err != nil {
				return err
			}
			after, err := g.judge(cmd.Context(), args[1:])
			if err != nil {
				return err
			}
			return out.write(cmd, func(w io.Writer) error { return report.WriteComparison(w, out.format, report.Compare(before, after)) })
		},
	}
	out.flags(command, report.ComparisonFormats)
	return command
}
