package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/display"
	"cimut/pkg/journal"
)

var outcomeWords = map[journal.Outcome]string{
	journal.Mutated:     "STILL MUTATED",
	journal.Restored:    "undone",
	journal.Lapsed:      "undone by the deadline",
	journal.Revoked:     "undone by cimut restore",
	journal.Reverted:    "found undone",
	journal.Overwritten: "replaced by someone else's version",
	journal.Unknown:     "undone",
}

func newLogCommand(*globals) *cobra.Command {
	var host hostFlags
	var format string
	command := &cobra.Command{
		Use:   "log HOST",
		Short: "List the mutations that a host has had",
		Long:  "Lists, oldest first, when each mutation was made, by whom, where, its old and new text, and when it was undone.",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if format != "text" && format != "json" {
				return exit.With(exit.Usage, fmt.Errorf("--format %s is neither text nor json", format))
			}
			client := host.connect(args[0])
			defer client.Close()
			entries, unread, err := journal.Open(client, host.stateDir).Log(command.Context())
			if err != nil {
				return err
			}
			for _, cause := range unread {
				fmt.Fprintln(command.ErrOrStderr(), "not shown:", cause)
			}
			if format == "json" {
				return json.NewEncoder(command.OutOrStdout()).Encode(append([]journal.Entry{}, entries...))
			}
			if len(entries)+len(unread) == 0 {
				fmt.Fprintf(command.ErrOrStderr(), "%s has had no mutation\n", args[0])
			}
			for _, entry := range entries {
				printLogEntry(command.OutOrStdout(), entry)
			}
			return nil
		},
	}
	host.journalFlags(command)
	command.Flags().StringVar(&format, "format", "text", "text or json")
	return command
}

func printLogEntry(out io.Writer, entry journal.Entry) {
	when := func(at time.Time) string {
		if at.IsZero() {
			return "(time unknown)"
		}
		return at.Local().Format(time.RFC3339)
	}
	end := outcomeWords[entry.Outcome]
	if entry.Outcome != journal.Mutated {
		end += " " + when(entry.Undone)
	}
	fmt.Fprintf(out, "%s  %s  %s:%d  %s\n", when(entry.Time), display.Line(entry.Who), display.Line(entry.File), entry.Line, end)
	for _, side := range [][2]string{{"-", entry.Old}, {"+", entry.New}} {
		for line := range strings.SplitSeq(side[1], "\n") {
			fmt.Fprintf(out, "  %s %s\n", side[0], display.Line(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    ")))
		}
	}
}
