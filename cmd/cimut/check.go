package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/cmd/cimut/internal/prepare"
	"cimut/pkg/campaign"
	"cimut/pkg/daemon"
	"cimut/pkg/display"
	"cimut/pkg/remote"
)

func newCheckCommand(*globals) *cobra.Command {
	var sudoers bool
	command := &cobra.Command{
		Use:   "check CAMPAIGN.yaml",
		Short: "Check a campaign against its targets, without changing anything",
		Long: `Check reads the campaign, logs in to every host, and finds the services and each fault's text.
It lists all the problems at once, each with its file and line, and then exits with code 2.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := checkCampaign(cmd, args[0], sudoers)
			if _, isInput := errors.AsType[campaign.Problems](err); isInput {
				return exit.With(exit.Usage, err)
			}
			return err
		},
	}
	command.Flags().BoolVar(&sudoers, "sudoers", false, "print the sudoers lines that let the login user restart the watched services, and reboot if the campaign may")
	return command
}

func checkCampaign(cmd *cobra.Command, path string, sudoers bool) error {
	file, err := campaign.Load(path)
	if err != nil {
		return err
	}
	var pool remote.Pool
	defer pool.Close()
	if sudoers {
		lines, err := prepare.Sudoers(cmd.Context(), &pool, file)
		if err == nil {
			fmt.Fprint(cmd.OutOrStdout(), lines)
		}
		return err
	}
	p, notes, err := prepare.Plan(cmd.Context(), &pool, file, prepare.Options{Version: daemon.Version(), MayBeEmpty: true})
	display.Notes(cmd.ErrOrStderr(), notes...)
	if err == nil {
		fmt.Fprint(cmd.OutOrStdout(), prepare.Summary(p))
	}
	return err
}
