// Package starter looks at a host and drafts a campaign for it. It changes nothing on the host.
package starter

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/manager"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

const pageTimeout = 3 * time.Second

// ErrNoServices means that the host runs nothing that a campaign could be drafted for.
var ErrNoServices = errors.New("found no running Python service under systemd, Docker or Podman: " +
	"add --sudo to see containers and other users' services, or write the campaign by hand, with manager: command")

// Options say what to look at.
type Options struct {
	Host remote.Config
	// Cloud is an entry of CloudsFile, or of the usual clouds.yaml. Unset means no OpenStack workload.
	Cloud, CloudsFile string
	// Services holds names or patterns of units or containers. Unset means OpenStack's, or without those every Python service.
	Services []string
}

// Draft is a campaign for what was found, and what the user should know about it.
type Draft struct {
	campaign.Campaign
	Notes []string
}

// Inspect drafts a campaign.
func Inspect(ctx context.Context, client *remote.Client, opts Options) (*Draft, error) {
	runBy, units, err := findServices(ctx, client, opts.Services)
	if err != nil {
		return nil, err
	}
	name := campaign.SafeName(campaign.HostPart(opts.Host.SSH))
	draft := &Draft{Campaign: campaign.Campaign{
		Name:       name,
		Targets:    []campaign.Target{{Name: name, Hosts: []campaign.Host{{Config: opts.Host}}}},
		SourceRoot: campaign.SourceRoots{},
		Services:   campaign.Services{Manager: runBy, Modules: map[string][]string{}},
		Logs:       campaign.Logs{Services: map[string][]string{}},
	}}
	for _, u := range units {
		if err := draft.addUnit(ctx, client, u); err != nil {
			return nil, err
		}
	}
	if opts.Cloud != "" && draft.Services.Modules["nova"] != nil {
		draft.Targets[0].Cloud, draft.Targets[0].CloudsFile = opts.Cloud, opts.CloudsFile
		return draft, draft.useCloud(ctx, client)
	}
	if draft.Services.Modules["nova"] != nil {
		draft.note("this host runs Nova: with --cloud NAME, the workload creates and deletes servers")
	}
	return draft, draft.usePages(ctx, client, units)
}

// findServices takes the manager that runs OpenStack, or else the first with any service to choose.
func findServices(ctx context.Context, client *remote.Client, patterns []string) (runBy campaign.Manager, chosen []unit, err error) {
	failures := []error{ErrNoServices}
	// Podman comes before Docker because it may also answer to that name.
	for _, candidate := range []campaign.Manager{campaign.ManagerSystemd, campaign.ManagerPodman, campaign.ManagerDocker} {
		var units []unit
		if candidate.RunsContainers() {
			units, err = containerUnits(ctx, client, candidate)
		} else if units, err = describe(ctx, client, systemdScript); err != nil {
			return "", nil, err
		}
		failures = append(failures, err)
		if units = choose(units, patterns); hasOpenStack(units) {
			return candidate, units, nil
		} else if len(chosen) == 0 {
			runBy, chosen = candidate, units
		}
	}
	if len(chosen) == 0 {
		return "", nil, errors.Join(failures...)
	}
	return runBy, chosen, nil
}

func hasOpenStack(units []unit) bool {
	return slices.ContainsFunc(units, func(u unit) bool { return u.project() != "" })
}

func choose(units []unit, patterns []string) []unit {
	openStack := hasOpenStack(units)
	return slices.DeleteFunc(units, func(u unit) bool {
		switch {
		case len(patterns) > 0:
			return !slices.ContainsFunc(patterns, func(pattern string) bool { return campaign.MatchesService(pattern, u.name) })
		case openStack:
			return u.project() == ""
		}
		return systemUnits.MatchString(u.name)
	})
}

func (d *Draft) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

func (d *Draft) addUnit(ctx context.Context, client *remote.Client, u unit) error {
	module, root, err := u.source(ctx, client)
	if err != nil {
		return fmt.Errorf("look for the code of %s: %w", u.name, err)
	}
	if module = campaign.SafeName(module); module == "" || root == "" && u.project() == "" {
		module = campaign.SafeName(u.name)
	}
	d.Services.Modules[module] = append(d.Services.Modules[module], u.name)
	if root == "" {
		d.note("the code of %s was not found: add its directory under source_root", u.name)
	} else if d.SourceRoot[module] == "" {
		d.SourceRoot[module] = root
	}
	if u.container != nil {
		return d.addLogs(ctx, client, u)
	}
	return nil
}

// usePages makes a step of each service's front page that answers now.
func (d *Draft) usePages(ctx context.Context, client *remote.Client, units []unit) error {
	host := &target.Host{Host: d.Targets[0].Hosts[0], Remote: client}
	services, err := manager.For(d.Services, host).Discover(ctx)
	if err != nil {
		return err
	}
	for _, service := range services {
		for _, u := range units {
			if u.name == service.Name && u.container != nil && u.container.OwnNetwork {
				service.Ports = u.container.Published
			}
		}
		for _, address := range service.Ports {
			if status := frontPage(ctx, client.DialContext, address); status > 0 && status < http.StatusInternalServerError {
				d.Workload.HTTP = append(d.Workload.HTTP, campaign.HTTPStep{
					Name: campaign.SafeName(service.Name), URL: "http://" + address + "/", Expect: campaign.HTTPExpect{Status: status},
				})
				break
			}
		}
	}
	if d.Targets[0].ViaSSH = len(d.Workload.HTTP) > 0; d.Targets[0].ViaSSH {
		d.note("the workload only asks for each service's front page: add the steps that your users take")
	} else {
		d.Workload.Command = []campaign.CommandStep{{Name: "smoke", Run: "true"}}
		d.note("no service answers HTTP, so the workload does nothing yet: put a command that uses the system in its place")
	}
	return nil
}

// frontPage returns the status of GET /, or 0.
func frontPage(ctx context.Context, dial func(context.Context, string, string) (net.Conn, error), address string) int {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/", nil)
	if err != nil {
		return 0
	}
	response, err := (&http.Transport{DialContext: dial, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}
