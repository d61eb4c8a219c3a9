package campaign

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// Manager is what runs the services.
type Manager string

// The service managers. Those of containers are named as their programs are.
const (
	ManagerSystemd Manager = "systemd"
	ManagerDocker  Manager = "docker"
	ManagerPodman  Manager = "podman"
	ManagerCommand Manager = "command"
)

// Values lists the managers.
func (Manager) Values() []string {
	return []string{string(ManagerSystemd), string(ManagerDocker), string(ManagerPodman), string(ManagerCommand)}
}

// IsSystemd also holds for a manager that is unset.
func (m Manager) IsSystemd() bool { return m == "" || m == ManagerSystemd }

// RunsContainers reports whether each service is a container, and the faults' files are inside them.
func (m Manager) RunsContainers() bool { return m == ManagerDocker || m == ManagerPodman }

// Services says which services are watched and how they are controlled.
type Services struct {
	// Manager unset means systemd.
	Manager Manager `json:"manager,omitempty"`
	// Modules maps a module to the names or patterns of its services.
	Modules  map[string][]string `json:"modules"`
	Commands ServiceCommands     `json:"commands,omitzero"`
	// Build is a command that runs on a host before its services restart, after an edit and after a restore.
	Build string `json:"build,omitempty"`
	// Ready maps a service's name or pattern to the check that says it is ready.
	Ready map[string]ReadyCheck `json:"ready,omitempty"`
	// After maps a service's name or pattern to those that must be ready before it restarts.
	After    map[string][]string `json:"after,omitempty"`
	Timeouts ServiceTimeouts     `json:"timeouts,omitzero"`
}

// ServiceCommands run on the host, with {service} replaced and quoted.
type ServiceCommands struct {
	Restart string `json:"restart,omitempty"`
	PID     string `json:"pid,omitempty"`
	// Reboot takes the place of the usual reboot command, for any manager.
	Reboot string `json:"reboot,omitempty"`
}

// ReadyCheck holds exactly one check, made from the service's host.
type ReadyCheck struct {
	// URL must answer a GET with a status below 400.
	URL string `json:"url,omitempty"`
	// Port must have a TCP listener.
	Port int `json:"port,omitempty"`
	// Command must exit with 0.
	Command string `json:"command,omitempty"`
}

// ServiceTimeouts bound the waits of a restart. None is sat out when the outcome is known sooner.
type ServiceTimeouts struct {
	// Stop is how long old processes get to end before they are killed.
	Stop Duration `json:"stop,omitempty"`
	// Start is how long services get to become ready.
	Start Duration `json:"start,omitempty"`
	// Stall is how long a service with a fault in it may be idle and not ready.
	Stall Duration `json:"stall,omitempty"`
	// Build bounds the build command, and Reboot the time until a host answers again.
	Build  Duration `json:"build,omitempty"`
	Reboot Duration `json:"reboot,omitempty"`
}

// WithDefaults fills in the timeouts that are unset.
func (t ServiceTimeouts) WithDefaults() ServiceTimeouts {
	return ServiceTimeouts{
		Stop:   Duration(t.Stop.Or(15 * time.Second)),
		Start:  Duration(t.Start.Or(3 * time.Minute)),
		Stall:  Duration(t.Stall.Or(20 * time.Second)),
		Build:  Duration(t.Build.Or(10 * time.Minute)),
		Reboot: Duration(t.Reboot.Or(10 * time.Minute)),
	}
}

// MatchesService reports whether a name or pattern of the settings stands for this service.
func MatchesService(pattern, name string) bool {
	pattern = strings.TrimSuffix(pattern, ".service")
	matched, _ := path.Match(pattern, name)
	return matched || pattern == name
}

// ReadyCheck returns the check for a service. Its own name wins over a pattern.
func (s Services) ReadyCheck(name string) (ReadyCheck, bool) {
	if check, ok := s.Ready[name]; ok {
		return check, true
	}
	for _, pattern := range slices.Sorted(maps.Keys(s.Ready)) {
		if MatchesService(pattern, name) {
			return s.Ready[pattern], true
		}
	}
	return ReadyCheck{}, false
}

// Waves splits names into groups that restart one after the other. Services that wait for each other share the last.
func (s Services) Waves(names []string) [][]string {
	waves, circular := s.order(names)
	if len(circular) > 0 {
		waves = append(waves, circular)
	}
	return waves
}

func (s Services) order(names []string) (waves [][]string, circular []string) {
	left := slices.Compact(slices.Sorted(slices.Values(names)))
	for {
		var free, waiting []string
		for _, name := range left {
			if slices.ContainsFunc(left, func(other string) bool { return s.waitsFor(name, other) }) {
				waiting = append(waiting, name)
			} else {
				free = append(free, name)
			}
		}
		if len(free) == 0 {
			return waves, waiting
		}
		waves, left = append(waves, free), waiting
	}
}

func (s Services) waitsFor(name, other string) bool {
	for pattern, needs := range s.After {
		needed := func(name string) bool {
			return slices.ContainsFunc(needs, func(need string) bool { return MatchesService(need, name) })
		}
		if MatchesService(pattern, name) && needed(other) && !needed(name) {
			return true
		}
	}
	return false
}
