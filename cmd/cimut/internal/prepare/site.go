package prepare

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cimut/pkg/campaign"
	"cimut/pkg/cloud"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// site is a target being checked.
type site struct {
	campaign.Target
	// setting is its path in the campaign file.
	setting string
	// hosts holds those that can be worked with.
	hosts []*host
}

type host struct {
	*target.Host
	setting string
	// user is the name we are logged in under.
	user   string
	places []*place
}

// complete reports whether every host answers, so that what is on none of them is really missing.
func (s *site) complete() bool { return len(s.hosts) == len(s.Hosts) }

func each[T any](items []T, do func(T)) {
	var group sync.WaitGroup
	for _, item := range items {
		group.Go(func() { do(item) })
	}
	group.Wait()
}

func (p *preparation) eachSite(do func(*site)) { each(p.sites, do) }

// connect logs in one host at a time, because a login may ask a question on the terminal.
func (p *preparation) connect(ctx context.Context, pool *remote.Pool) {
	for i, settings := range p.plan.Campaign.Targets {
		s := &site{Target: settings, setting: fmt.Sprintf("targets[%d]", i)}
		for j, node := range target.Hosts(pool, p.plan, settings.Name) {
			h := &host{Host: node, setting: fmt.Sprintf("%s.hosts[%d]", s.setting, j)}
			if !p.plan.Campaign.Services.Manager.RunsContainers() {
				h.places = []*place{{Files: h.Remote, host: h}}
			}
			if p.logIn(ctx, h) {
				s.hosts = append(s.hosts, h)
			}
		}
		p.sites = append(p.sites, s)
	}
}

func (p *preparation) logIn(ctx context.Context, h *host) bool {
	user, err := h.Remote.Output(ctx, remote.Command{Script: "id -un 2>/dev/null || id -u"})
	if err != nil {
		p.problem(h.setting+".ssh", "%v", err)
		return false
	}
	h.user = strings.TrimSpace(string(user))
	if h.Sudo {
		if _, err := h.Remote.Output(ctx, remote.Command{Script: "true", Root: true}); err != nil {
			p.problem(h.setting+".sudo", "%s cannot use sudo on %s: %v; if that user owns the sources, "+
				"leave sudo out and grant the lines that `cimut check --sudoers` prints", h.user, h.Name, err)
			return false
		}
	}
	return true
}

func (p *preparation) checkCloud(ctx context.Context, s *site) {
	workload := p.plan.Campaign.Workload
	first := slices.IndexFunc(s.hosts, func(h *host) bool { return h.Name == s.Hosts[0].Name })
	if first < 0 {
		return
	}
	for _, err := range cloud.Check(ctx, s.Target, s.hosts[first].Remote, workload) {
		p.problem(s.setting+".cloud", "%v", err)
	}
}
