// Package kolla runs a small stand-in for Nova in Podman's containers, laid out as Kolla does it.
// It needs what package sshd needs, and podman, crun and dumb-init. The containers borrow this machine's /usr.
package kolla

import (
	_ "embed"
	"fmt"
	"strings"
	"testing"
	"time"

	"cimut/pkg/testkit/sshd"
)

const (
	// Engine runs the containers.
	Engine = "podman"
	// Root holds the package nova in each container.
	Root = "/var/lib/kolla/venv/lib/python3.11/site-packages"
	// API is a file that both containers have, and only nova_api loads.
	API = Root + "/nova/api.py"
)

//go:embed boot.sh
var boot string

var ports = map[string]int{"nova_api": 8774, "nova_compute": 8775}

// Host runs the containers nova_api and nova_compute, which share its network.
type Host struct {
	*sshd.Host
	t testing.TB
}

// Start returns when both containers listen.
func Start(t testing.TB) *Host {
	t.Helper()
	h := &Host{sshd.Start(t, sshd.Options{Network: true, User: "kolla", Sudo: "(ALL) NOPASSWD: ALL"}), t}
	t.Cleanup(func() { h.Run(`for id in $(` + Engine + ` ps -aq); do ` + Engine + ` stop -t 0 "$id"; done`) })
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(h.Run(Engine + ` ps -a; for id in $(` + Engine + ` ps -aq); do ` + Engine + ` logs --tail 20 "$id"; done`))
		}
	})
	h.Run(boot)
	for name := range ports {
		h.Create(name, "localhost/nova")
	}
	return h
}

// Create runs a container in place of any of that name, and returns when it listens. Options add to the usual ones.
func (h *Host) Create(name, image string, options ...string) {
	h.t.Helper()
	h.Run(Engine+` stop -t 0 "$1" || :; `+Engine+` rm -f "$1" || :`, name)
	h.Run(fmt.Sprintf(`%s run -d --name %s --pull never --user 42436:42400 -v /usr:/usr:ro -v kolla_logs:/var/log/kolla \
		-e PYTHONPATH=/var/lib/kolla/venv/lib/python3/site-packages "$@" %s dumb-init --single-child -- python3 -m nova.service %[2]s %[4]d`,
		Engine, name, image, ports[name]), options...)
	h.AwaitListening(name)
}

// AwaitListening returns when a container has loaded its code.
func (h *Host) AwaitListening(name string) {
	h.t.Helper()
	h.Await(name+" listens", func() bool {
		sockets := h.Run(`cat "/proc/$(`+Engine+` inspect -f '{{.State.Pid}}' "$1")/net/tcp" || :`, name)
		return strings.Contains(sockets, fmt.Sprintf(":%04X 00000000:0000 0A", ports[name]))
	})
}

// Await polls for far longer than anything takes.
func (h *Host) Await(what string, holds func() bool) {
	h.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.t.Fatalf("timed out waiting until %s", what)
		}
	}
}

// Sources describes a running container's package nova, to the byte and with modes and owners, and all that cimut may have left.
func (h *Host) Sources(name string) string {
	h.t.Helper()
	return h.Run(Engine+` exec -u 0 "$1" sh -c 'cd "$1/nova" && sha256sum *.py && stat -c "%n %a %u:%g %Y" *.py && find / . -maxdepth 1 -name ".cimut*"' sh "$2"`, name, Root)
}
