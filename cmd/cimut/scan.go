package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/cmd/cimut/internal/prepare"
	"cimut/cmd/cimut/internal/scan"
	"cimut/pkg/campaign"
	"cimut/pkg/display"
	"cimut/pkg/remote"
)

type scanOptions struct {
	campaign.Scan
	root, campaignFile, patternFile, patch string
	output
}

func newScanCommand(*globals) *cobra.Command {
	var o scanOptions
	command := &cobra.Command{
		Use:   "scan PATH...",
		Short: "Write a fault file for Python sources, here or on a campaign's target",
		Long: `Scan finds the places where a realistic bug fits, and writes them as a fault file.
In a directory, it leaves out tests and database migrations.

Operators:
  ` + strings.Join(scan.OperatorNames(), "\n  "),
		Example: `  cimut scan --root /opt/stack/nova nova/compute --sample 200 --spread -o faults.yaml
  cimut scan --campaign campaign.yaml nova/scheduler --operators missing-call,wrong-return
  cimut scan --reverse fix.patch`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			o.Paths = paths
			if err := o.validate(cmd); err != nil {
				return exit.With(exit.Usage, err)
			}
			result, err := o.scan(cmd)
			if err != nil && cmd.Context().Err() == nil && !errors.Is(err, remote.ErrUnreachable) {
				return exit.With(exit.Usage, err)
			} else if err != nil {
				return err
			}
			return o.write(cmd, func(w io.Writer) error { return result.Write(w, o.format) })
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.root, "root", ".", "the `directory` that the faults' file names start from")
	flags.StringVar(&o.campaignFile, "campaign", "", "scan the sources on this campaign `file`'s first target")
	flags.StringSliceVar(&o.Operators, "operators", nil, "only these operators")
	flags.StringSliceVar(&o.Functions, "function", nil, "only the functions or classes that match these globs")
	flags.IntVar(&o.Sample, "sample", 0, "draw `N` faults at random")
	flags.BoolVar(&o.Spread, "spread", false, "draw the sample evenly from operators and functions")
	flags.Uint64Var(&o.Seed, "seed", 0, "the seed of the sample")
	flags.StringVar(&o.patternFile, "patterns", "", "use the operators defined in this `file`")
	flags.StringVar(&o.patch, "reverse", "", "write the one fault that undoes this `patch`")
	o.flags(command, scan.Formats)
	command.MarkFlagsMutuallyExclusive("root", "campaign")
	for _, name := range []string{"operators", "function", "sample", "spread", "patterns"} {
		command.MarkFlagsMutuallyExclusive("reverse", name)
	}
	return command
}

func (o *scanOptions) validate(cmd *cobra.Command) error {
	switch {
	case len(o.Paths) == 0 && o.patch == "":
		return errors.New("name a file or a directory to scan, or give --reverse")
	case cmd.Flags().Changed("sample") && o.Sample < 1:
		return errors.New("--sample must be 1 or more")
	case o.Spread && o.Sample == 0:
		return errors.New("--spread needs --sample")
	}
	return nil
}

func (o *scanOptions) scan(cmd *cobra.Command) (result *scan.Result, err error) {
	if o.patternFile != "" {
		if o.Patterns, err = campaign.ReadPatterns(o.patternFile); err != nil {
			return nil, err
		}
	}
	scanner, err := scan.New(o.Scan)
	if err != nil {
		return nil, err
	}
	var pool remote.Pool
	defer pool.Close()
	if o.patch != "" {
		return o.reverse(cmd, &pool, scanner)
	}
	sources, err := o.sources(cmd, &pool, scanner, o.Paths)
	if err != nil {
		return nil, err
	}
	if result, err = scanner.Scan(cmd.Context(), sources); err != nil {
		return nil, err
	}
	display.Notes(cmd.ErrOrStderr(), result.Notes...)
	if len(sources) == 0 {
		return nil, fmt.Errorf("there is no file to scan in %s", strings.Join(o.Paths, ", "))
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "%d of %s, from %s\n", len(result.Faults), display.Count(result.Population, "fault"), display.Count(result.Files, "file"))
	if len(result.Faults) > campaign.MaxFaults {
		display.Notes(cmd.ErrOrStderr(), fmt.Sprintf("a campaign takes at most %d faults: trim the file, or use --sample", campaign.MaxFaults))
	}
	return result, nil
}

// reverse looks at the sources only if it was told where they are.
func (o *scanOptions) reverse(cmd *cobra.Command, pool *remote.Pool, scanner *scan.Scanner) (*scan.Result, error) {
	var lookup scan.Lookup
	if o.campaignFile != "" || cmd.Flags().Changed("root") {
		lookup = func(name string) ([]byte, error) {
			sources, err := o.sources(cmd, pool, scanner, []string{name})
			if err != nil {
				return nil, err
			} else if len(sources) != 1 {
				return nil, errors.New("it is not a file that faults may edit")
			}
			return sources[0].Read(cmd.Context())
		}
	}
	result, err := scan.Reverse(o.patch, o.Paths, lookup)
	if err == nil {
		display.Notes(cmd.ErrOrStderr(), result.Notes...)
	}
	return result, err
}

func (o *scanOptions) sources(cmd *cobra.Command, pool *remote.Pool, scanner *scan.Scanner, paths []string) ([]scan.Source, error) {
	if o.campaignFile == "" {
		return scanner.Local(o.root, paths)
	}
	file, err := campaign.Load(o.campaignFile)
	if err != nil {
		return nil, err
	}
	sources, notes, err := prepare.ScanSources(cmd.Context(), pool, file, scanner, paths)
	display.Notes(cmd.ErrOrStderr(), notes...)
	return sources, err
}
