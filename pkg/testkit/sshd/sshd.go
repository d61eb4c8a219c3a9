// Package sshd runs OpenSSH's own server for integration tests. It needs root.
//
// Each host has a mount namespace with private /etc, /var/lib, /var/spool, /var/log, /run and homes, so that users,
// passwords, sudoers and cimut's state never touch this machine. The rest, with the temporary directory, is shared.
// Whatever was started on the host is killed when the test ends.
package sshd

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"cimut/pkg/loopback/keyfile"
	"cimut/pkg/remote"
)

//go:embed boot.sh
var boot string

// Options describe a host. The zero value is root, by key, on loopback.
type Options struct {
	// User is an ordinary user to create and log in as.
	User string
	// Password is the user's. Config then logs in with it, and Host.Key works too.
	Password string
	// Shell is the user's login shell; /bin/sh by default.
	Shell string
	// Sudo is the user's rule after "ALL=", such as "(ALL) NOPASSWD: ALL". It sets Config.Sudo.
	Sudo string
	// SSHD are lines for sshd_config, which win over the defaults. Match blocks are not possible.
	SSHD []string
	// Network gives the host a network namespace, reached at Host.IP over a veth pair.
	Network bool
	// Setup is a script that root runs on the host before sshd starts.
	Setup string
	// IPv6 listens on ::1. It excludes Network.
	IPv6 bool
}

// Host is a running server.
type Host struct {
	// IP and Port are where it listens.
	IP, Port string
	// Dir is a scratch directory that the user owns, at the same path here and on the host.
	Dir string
	// Key is the file of a private key that the user may log in with.
	Key string
	// HostKey is its Ed25519 key. The private half is in the file /etc/ssh/host_key on the host.
	HostKey ssh.PublicKey

	t      testing.TB
	config remote.Config
	pid    int
	link   string
}

// Start returns when the server accepts connections, and fails the test if it cannot.
func Start(t testing.TB, options Options) *Host {
	t.Helper()
	// Not t.TempDir, which other users cannot enter.
	base, err := os.MkdirTemp("", "cimut-sshd-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(base)) })
	must(t, os.Chmod(base, 0o755))
	h := &Host{t: t, IP: "127.0.0.1", Dir: filepath.Join(base, "scratch"), Key: filepath.Join(base, "id_ed25519")}
	if options.IPv6 {
		h.IP = "::1"
	}
	var enter []string
	if options.Network {
		enter = h.addNetwork()
	} else {
		listener, err := net.Listen("tcp", net.JoinHostPort(h.IP, "0"))
		must(t, err)
		h.Port = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
		listener.Close()
	}
	h.writeFiles(base, options)

	log, err := os.Create(filepath.Join(base, "log"))
	must(t, err)
	defer log.Close()
	argv := append(enter, "unshare", "--mount", "--propagation", "private", "sh", "-euc", boot)
	server := exec.Command(argv[0], argv[1:]...)
	server.Env = []string{
		"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "base=" + base, "user=" + cmp.Or(options.User, "root"),
		"password=" + options.Password, "shell=" + cmp.Or(options.Shell, "/bin/sh"), "rule=" + options.Sudo,
		"setup=" + options.Setup,
	}
	server.Stdout, server.Stderr = log, log
	must(t, server.Start())
	h.pid = server.Process.Pid
	t.Cleanup(func() {
		h.killAll()
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		said, _ := os.ReadFile(log.Name())
		if bytes.Contains(said, []byte("Server listening")) {
			return h
		}
		if namespaceOf(h.pid) == "" || time.Now().After(deadline) {
			t.Fatalf("sshd did not start (it needs root, openssh-server and sudo): %s", said)
		}
	}
}

func (h *Host) writeFiles(base string, options Options) {
	write := func(name, text string) string {
		path := filepath.Join(base, name)
		must(h.t, os.WriteFile(path, []byte(text+"\n"), 0o600))
		return path
	}
	_, err := keyfile.Create(h.Key)
	must(h.t, err)
	hostKey, err := keyfile.Create(filepath.Join(base, "host_key"))
	must(h.t, err)
	h.HostKey = hostKey.PublicKey()
	write("sshd_config", strings.Join(options.SSHD, "\n")+`
ListenAddress `+h.Address()+`
HostKey /etc/ssh/host_key
AuthorizedKeysFile /etc/ssh/authorized_keys
PidFile none
UsePAM no
PermitRootLogin yes
KbdInteractiveAuthentication no
Subsystem sftp /usr/lib/openssh/sftp-server`)
	h.config = remote.Config{
		SSH: cmp.Or(options.User, "root") + "@" + h.Address(), IdentityFile: h.Key, SSHConfig: os.DevNull, Sudo: options.Sudo != "",
		KnownHosts: write("known_hosts", knownhosts.Line([]string{h.Address()}, h.HostKey)),
	}
	if options.Password != "" {
		h.config.IdentityFile, h.config.PasswordFile = "", write("password", options.Password)
	}
}

// Config says how to log in.
func (h *Host) Config() remote.Config { return h.config }

// Address is IP:Port.
func (h *Host) Address() string { return net.JoinHostPort(h.IP, h.Port) }

// Run runs a script on the host as root, without SSH, and returns its output. A failure fails the test.
func (h *Host) Run(script string, args ...string) string {
	h.t.Helper()
	enter := []string{"--target", strconv.Itoa(h.pid), "--mount", "--net", "sh", "-euc", script, "sh"}
	return run(h.t, "nsenter", append(enter, args...)...)
}

// Path is where a file of the host can be read and written from here.
func (h *Host) Path(path string) string { return fmt.Sprintf("/proc/%d/root%s", h.pid, path) }

func run(t testing.TB, program string, args ...string) string {
	t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v: %s", program, args, err, output)
	}
	return string(output)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
