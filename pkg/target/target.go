// Package target connects a plan's targets to their hosts.
package target

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"cimut/pkg/campaign"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
)

// Host is one node of a target, with what the plan knows about it.
type Host struct {
	campaign.Host
	Remote   *remote.Client
	Services []plan.Service
}

// Hosts returns the hosts of a target. It makes no connection.
func Hosts(pool *remote.Pool, p *plan.Plan, target string) []*Host {
	var hosts []*Host
	for _, settings := range p.Target(target).Hosts {
		host := &Host{Host: settings, Remote: pool.Get(settings.Config)}
		for _, service := range p.Services[target] {
			if service.Host == settings.Name {
				host.Services = append(host.Services, service)
			}
		}
		hosts = append(hosts, host)
	}
	return hosts
}

// Each does the same on all hosts at once, and returns the results in their order.
// One host's failure does not stop the others; the error names every host that failed.
func Each[T any](ctx context.Context, hosts []*Host, do func(context.Context, *Host) (T, error)) ([]T, error) {
	results := make([]T, len(hosts))
	failures := make([]error, len(hosts))
	var group sync.WaitGroup
	for i, host := range hosts {
		group.Go(func() {
			var err error
			if results[i], err = do(ctx, host); err != nil {
				failures[i] = fmt.Errorf("%s: %w", host.Name, err)
			}
		})
	}
	group.Wait()
	return results, errors.Join(failures...)
}

// All is Each for work that has no result.
func All(ctx context.Context, hosts []*Host, do func(context.Context, *Host) error) error {
	_, err := Each(ctx, hosts, func(ctx context.Context, host *Host) (struct{}, error) {
		return struct{}{}, do(ctx, host)
	})
	return err
}
