//go:build integration

package remote_test

import (
	"context"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pkg/sftp"
	"golang.org/x/sync/errgroup"

	"cimut/pkg/remote"
	"cimut/pkg/secret"
	"cimut/pkg/testkit/sshd"
)

const password = "it's a $ecret 42"

var whoIsRoot = remote.Command{Script: "id -un; cat", Root: true}

func TestOpenSSH(t *testing.T) { checkContract(t, sshd.Start(t, sshd.Options{})) }

func TestOpenSSHRefusals(t *testing.T) {
	checkRefusals(t, sshd.Start(t, sshd.Options{User: "ann"}).Config())
}

func TestFewSessionsAndFewLoginsAtOnce(t *testing.T) {
	host := sshd.Start(t, sshd.Options{User: "ann", SSHD: []string{"MaxSessions 2", "MaxStartups 2"}})
	var group errgroup.Group
	for range 3 {
		client := connect(t, host.Config())
		for range 10 {
			group.Go(func() error {
				_, err := client.Output(t.Context(), remote.Command{Script: "sleep 0.05"})
				return err
			})
		}
	}
	must(t, group.Wait())
}

func TestKeepalivesNoticeSilence(t *testing.T) {
	host := sshd.Start(t, sshd.Options{User: "ann", Network: true})
	for _, silence := range []func(){host.Stall, func() { host.SetReachable(false) }} {
		client := connect(t, host.Config())
		client.Hurry(2 * time.Second)
		stream, err := client.Stream(t.Context(), remote.Command{Script: "sleep 60"})
		must(t, err)
		silence()
		_, err = io.ReadAll(stream)
		fails(t, err, remote.ErrUnreachable, "lost")
		host.SetReachable(true)
		eventually(t, "it reconnects", func() bool {
			_, err := client.Output(t.Context(), remote.Command{Script: "true"})
			return err == nil
		})
	}
}

func TestAStuckSFTPCallEndsWithItsContext(t *testing.T) {
	host := sshd.Start(t, sshd.Options{User: "ann"})
	host.Run(`mkfifo "$1/fifo"`, host.Dir)
	client := connect(t, host.Config())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := client.SFTP(ctx, func(files *sftp.Client) error {
		cancel()
		_, err := files.Open(host.Dir + "/fifo")
		return err
	})
	fails(t, err, context.Canceled, "")
	_, err = client.ReadFile(t.Context(), "/etc/passwd")
	must(t, err)
}

func TestSudo(t *testing.T) {
	for name, options := range map[string]sshd.Options{
		"free":     {User: "ann", Sudo: "(root) NOPASSWD: /bin/sh"},
		"password": {User: "ann", Sudo: "(ALL) ALL", Password: password},
	} {
		t.Run(name, func(t *testing.T) {
			host := sshd.Start(t, options)
			client := connect(t, host.Config())
			contract["cancel ends the command"](t, host, client)
			for range 2 {
				command := whoIsRoot
				command.Stdin = strings.NewReader("input")
				prints(t, client, command, "root\ninput")
			}
			prints(t, client, remote.Command{Script: "id -un"}, "ann\n")
			processes, err := client.Output(t.Context(), remote.Command{Script: "cat /proc/[0-9]*/cmdline 2>&1 || :", Root: true})
			if err != nil || strings.Contains(string(processes), password) {
				t.Fatalf("the password is in the process list, or %v", err)
			}
			if shadow, err := client.ReadFile(t.Context(), "/etc/shadow"); err != nil || !strings.Contains(string(shadow), "ann:") {
				t.Fatal(err)
			}
		})
	}
}

func TestSudoRefusals(t *testing.T) {
	host := sshd.Start(t, sshd.Options{User: "ann", Sudo: "(ALL) ALL", Password: password})
	try := func(config remote.Config) error {
		_, err := connect(t, config).Run(t.Context(), whoIsRoot)
		return err
	}
	config := host.Config()
	config.SFTPServer = "/no/such/server"
	_, err := connect(t, config).ReadFile(t.Context(), "/etc/shadow")
	fails(t, err, nil, "/no/such/server")
	config.IdentityFile, config.PasswordFile = host.Key, ""
	fails(t, try(config), remote.ErrSudo, "a password is required")
	config.SudoPasswordFile = tempFile(t, "not the password")
	fails(t, try(config), remote.ErrSudo, "the password is wrong")
	host.Run("echo 'ann ALL=(root) NOPASSWD: /bin/true' >/etc/sudoers.d/test")
	fails(t, try(host.Config()), remote.ErrSudo, "ann ALL=(root) NOPASSWD: /bin/sh")
	config.Sudo = false
	_, err = connect(t, config).ReadFile(t.Context(), "/etc/shadow")
	fails(t, err, fs.ErrPermission, "/etc/shadow")
}

func TestPasswords(t *testing.T) {
	for name, lines := range map[string][]string{
		"password":             nil,
		"keyboard-interactive": {"UsePAM yes", "PasswordAuthentication no", "KbdInteractiveAuthentication yes"},
	} {
		t.Run(name, func(t *testing.T) {
			config := sshd.Start(t, sshd.Options{User: "ann", Password: password, SSHD: lines}).Config()
			logsIn(t, config)
			if strings.Contains(secret.Mask("said "+password), password) {
				t.Error("the password is not masked")
			}
			config.PasswordFile = ""
			isRefused(t, config, "no terminal")
			config.PasswordEnv = "CIMUT_TEST_PASSWORD"
			t.Setenv(config.PasswordEnv, password)
			logsIn(t, config)
			t.Setenv(config.PasswordEnv, "not the password")
			isRefused(t, config, "the login as ann was refused")
		})
	}
}

// Every shell of the list that is installed is tried, behind a banner.
func TestLoginShells(t *testing.T) {
	for _, name := range []string{"bash", "dash", "tcsh", "fish", "zsh"} {
		shell, err := exec.LookPath(name)
		if err != nil && name != "bash" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			config := sshd.Start(t, sshd.Options{User: "ann", Sudo: "(ALL) NOPASSWD: ALL", Shell: "/etc/noisy", Setup: `
				printf '#!/bin/sh\necho Welcome; printf no-newline; echo Beware >&2\nexec %s "$@"\n' ` + filepath.Clean(shell) + ` >/etc/noisy
				chmod 755 /etc/noisy`}).Config()
			for _, config.Sudo = range []bool{false, true} {
				client := connect(t, config)
				const text = "a!b\\\\ 'c'\n$d"
				result, err := client.Run(t.Context(), remote.Command{Script: "printf %s \"$1\"\necho e >&2", Args: []string{text}, Root: true})
				if err != nil || string(result.Stdout) != text || string(result.Stderr) != "e\n" {
					t.Fatalf("%q, %q, %v", result.Stdout, result.Stderr, err)
				}
				_, err = client.ReadFile(t.Context(), "/etc/passwd")
				must(t, err)
			}
		})
	}
}

func TestAServersBannerAndANoisyBashrc(t *testing.T) {
	client := connect(t, sshd.Start(t, sshd.Options{
		User: "ann", Shell: "/bin/bash", SSHD: []string{"Banner /etc/banner"},
		Setup: "echo Keep out >/etc/banner; echo 'echo Hello; echo Beware >&2' >/home/ann/.bashrc",
	}).Config())
	prints(t, client, remote.Command{Script: "echo in"}, "in\n")
	if content, err := client.ReadFile(t.Context(), "/etc/banner"); err != nil || string(content) != "Keep out\n" {
		t.Fatalf("%q, %v", content, err)
	}
}

func TestAnAccountWithoutAShell(t *testing.T) {
	config := sshd.Start(t, sshd.Options{User: "ann", Shell: "/usr/sbin/nologin"}).Config()
	_, err := connect(t, config).Run(t.Context(), remote.Command{Script: "true"})
	fails(t, err, nil, "the login shell did not run /bin/sh: This account")
}

func BenchmarkCommand(b *testing.B) {
	client := connect(b, sshd.Start(b, sshd.Options{User: "ann", Sudo: "(ALL) NOPASSWD: ALL"}).Config())
	for name, command := range map[string]remote.Command{
		"plain": {Script: ":"}, "sudo": {Script: ":", Root: true}, "10kB": {Script: strings.Repeat("# comment\n", 1000)},
	} {
		prints(b, client, command, "")
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				prints(b, client, command, "")
			}
		})
	}
}
