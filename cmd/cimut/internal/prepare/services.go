package prepare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/manager"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
)

// discover fills in the services of a site's hosts, and of the plan.
func (p *preparation) discover(ctx context.Context, s *site) {
	settings := p.plan.Campaign.Services
	var all []plan.Service
	listed := s.complete()
	for _, h := range s.hosts {
		var err error
		if h.Services, err = manager.For(settings, h.Host).Discover(ctx); err != nil {
			p.problem("services", "on %s: %v", h.Name, err)
			listed = false
		}
		if err = p.openContainers(ctx, h); err != nil {
			p.problem("services", "on %s: %v", h.Name, err)
		}
		all = append(all, h.Services...)
	}
	if listed {
		for _, problem := range manager.Unmatched(settings, all) {
			p.problem(problem.Path, "%s (target %s)", problem.Cause, s.Name)
		}
	}
	p.findings.Lock()
	defer p.findings.Unlock()
	p.plan.Services[s.Name] = all
}

// checkServices makes sure that the services are up and that we may restart them.
func (p *preparation) checkServices(ctx context.Context, s *site) {
	each(s.hosts, func(h *host) {
		if p.mayReboot() {
			if err := manager.CheckReboot(ctx, p.plan.Campaign.Services, h.Host); err != nil {
				p.problem(h.setting, "%v", err)
			}
		}
		if len(h.Services) == 0 {
			return
		}
		control := manager.For(p.plan.Campaign.Services, h.Host)
		if err := control.CheckRights(ctx, h.Services); err != nil {
			p.problem(h.setting, "%v", err)
		}
		states, err := control.States(ctx)
		if err != nil {
			p.problem("services", "on %s: %v", h.Name, err)
		}
		for _, state := range states {
			if state.Status != evidence.Active {
				p.problem("services.modules."+state.Module, "%s on %s is %s: start it, or leave it out", state.Name, h.Name, state.Status)
			}
		}
	})
}

func (p *preparation) mayReboot() bool {
	return p.plan.Campaign.Recovery.Reboot || p.plan.Campaign.Restart == campaign.RestartReboot
}

// Sudoers returns, host by host, the lines that let the login user restart the watched services,
// reboot if the campaign may, and do nothing else.
func Sudoers(ctx context.Context, pool *remote.Pool, file *campaign.File) (string, error) {
	p := newPreparation(file)
	// The lines are for a user who has no sudo yet.
	for i := range p.plan.Campaign.Targets {
		hosts := slices.Clone(p.plan.Campaign.Targets[i].Hosts)
		for j := range hosts {
			hosts[j].Sudo = false
		}
		p.plan.Campaign.Targets[i].Hosts = hosts
	}
	p.connect(ctx, pool)
	p.eachSite(func(s *site) { p.discover(ctx, s) })
	var lines strings.Builder
	for _, s := range p.sites {
		for _, h := range s.hosts {
			rules := manager.Sudoers(file.Services, h.user, h.Services)
			if p.mayReboot() {
				rules += manager.RebootSudoers(file.Services, h.user)
			}
			if len(h.Services) > 0 || rules != "" {
				fmt.Fprintf(&lines, "# %s of target %s\n%s\n", h.Name, s.Name, strings.TrimSpace(rules))
			}
		}
	}
	return lines.String(), p.outcome(ctx)
}
