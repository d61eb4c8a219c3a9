package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/demo"
	"cimut/cmd/cimut/internal/runner"
)

func newDemoCommand(g *globals) *cobra.Command {
	o := runOptions{fresh: true, services: runner.AllServices}
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run a whole campaign against a sample service on this machine",
		Long: `Starts a small Python shop behind a loopback SSH server, injects faults into it, and stops all it started.
It needs python3 and no root, and writes only under the data directory.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := g.dataDir()
			if err != nil {
				return err
			}
			d, err := demo.Start(cmd.Context(), filepath.Join(dir, "demo"))
			if err != nil {
				return err
			}
			if err := errors.Join(g.runCampaign(cmd, d.Campaign, o), d.Stop()); err != nil {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "\nThe campaign file is %s. `cimut report` shows these results again, and `cimut dashboard` shows them in a browser.\n", d.Campaign)
			return nil
		},
	}
	command.Flags().BoolVar(&o.dashboard, "dashboard", false, dashboardHelp)
	return command
}
