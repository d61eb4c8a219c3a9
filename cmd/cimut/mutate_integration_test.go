//go:build integration

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/testkit/sshd"
)

func TestHostCommandsOverOpenSSH(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "cimut")
	if output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	const sudo, original = "(ALL) NOPASSWD: ALL", "x = 1\r\ny = 'caf\xe9'"
	// start makes a host with a file, in a directory of the same owner.
	start := func(t *testing.T, options sshd.Options, owner string) (h hostCommands, host *sshd.Host, file string) {
		host = sshd.Start(t, options)
		h = hostCommands{T: t, config: host.Config(), launch: func(args []string) (string, exit.Code) {
			command := exec.Command(binary, args...)
			command.Env = []string{"HOME=" + t.TempDir()} // each run is from a machine that knows nothing
			output, _ := command.CombinedOutput()
			return string(output), exit.Code(command.ProcessState.ExitCode())
		}}
		file = host.Dir + "/src/m.py"
		host.Run(`mkdir "$1/src"`, host.Dir)
		h.write(file, original)
		host.Run(`chown -R "$2:" "$1/src"; chmod 2750 "$1/src/m.py"`, host.Dir, owner)
		return h, host, file
	}
	await := func(h hostCommands, host *sshd.Host) {
		h.Helper()
		for deadline := time.Now().Add(30 * time.Second); len(host.Processes()) > 0; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				h.Fatal("something still runs on the host")
			}
		}
	}

	for name, c := range map[string]struct {
		options sshd.Options
		owner   string
	}{
		"key, own file":         {sshd.Options{User: "stack"}, "stack"},
		"password, own file":    {sshd.Options{User: "stack", Password: "s3cret-word", Shell: "/bin/bash"}, "stack"},
		"key, sudo, own file":   {sshd.Options{User: "stack", Sudo: sudo}, "stack"},
		"password, root's file": {sshd.Options{User: "stack", Password: "s3cret-word", Sudo: sudo}, "root"},
	} {
		t.Run(name, func(t *testing.T) {
			h, host, file := start(t, c.options, c.owner)
			check := func(want string) {
				t.Helper()
				h.holds(file, want)
				if got := host.Run(`stat -c '%U:%G %a' "$1"`, file); got != c.owner+":"+c.owner+" 2750\n" {
					t.Fatalf("owner and mode are %s", got)
				}
			}
			h.expect(exit.Done, "y = 'café'", "verify", file+":2", "--expect", "é")
			h.expect(exit.Done, "", "mutate", file+":1", "--expect", "1", "--to", "2")
			check(strings.Replace(original, "1", "2", 1))
			h.expect(exit.Done, "restored "+file, "restore")
			check(original)
			await(h, host)
			h.expect(exit.Done, "", "mutate", file+":1", "--to", "pass", "--for", "2s")
			await(h, host)
			check(original)
			h.expect(exit.Done, "undone by the deadline", "log")
		})
	}

	t.Run("root and a user share one host", func(t *testing.T) {
		root, host, file := start(t, sshd.Options{User: "stack", Sudo: sudo}, "stack")
		user := root
		user.config.Sudo = false
		user.expect(exit.Done, "", "mutate", file+":1", "--to", "a")
		root.expect(exit.Failed, "is held by", "mutate", file+":1", "--to", "b")
		root.expect(exit.Done, "restored "+file, "restore")
		root.expect(exit.Done, "", "mutate", file+":1", "--to", "b")
		user.expect(exit.Failed, "is held by", "mutate", file+":1", "--to", "a")
		user.expect(exit.Dirty, "add --sudo", "restore")
		root.expect(exit.Done, "restored "+file, "restore")
		user.expect(exit.Done, "nothing is mutated", "restore")
		root.holds(file, original)
		if log := root.expect(exit.Done, "", "log"); strings.Count(log, "undone by cimut restore") != 2 {
			t.Errorf("the log lacks one of the two journals:\n%s", log)
		}

		host.Run(`chown root "$1"; chmod 644 "$1"`, file)
		user.expect(exit.Usage, "belongs to root", "mutate", file+":1", "--to", "a")
		root.stateDir = host.Dir + "/state"
		root.expect(exit.Usage, "root cannot trust", "mutate", file+":1", "--to", "a")
	})

	t.Run("Ctrl-C leaves no half state", func(t *testing.T) {
		h, host, file := start(t, sshd.Options{}, "root")
		began := time.Now()
		h.expect(exit.Done, "", "mutate", file+":1", "--to", "x = 2")
		whole := time.Since(began)
		for step := range 8 {
			h.expect(exit.Done, "", "restore")
			await(h, host)
			command := exec.Command(binary, h.args("mutate", file+":1", "--to", "x = 2")...)
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
			time.AfterFunc(whole*time.Duration(step)/8, func() { _ = command.Process.Signal(syscall.SIGINT) })
			if command.Wait() == nil {
				h.holds(file, strings.Replace(original, "1", "2", 1))
			} else {
				h.holds(file, original)
				await(h, host)
			}
		}
	})
}
