package manager

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"cimut/pkg/campaign"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
)

func (m *hostManager) Discover(ctx context.Context) ([]plan.Service, error) {
	patterns := slices.Concat(slices.Collect(maps.Values(m.settings.Modules))...)
	if len(patterns) == 0 {
		return nil, nil
	}
	report, err := m.host.Remote.Output(ctx, remote.Command{Script: m.functions() + `report "$@"`, Args: patterns, Root: m.reportsAsRoot()})
	if err != nil {
		return nil, fmt.Errorf("listing the services: %w", err)
	}
	services, err := assignModules(m.settings, m.host.Name, m.parse(string(report)))
	if err != nil {
		return nil, err
	}
	snapshot, err := m.inspect(ctx, services)
	if err != nil {
		return nil, err
	}
	var mains []string
	for i, activity := range snapshot.Services {
		services[i].Ports, services[i].Links = dialable(activity.Ports), activity.Links
		mains = append(mains, strconv.Itoa(activity.PID))
	}
	const describe = `for pid; do printf '%s\t%s\n' "$(readlink "/proc/$pid/exe")" "$(tr '\0\n\t' '   ' <"/proc/$pid/cmdline")"; done 2>/dev/null`
	described, err := m.host.Remote.Output(ctx, remote.Command{Script: describe, Args: mains, Root: true})
	if err != nil {
		return nil, fmt.Errorf("reading the services' programs: %w", err)
	}
	lines := strings.Split(string(described), "\n")
	for i := range min(len(services), len(lines)) {
		executable, commandLine, _ := strings.Cut(lines[i], "\t")
		services[i].Executable, services[i].Program = strings.TrimSuffix(executable, " (deleted)"), programOf(commandLine)
	}
	return services, nil
}

// assignModules returns the units that exist, each under the name by which its module asked for it.
func assignModules(settings campaign.Services, host string, units []unit) ([]plan.Service, error) {
	var services []plan.Service
	owners := map[string]string{}
	for _, module := range slices.Sorted(maps.Keys(settings.Modules)) {
		for _, u := range units {
			index := slices.IndexFunc(u.names, func(name string) bool {
				return slices.ContainsFunc(settings.Modules[module], func(pattern string) bool { return campaign.MatchesService(pattern, name) })
			})
			owner, taken := owners[u.names[0]]
			if !u.exists || index < 0 || owner == module {
				continue
			}
			if taken {
				return nil, fmt.Errorf("services.modules: %s is in both %s and %s", u.names[0], owner, module)
			}
			owners[u.names[0]] = module
			services = append(services, plan.Service{Host: host, Name: u.names[index], Module: module})
		}
	}
	slices.SortFunc(services, func(a, b plan.Service) int { return strings.Compare(a.Module+" "+a.Name, b.Module+" "+b.Name) })
	return services, nil
}

// Unmatched returns a problem for each name or pattern that matches none of a target's services.
func Unmatched(settings campaign.Services, found []plan.Service) []campaign.Problem {
	var problems []campaign.Problem
	for _, module := range slices.Sorted(maps.Keys(settings.Modules)) {
		for i, pattern := range settings.Modules[module] {
			if !slices.ContainsFunc(found, func(s plan.Service) bool { return campaign.MatchesService(pattern, s.Name) }) {
				problems = append(problems, campaign.Problem{
					Path:  fmt.Sprintf("services.modules.%s[%d]", module, i),
					Cause: fmt.Sprintf("%q matches no service on any host", pattern),
				})
			}
		}
	}
	return problems
}

// programOf names what a command line runs. For Python that is the script or the module.
func programOf(commandLine string) string {
	words := strings.Fields(commandLine)
	if len(words) == 0 {
		return ""
	}
	program := words[0]
	if strings.HasPrefix(path.Base(program), "python") && !slices.Contains(words, "-c") {
		if index := slices.IndexFunc(words[1:], func(word string) bool { return word[0] != '-' }); index >= 0 {
			program = words[1+index]
		}
	}
	return strings.TrimSuffix(path.Base(program), ":")
}

// dialable writes listeners as addresses that can be reached from their host.
func dialable(listeners []netip.AddrPort) []string {
	var addresses []string
	for _, listener := range listeners {
		switch listener.Addr() {
		case netip.IPv4Unspecified():
			listener = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), listener.Port())
		case netip.IPv6Unspecified():
			listener = netip.AddrPortFrom(netip.IPv6Loopback(), listener.Port())
		}
		addresses = append(addresses, listener.String())
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}
