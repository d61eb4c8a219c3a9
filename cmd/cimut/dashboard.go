package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/cmd/cimut/internal/runner"
	"cimut/services/dashboard"
)

const dashboardHelp = "serve the live dashboard on loopback while the campaign runs"

func newDashboardCommand(g *globals) *cobra.Command {
	var options dashboard.Options
	command := &cobra.Command{
		Use:   "dashboard",
		Short: "Show campaigns in a browser, live",
		Long: `Serves a read-only view of every stored campaign, running or not, until Ctrl-C. It prints the address to open.
It has no login, so it listens on loopback unless --listen names another address.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return g.withRunner(cmd, func(r *runner.Runner) error {
				server, err := dashboard.Start(r.Env, options)
				if err != nil {
					return exit.With(exit.Usage, err)
				}
				defer server.Stop()
				fmt.Fprintln(cmd.OutOrStdout(), server.URL)
				<-cmd.Context().Done()
				return nil
			})
		},
	}
	options.Flags(command.Flags())
	return command
}

// offerDashboard serves the dashboard beside a campaign, if that is wanted, until stop is called.
func offerDashboard(r *runner.Runner, wanted bool) (stop func(), err error) {
	if !wanted {
		return func() {}, nil
	}
	server, err := dashboard.Start(r.Env, dashboard.Options{})
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(r.Progress, "The dashboard is at", server.URL)
	return server.Stop, nil
}
