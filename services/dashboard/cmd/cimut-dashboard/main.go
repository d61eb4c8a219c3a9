// Command cimut-dashboard runs the dashboard as a process of its own.
package main

import (
	"context"

	"cimut/pkg/daemon"
	"cimut/services/dashboard"
)

func main() {
	var options dashboard.Options
	daemon.Main("dashboard", options.Flags, func(ctx context.Context, env daemon.Env) error {
		return dashboard.Run(ctx, env, options)
	})
}
