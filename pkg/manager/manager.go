// Package manager finds, inspects and restarts the watched services of a host.
package manager

import (
	"context"
	"embed"
	"fmt"
	"strings"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// Manager controls the services of one host.
type Manager interface {
	// Discover expands the modules' patterns on this host. A pattern that matches nothing here is no error: see Unmatched.
	Discover(ctx context.Context) ([]plan.Service, error)
	// CheckRights says what to grant if these services cannot be restarted. It changes nothing.
	CheckRights(ctx context.Context, services []plan.Service) error
	// States returns the states of the host's Services, in their order.
	States(ctx context.Context) ([]evidence.State, error)
	// Processes returns every live pid of each service, by name.
	Processes(ctx context.Context) (map[string][]int, error)
	// Inspect returns the states of the host's Services and what their processes are doing, in one round trip.
	Inspect(ctx context.Context) (Snapshot, error)
	// RestartScript returns a self-contained script, to be run as Command.Root, that builds and then restarts.
	// It fails only if the build fails or a restart could not be made; a service that dies is not its failure.
	RestartScript(names []string) string
	// Build runs the campaign's build command, if it has one.
	Build(ctx context.Context) error
	// Restart restarts services at once, without building. The hurried ones get next to no time to end by themselves.
	Restart(ctx context.Context, names, hurried []string) error
}

// dialect is what differs between managers.
type dialect interface {
	// functions defines report, members, main_pid, network_pids, is_the_service and relaunch for the scripts.
	functions() string
	// parse reads what report printed.
	parse(report string) []unit
	// reportsAsRoot says whether report may need root.
	reportsAsRoot() bool
	checkRights(ctx context.Context, host *target.Host, services []plan.Service) error
}

// unit is a manager's account of one service.
type unit struct {
	state evidence.State
	// names holds its own name first, then its aliases.
	names  []string
	exists bool
	// claimed is the pid that the manager gave, alive or not.
	claimed int
	// owns reports whether a line of members with this group is one of its processes.
	owns func(group string) bool
}

type hostManager struct {
	dialect
	settings campaign.Services
	host     *target.Host
}

// For returns the manager of a host. It makes no connection.
func For(settings campaign.Services, host *target.Host) Manager {
	if settings.Manager == campaign.ManagerCommand {
		return &hostManager{commands(settings.Commands), settings, host}
	}
	if settings.Manager.RunsContainers() {
		return &hostManager{containers{settings.Manager}, settings, host}
	}
	return &hostManager{systemd{}, settings, host}
}

//go:embed scripts
var scripts embed.FS

func script(name string) string {
	text, err := scripts.ReadFile("scripts/" + name + ".sh")
	if err != nil {
		panic(err)
	}
	return string(text)
}

func (m *hostManager) CheckRights(ctx context.Context, services []plan.Service) error {
	return m.checkRights(ctx, m.host, services)
}

func (m *hostManager) States(ctx context.Context) ([]evidence.State, error) {
	services := m.host.Services
	if len(services) == 0 {
		return nil, nil
	}
	report, err := m.host.Remote.Output(ctx, remote.Command{Script: m.functions() + `report "$@"`, Args: namesOf(services), Root: m.reportsAsRoot()})
	if err != nil {
		return nil, fmt.Errorf("reading the services' states: %w", err)
	}
	units, err := unitsOf(m.dialect, string(report), services)
	states := make([]evidence.State, len(units))
	for i, unit := range units {
		states[i] = unit.state
	}
	return states, err
}

// unitsOf reads a report on these services.
func unitsOf(d dialect, report string, services []plan.Service) ([]unit, error) {
	units := d.parse(report)
	if len(units) != len(services) {
		return nil, fmt.Errorf("the service manager reported on %d services instead of %d", len(units), len(services))
	}
	for i := range units {
		units[i].state.Service = services[i].Service
	}
	return units, nil
}

func (m *hostManager) Processes(ctx context.Context) (map[string][]int, error) {
	snapshot, err := m.Inspect(ctx)
	if err != nil {
		return nil, err
	}
	pids := map[string][]int{}
	for _, service := range snapshot.Services {
		for _, process := range service.Processes {
			pids[service.Name] = append(pids[service.Name], process.PID)
		}
	}
	return pids, nil
}

func namesOf(services []plan.Service) []string {
	names := make([]string, len(services))
	for i, service := range services {
		names[i] = service.Name
	}
	return names
}

// ForService fills {service} in a user's command.
func ForService(command, name string) string {
	return strings.ReplaceAll(command, "{service}", remote.Quote(name))
}
