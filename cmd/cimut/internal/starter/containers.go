package starter

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cimut/pkg/campaign"
	"cimut/pkg/container"
	"cimut/pkg/manager"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// An engine is asked only if this process of its runs: asking would set up its storage, or start its daemon.
var signOfUse = map[campaign.Manager]string{campaign.ManagerDocker: "dockerd", campaign.ManagerPodman: "conmon"}

const runningScript = `[ "$(id -u)" = 0 ] && command -v "$1" >/dev/null && grep -qsx "$2" /proc/[0-9]*/comm || exit 0
"$1" ps --format '{{.Names}}'`

// containerUnits returns the running containers that have a process of Python.
func containerUnits(ctx context.Context, client *remote.Client, engine campaign.Manager) ([]unit, error) {
	output, err := client.Output(ctx, remote.Command{Script: runningScript, Args: []string{string(engine), signOfUse[engine]}, Root: true})
	if err != nil {
		return nil, fmt.Errorf("list the containers of %s: %w", engine, err)
	}
	names := strings.Fields(string(output))
	containers, err := container.Open(ctx, client, engine, names)
	if err != nil {
		return nil, err
	}
	host := &target.Host{Remote: client}
	control := manager.For(campaign.Services{Manager: engine, Modules: map[string][]string{"all": names}}, host)
	if host.Services, err = control.Discover(ctx); err != nil {
		return nil, err
	}
	snapshot, err := control.Inspect(ctx)
	if err != nil {
		return nil, err
	}
	var units []unit
	for _, service := range snapshot.Services {
		// The main process comes first, since the arguments of an init before it may name Python too.
		pids := []string{strconv.Itoa(service.PID)}
		for _, process := range service.Processes {
			pids = append(pids, strconv.Itoa(process.PID))
		}
		found, err := describe(ctx, client, `name=$1; shift; for pid; do describe "$name" "$pid"; done`, append([]string{service.Name}, pids...)...)
		if err != nil {
			return nil, err
		}
		if index := slices.IndexFunc(containers, func(c *container.Container) bool { return c.Name == service.Name }); index >= 0 && len(found) > 0 {
			found[0].container, found[0].pids = containers[index], pids
			units = append(units, found[0])
		}
	}
	return units, nil
}

const openLogsScript = `for pid; do readlink "/proc/$pid"/fd/*; done 2>/dev/null | grep '\.log$' | grep -v 'access[^/]*$' | sort -u`

// addLogs names the log files that a container has open on its volumes. Access logs hold no errors.
func (d *Draft) addLogs(ctx context.Context, client *remote.Client, u unit) error {
	output, err := client.Output(ctx, remote.Command{Script: openLogsScript, Args: u.pids, Root: true})
	if err != nil {
		return fmt.Errorf("look for the logs of %s: %w", u.name, err)
	}
	for line := range strings.Lines(string(output)) {
		file := strings.TrimSuffix(line, "\n")
		if onHost, mounted := u.container.OnHost(file); mounted {
			d.Logs.Services[u.name] = append(d.Logs.Services[u.name], onHost)
		} else {
			d.note("%s logs to %s, which is on no volume and will not be read", u.name, file)
		}
	}
	return nil
}
