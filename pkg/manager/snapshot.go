package manager

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
)

// Snapshot is a host's services at one moment.
type Snapshot struct {
	// Clock is the host's own time.
	Clock    time.Time
	Hostname string
	// Listening holds every TCP listener of the host, whoever owns it.
	Listening []netip.AddrPort
	// Services is in the order of the host's Services.
	Services []Activity
}

// Activity is a service's state and what its processes are doing.
type Activity struct {
	evidence.State
	// Claimed is the pid that the manager gave, alive or not.
	Claimed   int
	Processes []Process
	// Runnable says that a thread is running, or waiting for a processor or the disk.
	Runnable bool
	// Ports and Links, its connections to a message queue, are empty where the user may not see its sockets.
	Ports []netip.AddrPort
	Links int
}

// Process is a live process and the processor time it has used.
type Process struct {
	PID int
	CPU time.Duration
}

// Listens reports whether a port is open on the host, or in the service's own network.
func (s Snapshot) Listens(service Activity, port uint16) bool {
	return slices.ContainsFunc(slices.Concat(s.Listening, service.Ports), func(address netip.AddrPort) bool { return address.Port() == port })
}

func (m *hostManager) Inspect(ctx context.Context) (Snapshot, error) {
	return m.inspect(ctx, m.host.Services)
}

func (m *hostManager) inspect(ctx context.Context, services []plan.Service) (Snapshot, error) {
	if len(services) == 0 {
		return Snapshot{}, nil
	}
	output, err := m.host.Remote.Output(ctx, remote.Command{Script: m.functions() + script("inspect"), Args: namesOf(services), Root: true})
	if err != nil {
		return Snapshot{}, fmt.Errorf("inspecting the services: %w", err)
	}
	return parseSnapshot(m.dialect, string(output), services)
}

// parseSnapshot reads the output of inspect.sh.
func parseSnapshot(d dialect, output string, services []plan.Service) (Snapshot, error) {
	sections := map[string]string{}
	for section := range strings.SplitSeq("\n"+output, "\n== ") {
		title, body, _ := strings.Cut(section, "\n")
		sections[title] = body
	}
	units, err := unitsOf(d, sections["report"], services)
	if err != nil {
		return Snapshot{}, err
	}
	clock, hostname, _ := strings.Cut(strings.TrimSpace(sections["host"]), " ")
	seconds, err := strconv.ParseInt(clock, 10, 64)
	if err != nil {
		return Snapshot{}, fmt.Errorf("the host's account of its services is incomplete: %w", err)
	}
	table := parseProcessTable(sections)
	snapshot := Snapshot{Clock: time.Unix(seconds, 0), Hostname: hostname}
	for _, socket := range table.sockets {
		if socket.listening {
			snapshot.Listening = append(snapshot.Listening, socket.local)
		}
	}
	for _, u := range units {
		snapshot.Services = append(snapshot.Services, table.activity(u))
	}
	return snapshot, nil
}

func (t processTable) activity(u unit) Activity {
	activity := Activity{State: u.state, Claimed: u.claimed}
	inodes := map[string]bool{}
	for _, member := range t.members {
		process, found := t.processes[member.pid]
		if !found || !u.owns(member.group) {
			continue
		}
		activity.Processes = append(activity.Processes, Process{PID: member.pid, CPU: time.Duration(process.Own) * tick})
		activity.Runnable = activity.Runnable || t.runnable[member.pid]
		for _, inode := range t.inodes[member.pid] {
			inodes[inode] = true
		}
	}
	slices.SortFunc(activity.Processes, func(a, b Process) int { return cmp.Compare(a.PID, b.PID) })
	for _, socket := range slices.Concat(t.sockets, t.inner) {
		switch {
		case !inodes[socket.inode]:
		case !socket.listening:
			activity.Links++
		case !slices.Contains(activity.Ports, socket.local):
			activity.Ports = append(activity.Ports, socket.local)
		}
	}
	return activity
}
