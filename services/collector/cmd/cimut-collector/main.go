// Command cimut-collector runs the collector as a process of its own.
package main

import (
	"context"

	"cimut/pkg/daemon"
	"cimut/services/collector"
)

func main() {
	var options collector.Options
	daemon.Main("collector", options.Flags, func(ctx context.Context, env daemon.Env) error {
		return collector.Run(ctx, env, options)
	})
}
