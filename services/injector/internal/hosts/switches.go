package hosts

import (
	"context"
	"maps"
	"slices"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/probe"
	"cimut/pkg/target"
)

const noSlot = -1

func (h *Hosts) boards(ctx context.Context, do func(context.Context, *target.Host, *probe.Board) error) error {
	return target.All(ctx, h.hosts, func(ctx context.Context, host *target.Host) error {
		return do(ctx, host, probe.On(host, h.plan).Under(h.holds[host.Name]))
	})
}

// Arm clears the hits, and switches a fault on where it belongs. With nil, every switch is off.
// The first call installs the boards: the target is healthy then, so every service's user can be seen.
func (h *Hosts) Arm(ctx context.Context, f *plan.Fault) error {
	if !h.installed {
		err := h.boards(ctx, func(ctx context.Context, _ *target.Host, board *probe.Board) error { return board.Install(ctx) })
		if h.installed = err == nil; err != nil {
			return err
		}
	}
	return h.boards(ctx, func(ctx context.Context, host *target.Host, board *probe.Board) error {
		if f == nil || !gets(host, f) {
			return board.Arm(ctx, noSlot)
		}
		return board.Arm(ctx, f.Probe.Slot)
	})
}

// Off turns every switch off.
func (h *Hosts) Off(ctx context.Context) error {
	return h.boards(ctx, func(ctx context.Context, _ *target.Host, board *probe.Board) error { return board.Off(ctx) })
}

// Acknowledged fails unless every process that loaded a guarded file can see the switches.
func (h *Hosts) Acknowledged(ctx context.Context) error {
	return h.boards(ctx, func(ctx context.Context, _ *target.Host, board *probe.Board) error { return board.Acknowledged(ctx) })
}

// Loaders returns the services that hold a probed file now.
func (h *Hosts) Loaders(ctx context.Context) ([]evidence.Service, error) {
	services, err := target.Each(ctx, h.hosts, func(ctx context.Context, host *target.Host) ([]evidence.Service, error) {
		byFile, err := probe.On(host, h.plan).Loaders(ctx)
		return slices.Concat(slices.Collect(maps.Values(byFile))...), err
	})
	return slices.Concat(services...), err
}
