package sampler

import (
	"strconv"
	"strings"
)

// forkedWithoutExec is the kernel's PF_FORKNOEXEC, which tells a server's workers from the programs it runs.
const forkedWithoutExec = 0x40

// process is one /proc/PID/stat. Times are in clock ticks.
type process struct {
	pid, parent int
	forked      bool
	// own is its CPU time, and reaped that of the children it has waited for.
	own, reaped int64
	// started counts from boot.
	started int64
	pages   int64
}

// snapshot is what /proc said at one moment.
type snapshot struct {
	// uptime is in seconds.
	uptime float64
	// busy is the node's CPU time in ticks, and memory the bytes it has in use.
	busy, memory *int64
	processes    map[int]process
}

// parseSnapshot reads the first lines of /proc/uptime, stat, meminfo and PID/stat, in any order.
func parseSnapshot(lines []string) snapshot {
	s := snapshot{processes: map[int]process{}}
	var total int64
	for _, line := range lines {
		if p, ok := parseProcess(line); ok {
			s.processes[p.pid] = p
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

// parseProcess refuses a zombie. A program's name may hold spaces and brackets, so fields count from the last bracket.
func parseProcess(line string) (process, bool) {
	first, _, _ := strings.Cut(line, " (")
	pid, err := strconv.Atoi(first)
	fields := strings.Fields(line[strings.LastIndexByte(line, ')')+1:])
	if err != nil || len(fields) < 22 || fields[0] == "Z" || fields[0] == "X" {
		return process{}, false
	}
	field := func(n int) int64 { return number(fields[n-3]) } // as numbered in proc(5)
	return process{
		pid: pid, parent: int(field(4)), forked: field(9)&forkedWithoutExec != 0,
		own: field(14) + field(15), reaped: field(16) + field(17), started: field(22), pages: field(24),
	}, true
}

func number(text string) int64 {
	value, _ := strconv.ParseInt(text, 10, 64)
	return value
}
