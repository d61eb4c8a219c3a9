package sshd

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Cut ends every SSH connection, as a network failure would. Commands go on, and new connections are accepted.
func (h *Host) Cut() { h.signalConnections(syscall.SIGKILL) }

// Stall leaves the present connections open but silent, as a stuck sshd would.
func (h *Host) Stall() { h.signalConnections(syscall.SIGSTOP) }

func (h *Host) signalConnections(signal syscall.Signal) {
	for _, pid := range h.Processes() {
		if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid)); strings.HasPrefix(string(name), "sshd") {
			_ = syscall.Kill(pid, signal)
		}
	}
}

// Processes lists what runs on the host, but for the listening sshd.
func (h *Host) Processes() []int {
	namespace := namespaceOf(h.pid)
	// Before unshare has done its work, the server still shares this machine's namespace.
	if namespace == "" || namespace == namespaceOf(os.Getpid()) {
		return nil
	}
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && pid != h.pid && namespaceOf(pid) == namespace {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (h *Host) killAll() {
	for range 100 {
		pids := h.Processes()
		if len(pids) == 0 {
			return
		}
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

// namespaceOf is empty for a process that has ended.
func namespaceOf(pid int) string {
	namespace, _ := os.Readlink(fmt.Sprintf("/proc/%d/ns/mnt", pid))
	return namespace
}
