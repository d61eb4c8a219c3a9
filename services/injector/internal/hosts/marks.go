package hosts

import (
	"context"

	"cimut/pkg/evidence"
	"cimut/pkg/logs"
	"cimut/pkg/manager"
	"cimut/pkg/target"
)

// Marks returns where each host's logs end now, by host name.
func (h *Hosts) Marks(ctx context.Context) (map[string]evidence.Mark, error) {
	return byHost(ctx, h.hosts, func(ctx context.Context, host *target.Host) (evidence.Mark, error) {
		return logs.Mark(ctx, h.plan, host)
	})
}

// BootIDs returns each host's boot id, by host name.
func (h *Hosts) BootIDs(ctx context.Context) (map[string]string, error) {
	return byHost(ctx, h.hosts, manager.BootID)
}

func byHost[T any](ctx context.Context, hosts []*target.Host, read func(context.Context, *target.Host) (T, error)) (map[string]T, error) {
	values, err := target.Each(ctx, hosts, read)
	named := map[string]T{}
	for i, host := range hosts {
		named[host.Name] = values[i]
	}
	return named, err
}
