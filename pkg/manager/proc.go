package manager

import (
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"cimut/pkg/procstat"
)

// tick is the unit of times in /proc, the same on every Linux that runs servers.
const tick = 10 * time.Millisecond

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
	processes map[int]procstat.Process
	runnable  map[int]bool
	inodes    map[int][]string
	// sockets are the host's, and inner those in the networks of containers.
	sockets, inner []socket
}

func parseProcessTable(sections map[string]string) processTable {
	table := processTable{processes: map[int]procstat.Process{}, runnable: map[int]bool{}, inodes: parseDescriptors(sections["descriptors"])}
	for line := range strings.FieldsSeq(sections["members"]) {
		if colon := strings.LastIndex(line, ":"); colon > 0 {
			table.members = append(table.members, member{line[:colon], number(line[colon+1:])})
		}
	}
	for line := range strings.Lines(sections["processes"]) {
		if process, ok := procstat.Parse(line); ok {
			table.processes[process.PID] = process
		}
	}
	for line := range strings.Lines(sections["threads"]) {
		path, stat, _ := strings.Cut(line, ":")
		if thread, ok := procstat.Parse(stat); ok && thread.Runnable() {
			table.runnable[pidOfPath(path)] = true
		}
	}
	table.sockets, table.inner = parseSockets(sections["sockets"]), parseSockets(sections["inner sockets"])
	return table
}

// parseSockets takes each socket once, though containers may share a network.
func parseSockets(listing string) (sockets []socket) {
	for line := range strings.Lines(listing) {
		if fields := strings.Fields(line); len(fields) == 3 {
			if s := (socket{parseAddress(fields[0]), fields[1] == "0A", fields[2]}); !slices.Contains(sockets, s) {
				sockets = append(sockets, s)
			}
		}
	}
	return sockets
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
