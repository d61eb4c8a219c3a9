package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/journal"
	"cimut/pkg/remote"
)

func newRestoreCommand(*globals) *cobra.Command {
	var host hostFlags
	var keepChanged bool
	command := &cobra.Command{
		Use:   "restore HOST",
		Short: "Undo every mutation on a host",
		Long: `Ends any hold on the host, a running campaign's too, puts every file back, and restarts a
campaign's services if they may hold mutated code. It needs only SSH. With --sudo it covers
the journals of root and of every user. Exits with 3 if something may still be mutated.`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			client := host.connect(args[0])
			defer client.Close()
			done, err := journal.Open(client, host.stateDir).Revoke(command.Context(), keepChanged)
			printRevocation(command.OutOrStdout(), done)
			switch {
			case errors.Is(err, context.Canceled):
				return exit.With(exit.Dirty, fmt.Errorf("interrupted; to be sure of the host, run again: %s", host.restoreCommand(args[0])))
			case errors.Is(err, journal.ErrCutOff):
				return exit.With(exit.Dirty, fmt.Errorf("%w\nrun again: %s", err, host.restoreCommand(args[0])))
			case errors.Is(err, remote.ErrUnreachable):
				return err
			case err != nil:
				return exit.With(exit.Dirty, fmt.Errorf("%s: %w", args[0], err))
			case len(done.Restored)+len(done.Kept) == 0:
				fmt.Fprintf(command.OutOrStdout(), "nothing is mutated on %s\n", args[0])
			case !done.Restarted:
				fmt.Fprintln(command.ErrOrStderr(), "A process that loaded the mutated code keeps it until you restart it.")
			}
			return nil
		},
	}
	host.journalFlags(command)
	command.Flags().BoolVar(&keepChanged, "keep-changed", false, "accept a file that someone else has changed, and drop its backup")
	return command
}

func printRevocation(out io.Writer, done journal.Revocation) {
	for _, holder := range done.Holders {
		fmt.Fprintln(out, "ended the hold of", holder)
	}
	for _, file := range done.Restored {
		fmt.Fprintln(out, "restored", file)
	}
	for _, file := range done.Kept {
		fmt.Fprintln(out, "kept", file)
	}
	if done.Restarted {
		fmt.Fprintln(out, "restarted the services")
	}
}
