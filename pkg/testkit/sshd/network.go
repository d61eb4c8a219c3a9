package sshd

import (
	"fmt"
	"math/rand/v2"
)

// addNetwork makes a namespace with an address from the range kept for tests (RFC 2544),
// and returns the command that enters it.
func (h *Host) addNetwork() []string {
	subnet := rand.IntN(1 << 14)
	address := func(last int) string { return fmt.Sprintf("198.19.%d.%d", subnet>>6, subnet&63<<2+last) }
	h.link, h.IP, h.Port = fmt.Sprintf("cimut%d", subnet), address(2), "22"
	run(h.t, "ip", "netns", "add", h.link)
	h.t.Cleanup(func() { run(h.t, "ip", "netns", "delete", h.link) })
	run(h.t, "sh", "-euc", `
		ip link add "$1" type veth peer name eth0 netns "$1"
		ip address add "$2/30" dev "$1"
		ip link set "$1" up
		ip -n "$1" address add "$3/30" dev eth0
		ip -n "$1" link set eth0 up
		ip -n "$1" link set lo up`, "sh", h.link, address(1), h.IP)
	return []string{"nsenter", "--net=/run/netns/" + h.link}
}

// SetReachable unplugs a host that has Options.Network, or plugs it in again.
// This side keeps its route, so that no packet for the host leaves by another.
func (h *Host) SetReachable(reachable bool) {
	h.t.Helper()
	run(h.t, "ip", "-n", h.link, "link", "set", "eth0", map[bool]string{true: "up", false: "down"}[reachable])
}
