package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/cmd/cimut/internal/manual"
	"cimut/pkg/display"
	"cimut/pkg/journal"
)

func newMutateCommand(*globals) *cobra.Command {
	var (
		host       hostFlags
		expect, to string
		column     int
		duration   time.Duration
	)
	command := &cobra.Command{
		Use:   "mutate HOST FILE:LINE --to TEXT",
		Short: "Change one line on a host, for a limited time",
		Long: `Replaces the text of --expect, or else the whole line. The host keeps the original and puts it
back by itself when the time is up; cimut restore does so sooner. Neither restarts a service.
Your mutations on a host add up, and all end at the deadline of the last one.`,
		Example: `  cimut mutate stack@lab /opt/stack/nova/nova/compute/api.py:84 --expect " as scheduler_utils" --to "" --for 10m`,
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			if err := checkExpect(command, expect); err != nil {
				return err
			}
			if duration <= 0 || duration > journal.MaxDeadline {
				return exit.With(exit.Usage, fmt.Errorf("--for %s is not between 1s and %s", duration, journal.MaxDeadline))
			}
			if column != 0 && expect == "" {
				return exit.With(exit.Usage, errors.New("--column needs --expect"))
			}
			client := host.connect(args[0])
			defer client.Close()
			place, err := manual.Read(command.Context(), client, args[1])
			if err != nil {
				return exit.With(exit.Usage, err)
			}
			change, drift, err := place.Replace(expect, column, to)
			if err != nil {
				return exit.With(exit.Usage, err)
			}
			undo := host.restoreCommand(args[0])
			err = manual.Mutate(command.Context(), journal.Open(client, host.stateDir), change, duration)
			if exit.Of(err) == exit.Dirty {
				return fmt.Errorf("%w\nto undo everything: %s", err, undo)
			} else if err != nil {
				return err
			}
			if drift != "" {
				display.Notes(command.ErrOrStderr(), drift)
			}
			fmt.Fprintf(command.OutOrStdout(), "%s:%d\n- %s\n+ %s\n", change.Path, change.Line, change.Old, change.New)
			fmt.Fprintf(command.ErrOrStderr(), "Restart what loads this file. The host puts it back in %s; to do that sooner: %s\n", duration, undo)
			return nil
		},
	}
	host.journalFlags(command)
	command.Flags().StringVar(&expect, "expect", "", "`text` to replace (default: the whole line)")
	command.Flags().StringVar(&to, "to", "", "`text` to put in its place")
	command.Flags().IntVar(&column, "column", 0, "where --expect starts, in bytes from 1, if it is on the line twice")
	command.Flags().DurationVar(&duration, "for", time.Hour, "how long until the host restores itself")
	_ = command.MarkFlagRequired("to")
	return command
}
