package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/daemon"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "cimut",
		Short: "Inject software faults into a running system, and learn what each one did",
		Long: `cimut edits a system's source over SSH, restarts what must restart, runs a workload,
judges the outcome and puts everything back.

Exit codes: 0 done; 1 failed; 2 bad usage or input, nothing changed;
3 a host is still mutated or unhealthy; 4 --fail-on matched.`,
		Version:       daemon.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	g := &globals{}
	g.flags(root.PersistentFlags())
	root.AddCommand(
		newVerifyCommand(g),
		newMutateCommand(g),
		newRestoreCommand(g),
		newLogCommand(g),
		newReportCommand(g),
		newExportCommand(g),
		newCompareCommand(g),
		newInitCommand(g),
		newCheckCommand(g),
		newSchemaCommand(g),
		newDemoCommand(g),
		newRunCommand(g),
		newStatusCommand(g),
		newListCommand(g),
		newPauseCommand(g),
		newResumeCommand(g),
		newCancelCommand(g),
		newDeleteCommand(g),
		newScanCommand(g),
		newDashboardCommand(g),
	)
	return root
}

// execute runs a command line. An error from before a command began is one of usage.
func execute(ctx context.Context, args []string) error {
	root := newRootCommand()
	root.SetArgs(args)
	began := false
	for _, command := range root.Commands() {
		if run := command.RunE; run != nil {
			command.RunE = func(cmd *cobra.Command, args []string) error {
				began = true
				return run(cmd, args)
			}
		}
	}
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !began {
		return exit.With(exit.Usage, fmt.Errorf("%w\nsee %s --help", err, command.CommandPath()))
	}
	return err
}
