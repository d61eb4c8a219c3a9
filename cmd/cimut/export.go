package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/archive"
	"cimut/pkg/evidence"
	"cimut/pkg/report"
)

func newExportCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "export [NAME] DIR",
		Short: "Write a campaign's whole evidence as plain files",
		Long: `Writes the plan, every attempt and its samples as JSON, and the results as CSV and JSON.
DIR must be new or empty, or hold an earlier export, which is replaced.
report and compare take such a directory in place of a name.`,
		Example: "  cimut export nova-paper results/monday",
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, dir := cmd.Context(), args[len(args)-1]
			b, closeBus, err := g.openBus(ctx)
			if err != nil {
				return err
			}
			defer closeBus()
			p, records, err := storedEvidence(ctx, b, args[:len(args)-1])
			if err != nil {
				return err
			}
			r := report.Build(p, records)
			err = archive.Write(dir, archive.Contents{
				Plan: p, Records: records,
				Detail: func(key evidence.Key) (evidence.Detail, error) { return b.Detail(ctx, key) },
				Views: map[string]func(io.Writer) error{
					"experiments.csv": func(w io.Writer) error { return report.Write(w, "csv", r) },
					"report.json":     func(w io.Writer) error { return report.Write(w, "json", r) },
				},
			})
			if errors.Is(err, archive.ErrOccupied) {
				return exit.With(exit.Usage, err)
			} else if err != nil {
				return err
			}
			cmd.PrintErrf("Exported %s to %s (experiments: %d, attempts of every kind: %d).\n", r.Campaign, dir, len(r.Experiments), len(records))
			return nil
		},
	}
}
