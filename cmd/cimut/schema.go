package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/schema"
	"cimut/pkg/campaign"
)

func newSchemaCommand(*globals) *cobra.Command {
	var faults bool
	command := &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of campaign files, for editors",
		Example: "  cimut schema > campaign.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			describe, title := schema.Of[campaign.Campaign], "cimut campaign"
			if faults {
				describe, title = schema.Of[campaign.FaultFile], "cimut fault file"
			}
			text, err := describe(title)
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", text)
			}
			return err
		},
	}
	command.Flags().BoolVar(&faults, "faults", false, "print the schema of fault files")
	return command
}
