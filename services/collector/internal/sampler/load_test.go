package sampler

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cimut/pkg/evidence"
)

func stat(pid, parent, own, reaped, started int) string {
	return fmt.Sprintf("%d (a) S (b) S %d 1 1 0 -1 0 0 0 0 0 %d 0 %d 0 20 0 1 0 %d 0 10", pid, parent, own, reaped, started)
}

func TestServiceCPU(t *testing.T) {
	const cgroup = "7/cgroup:0::/system.slice/api.service"
	for name, c := range map[string]struct {
		before, now []string
		want        *float64
	}{
		"steady":          {[]string{stat(5, 1, 100, 0, 1)}, []string{stat(5, 1, 130, 0, 1), stat(9, 1, 99, 0, 1050)}, new(30.0)},
		"reused pid":      {[]string{stat(5, 1, 100, 0, 1)}, []string{stat(5, 1, 130, 0, 1050)}, nil},
		"gone":            {[]string{stat(5, 1, 100, 0, 1)}, nil, nil},
		"new child":       {[]string{stat(5, 1, 0, 0, 1)}, []string{stat(5, 1, 0, 0, 1), stat(6, 5, 20, 0, 1050)}, new(20.0)},
		"child ends":      {[]string{stat(5, 1, 0, 0, 1), stat(6, 5, 500, 0, 2)}, []string{stat(5, 1, 0, 510, 1)}, new(10.0)},
		"daemon in unit":  {[]string{stat(5, 1, 0, 0, 1), stat(7, 1, 0, 0, 2), cgroup}, []string{stat(5, 1, 0, 0, 1), stat(7, 1, 40, 0, 2)}, new(40.0)},
		"old, newly seen": {[]string{stat(5, 1, 0, 0, 1)}, []string{stat(5, 1, 0, 0, 1), stat(6, 5, 900, 0, 2)}, new(0.0)},
	} {
		owners := table{owners: map[int]string{}}
		read := func(uptime string, lines []string) *reading {
			r := &reading{snapshot: parseSnapshot(append(lines, uptime)), states: []evidence.State{{Name: "api", PID: 5}}}
			r.members = owners.assign(r.states, r.processes, lines)
			return r
		}
		sample := units{100, 4096}.sample(read("10.00 0", c.before), read("11.00 0", c.now))
		if diff := cmp.Diff(c.want, sample.Services[0].CPU); diff != "" || sample.Node != (evidence.Load{}) {
			t.Errorf("%s: %s, node %v", name, diff, sample.Node)
		}
	}
}
