package runner

import (
	"context"
	"fmt"
	"sync"

	"cimut/pkg/daemon"
	"cimut/services/collector"
	"cimut/services/injector"
	"cimut/services/restarter"
	"cimut/services/workload"
)

// AllServices names the services that an experiment needs.
var AllServices = []string{"injector", "restarter", "workload", "collector"}

// embedded is services running in this process. The zero value is none.
type embedded struct {
	cancel  context.CancelFunc
	running sync.WaitGroup
	failed  chan error
}

// embed starts services for one run. They outlive the command's context, since it is they who stop the run cleanly.
func (r *Runner) embed(run string, names []string) *embedded {
	services := map[string]daemon.Service{
		"injector":  injector.Run,
		"restarter": restarter.Run,
		"workload":  func(ctx context.Context, env daemon.Env) error { return workload.Run(ctx, env, r.Workload) },
		"collector": func(ctx context.Context, env daemon.Env) error { return collector.Run(ctx, env, r.Collector) },
	}
	ctx, cancel := context.WithCancel(context.Background())
	e := &embedded{cancel: cancel, failed: make(chan error, len(names))}
	for _, name := range names {
		env := r.Env
		env.Bus, env.Log = r.Bus.For(run), r.Log.With("service", name)
		e.running.Go(func() {
			if err := services[name](ctx, env); err != nil && ctx.Err() == nil {
				e.failed <- fmt.Errorf("the %s failed: %w", name, err)
			}
		})
	}
	return e
}

// stop returns once the services have ended. An injector restores its hosts first, with or without NATS.
func (e *embedded) stop() {
	if e.cancel != nil {
		e.cancel()
		e.running.Wait()
	}
}
