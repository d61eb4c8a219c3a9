package main

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/report"
	"cimut/services/dashboard"
)

func newReportCommand(g *globals) *cobra.Command {
	var out output
	var failOn []string
	command := &cobra.Command{
		Use:   "report [NAME | DIR]",
		Short: "Show what each fault of a campaign did",
		Long: `Judges the evidence of a campaign, a run id or an exported directory, and writes the results.
Without a name it takes the latest campaign, which may still be running.`,
		Example: "  cimut report nova-paper --format junit -o results.xml --fail-on unexpected,persistent",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			gate, err := report.ParseGate(failOn)
			if err != nil {
				return exit.With(exit.Usage, err)
			}
			return g.withResults(cmd.Context(), args, func(r *dashboard.Results) error {
				err := out.write(cmd, func(w io.Writer) error {
					if out.format == "html" {
						return r.WriteHTML(cmd.Context(), w)
					}
					return report.Write(w, out.format, r.Report)
				})
				if err != nil {
					return err
				}
				return exit.With(exit.Gate, gate.Check(r.Report))
			})
		},
	}
	out.flags(command, append(slices.Clone(report.Formats), "html"))
	command.Flags().StringArrayVar(&failOn, "fail-on", nil, report.GateHelp)
	return command
}
