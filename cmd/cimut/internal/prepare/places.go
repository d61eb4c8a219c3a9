package prepare

import (
	"context"

	"cimut/pkg/container"
)

// place is where the faults' files are looked for: a host, or with a manager of containers each watched one.
type place struct {
	container.Files
	host *host
	// container is nil for the host itself.
	container *container.Container
	listing
}

func (p *place) String() string {
	if p.container == nil {
		return p.host.Name
	}
	return p.container.Name + " of " + p.host.Name
}

// openContainers makes places of the services that discover found, if they are containers.
func (p *preparation) openContainers(ctx context.Context, h *host) error {
	engine := p.plan.Campaign.Services.Manager
	if !engine.RunsContainers() {
		return nil
	}
	var names []string
	for _, service := range h.Services {
		names = append(names, service.Name)
	}
	containers, err := container.Open(ctx, h.Remote, engine, names)
	for _, c := range containers {
		h.places = append(h.places, &place{Files: c, host: h, container: c})
	}
	return err
}

func (s *site) places() (all []*place) {
	for _, h := range s.hosts {
		all = append(all, h.places...)
	}
	return all
}

// kindOfPlace is the word for a place in messages.
func (p *preparation) kindOfPlace() string {
	if p.plan.Campaign.Services.Manager.RunsContainers() {
		return "running container"
	}
	return "host"
}
