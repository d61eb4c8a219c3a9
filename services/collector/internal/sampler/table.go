package sampler

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"cimut/pkg/evidence"
	"cimut/pkg/procstat"
)

// table knows which service each of a host's processes belongs to.
// A process that belongs to none is looked at once and then left alone.
type table struct {
	// owners holds every pid seen, with "" for one that belongs to no service.
	owners map[int]string
}

// refresh takes the pids that exist now, and returns the new ones and those that belong to a service.
func (t *table) refresh(pids []int) (fresh, owned []int) {
	owners := make(map[int]string, len(pids))
	for _, pid := range pids {
		owner, known := t.owners[pid]
		owners[pid] = owner
		if !known {
			fresh = append(fresh, pid)
		} else if owner != "" {
			owned = append(owned, pid)
		}
	}
	t.owners = owners
	return fresh, owned
}

// assign gives a service its main process, those in its unit's control group, and all their descendants.
// cgroups holds lines of grep's output, "PID/cgroup:LINE". An orphan stays with the service it had.
func (t *table) assign(states []evidence.State, processes map[int]procstat.Process, cgroups []string) map[string][]int {
	for _, state := range states {
		unit := "/" + strings.TrimSuffix(state.Name, ".service") + ".service/"
		for _, line := range cgroups {
			if pid, group, ok := strings.Cut(line, "/cgroup:"); ok && strings.Contains(group+"/", unit) {
				t.owners[int(number(pid))] = state.Name
			}
		}
	}
	for _, state := range states {
		if state.PID > 0 {
			t.owners[state.PID] = state.Name
		}
	}
	members := map[string][]int{}
	for _, pid := range slices.Sorted(maps.Keys(processes)) {
		// The bound guards against a loop, which reused pids could make.
		for ancestor, steps := pid, len(processes); ancestor > 0 && steps >= 0; ancestor, steps = processes[ancestor].Parent, steps-1 {
			if owner := t.owners[ancestor]; owner != "" {
				t.owners[pid] = owner
				members[owner] = append(members[owner], pid)
				break
			}
		}
	}
	return members
}

func parsePIDs(lines []string) []int {
	var pids []int
	for _, line := range lines {
		for word := range strings.FieldsSeq(line) {
			if pid, err := strconv.Atoi(word); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// procFiles names one file of each process, relative to /proc.
func procFiles(pids []int, name string) string {
	var files strings.Builder
	for _, pid := range pids {
		files.WriteString(" " + strconv.Itoa(pid) + "/" + name)
	}
	return files.String()
}
