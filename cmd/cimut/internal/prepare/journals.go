package prepare

import (
	"context"
	"slices"
	"strings"

	"cimut/pkg/journal"
)

// checkJournals makes sure that each host is free and clean, and that its files can be replaced.
func (p *preparation) checkJournals(ctx context.Context, s *site) {
	each(s.hosts, func(h *host) {
		var paths []string
		for path := range p.plan.Sources {
			paths = append(paths, p.plan.Addresses(path, s.Name, h.Name)...)
		}
		slices.Sort(paths)
		report, err := journal.Open(h.Remote, h.StateDir).Check(ctx, paths)
		if err != nil {
			p.problem(h.setting, "cannot read the journal of %s: %v", h.Name, err)
			return
		}
		restore := h.RestoreCommand()
		switch {
		case report.Holder != "":
			p.problem(h.setting, "%s is held by %s: wait for that to end, or end it with `%s`", h.Name, report.Holder, restore)
		case len(report.Mutated) > 0:
			p.problem(h.setting, "%s is still mutated (%s): run `%s`", h.Name, strings.Join(report.Mutated, ", "), restore)
		}
		for _, cause := range report.Problems {
			p.problem(h.setting, "on %s: %s", h.Name, cause)
		}
		if report.AfterReboot == "" {
			p.note("%s: the deadline does not survive a reboot; should the host reboot while cimut is gone, run `%s`", h.Name, restore)
		} else {
			p.note("%s: should cimut vanish, the host restores itself, after a reboot too (%s)", h.Name, report.AfterReboot)
		}
	})
}
