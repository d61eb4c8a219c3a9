package sampler

import (
	"strconv"
	"strings"

	"cimut/pkg/procstat"
)

// snapshot is what /proc said at one moment.
type snapshot struct {
	// uptime is in seconds.
	uptime float64
	// busy is the node's CPU time in ticks, and memory the bytes it has in use.
	busy, memory *int64
	processes    map[int]procstat.Process
}

// parseSnapshot reads the first lines of /proc/uptime, stat, meminfo and PID/stat, in any order.
func parseSnapshot(lines []string) snapshot {
	s := snapshot{processes: map[int]procstat.Process{}}
	var total int64
	for _, line := range lines {
		if p, ok := procstat.Parse(line); ok {
			s.processes[p.PID] = p
			continue
		}
		switch fields := strings.Fields(line); {
		case len(fields) > 7 && fields[0] == "cpu":
			s.busy = new(number(fields[1]) + number(fields[2]) + number(fields[3]) + number(fields[6]) + number(fields[7]))
		case len(fields) == 3 && fields[0] == "MemTotal:":
			total = number(fields[1])
		case len(fields) == 3 && fields[0] == "MemAvailable:":
			s.memory = new((total - number(fields[1])) << 10)
		case len(fields) == 2:
			if uptime, err := strconv.ParseFloat(fields[0], 64); err == nil {
				s.uptime = uptime
			}
		}
	}
	return s
}

func number(text string) int64 {
	value, _ := strconv.ParseInt(text, 10, 64)
	return value
}
