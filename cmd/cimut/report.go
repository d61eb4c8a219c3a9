package main

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/archive"
	"cimut/pkg/bus"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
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

// judge builds the report of the run or export that an optional argument means.
func (g *globals) judge(ctx context.Context, args []string) (r *report.Report, err error) {
	err = g.withResults(ctx, args, func(results *dashboard.Results) error {
		r = results.Report
		return nil
	})
	return r, err
}

// withResults judges like judge, and keeps the bus open while the results are used.
// A path is an export. A bare name is a campaign if there is one, so that an old export never hides it.
func (g *globals) withResults(ctx context.Context, args []string, use func(*dashboard.Results) error) error {
	if len(args) > 0 && strings.ContainsRune(args[0], os.PathSeparator) {
		return withExport(args[0], use)
	}
	b, closeBus, err := g.openBus(ctx)
	if err != nil {
		return err
	}
	defer closeBus()
	p, records, err := storedEvidence(ctx, b, args)
	if errors.Is(err, bus.ErrNoRun) && len(args) > 0 && archive.Holds(args[0]) {
		return withExport(args[0], use)
	} else if err != nil {
		return err
	}
	return use(dashboard.OnBus(b, p, records))
}

func withExport(dir string, use func(*dashboard.Results) error) error {
	results, err := dashboard.InExport(dir)
	if err != nil {
		return exit.With(exit.Usage, err)
	}
	return use(results)
}

func storedEvidence(ctx context.Context, b *bus.Bus, args []string) (*plan.Plan, []*evidence.Record, error) {
	run, err := findRun(ctx, b, args)
	if err != nil {
		return nil, nil, err
	}
	p, err := b.Plan(ctx, run.ID)
	if err != nil {
		return nil, nil, err
	}
	records, err := b.Records(ctx, run.ID)
	return p, records, err
}
