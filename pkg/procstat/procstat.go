// Package procstat reads a line of /proc/PID/stat that came from another machine.
package procstat

import (
	"strconv"
	"strings"
)

// forkedWithoutExec is the kernel's PF_FORKNOEXEC.
const forkedWithoutExec = 0x40

// Process is what a line says. Times are in clock ticks.
type Process struct {
	PID, Parent int
	state       string
	// Forked tells a server's workers from the programs that it runs.
	Forked bool
	// Own is its CPU time, and Reaped that of the children it has waited for.
	Own, Reaped int64
	// Started counts from boot. With PID, it names a process for good.
	Started int64
	// Pages is its resident memory.
	Pages int64
}

// Runnable reports whether it is running, or waiting for a processor or the disk.
func (p Process) Runnable() bool { return p.state == "R" || p.state == "D" }

// Parse refuses any other kind of line, and that of a process which has ended.
func Parse(line string) (Process, bool) {
	first, _, _ := strings.Cut(line, " (")
	pid, err := strconv.Atoi(first)
	// A program's name may hold spaces and brackets, so fields count from the last bracket.
	fields := strings.Fields(line[strings.LastIndexByte(line, ')')+1:])
	if err != nil || len(fields) < 22 || fields[0] == "Z" || fields[0] == "X" {
		return Process{}, false
	}
	field := func(n int) int64 { // as numbered in proc(5)
		value, _ := strconv.ParseInt(fields[n-3], 10, 64)
		return value
	}
	return Process{
		PID: pid, Parent: int(field(4)), state: fields[0], Forked: field(9)&forkedWithoutExec != 0,
		Own: field(14) + field(15), Reaped: field(16) + field(17), Started: field(22), Pages: field(24),
	}, true
}
