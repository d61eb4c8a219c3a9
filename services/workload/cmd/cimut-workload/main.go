// Command cimut-workload uses the system under test and checks what it does. Any number of copies share the load.
package main

import (
	"context"

	"cimut/pkg/daemon"
	"cimut/services/workload"
)

func main() {
	var options workload.Options
	daemon.Main("workload", options.Flags, func(ctx context.Context, env daemon.Env) error {
		return workload.Run(ctx, env, options)
	})
}
