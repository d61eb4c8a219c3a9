package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/cmd/cimut/internal/manual"
)

func newVerifyCommand(*globals) *cobra.Command {
	var host hostFlags
	var expect string
	command := &cobra.Command{
		Use:     "verify HOST FILE:LINE",
		Short:   "Print a line of a host's file, and check its text",
		Long:    "Prints the line. Exits with 1 if the text of --expect is not on it, and with 2 if the line cannot be read.",
		Example: `  cimut verify stack@lab /opt/stack/nova/nova/compute/api.py:84 --expect "as scheduler_utils"`,
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			if err := checkExpect(command, expect); err != nil {
				return err
			}
			client := host.connect(args[0])
			defer client.Close()
			place, err := manual.Read(command.Context(), client, args[1])
			if err != nil {
				return exit.With(exit.Usage, err)
			}
			fmt.Fprintln(command.OutOrStdout(), place.Text)
			if !strings.Contains(place.Text, expect) {
				return fmt.Errorf("%s: %q is not on this line", place, expect)
			}
			return nil
		},
	}
	host.flags(command.Flags())
	command.Flags().StringVar(&expect, "expect", "", "`text` that must be on the line")
	return command
}
