package manager

import (
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

// tick is the unit of times in /proc, the same on every Linux that runs servers.
const tick = 10 * time.Millisecond

// stat is a line of /proc/PID/stat.
type stat struct {
	pid     int
	state   string
	cpu     time.Duration
	started string
}

func (s stat) dead() bool { return s.state == "Z" || s.state == "X" }

func parseStat(line string) (stat, bool) {
	pid, _, _ := strings.Cut(line, " ")
	// The command's name may itself hold spaces and brackets.
	fields := strings.Fields(line[strings.LastIndex(line, ")")+1:])
	if len(fields) < 20 {
		return stat{}, false
	}
	cpu := time.Duration(number(fields[11])+number(fields[12])) * tick
	return stat{pid: number(pid), state: fields[0], cpu: cpu, started: fields[19]}, true
}

type member struct {
	group string
	pid   int
}

// socket is a listener, or else a connection to a message queue.
type socket struct {
	local     netip.AddrPort
	listening bool
	inode     string
}

// processTable is what inspect.sh read from /proc. Its maps are by pid.
type processTable struct {
	members   []member
	processes map[int]stat
	runnable  map[int]bool
	inodes    map[int][]string
	sockets   []socket
}

func parseProcessTable(sections map[string]string) processTable {
	table := processTable{processes: map[int]stat{}, runnable: map[int]bool{}, inodes: parseDescriptors(sections["descriptors"])}
	for line := range strings.FieldsSeq(sections["members"]) {
		if colon := strings.LastIndex(line, ":"); colon > 0 {
			table.members = append(table.members, member{line[:colon], number(line[colon+1:])})
		}
	}
	for line := range strings.Lines(sections["processes"]) {
		if process, ok := parseStat(line); ok {
			table.processes[process.pid] = process
		}
	}
	for line := range strings.Lines(sections["threads"]) {
		if thread, ok := parseStat(line); ok && (thread.state == "R" || thread.state == "D") {
			table.runnable[pidOfPath(line)] = true
		}
	}
	for line := range strings.Lines(sections["sockets"]) {
		if fields := strings.Fields(line); len(fields) == 3 {
			table.sockets = append(table.sockets, socket{parseAddress(fields[0]), fields[1] == "0A", fields[2]})
		}
	}
	return table
}

func pidOfPath(path string) int {
	pid, _, _ := strings.Cut(strings.TrimPrefix(path, "/proc/"), "/")
	return number(pid)
}

// parseDescriptors finds each process's sockets in a long listing of /proc/PID/fd directories.
func parseDescriptors(listing string) map[int][]string {
	inodes := map[int][]string{}
	pid := 0
	for line := range strings.SplitSeq(listing, "\n") {
		if strings.HasPrefix(line, "/proc/") {
			pid = pidOfPath(line)
		} else if _, inode, found := strings.Cut(line, "-> socket:["); found {
			inodes[pid] = append(inodes[pid], strings.TrimSuffix(inode, "]"))
		}
	}
	return inodes
}

// parseAddress reads an address of /proc/net/tcp, as little-endian machines print it.
func parseAddress(text string) netip.AddrPort {
	host, portText, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(host)
	for word := range slices.Chunk(raw, 4) {
		slices.Reverse(word)
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}
