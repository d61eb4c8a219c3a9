//go:build integration

package remote_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"cimut/pkg/testkit/sshd"
)

// sitAtTerminal makes a new terminal the standard input and error, and types an answer after each question.
func sitAtTerminal(t *testing.T, dialogue ...[2]string) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	must(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	stdin, stderr := os.Stdin, os.Stderr
	os.Stdin, os.Stderr = terminal, terminal
	hangUp := time.AfterFunc(time.Minute, func() { _, _ = keyboard.WriteString("\x04") })
	unasked := make(chan int)
	go func() {
		screen, chunk := "", make([]byte, 1024)
		for len(dialogue) > 0 {
			n, err := keyboard.Read(chunk)
			if err != nil {
				break
			}
			if screen += string(chunk[:n]); strings.Contains(screen, dialogue[0][0]) {
				_, _ = keyboard.WriteString(dialogue[0][1] + "\n")
				screen, dialogue = "", dialogue[1:]
			}
		}
		unasked <- len(dialogue)
	}()
	t.Cleanup(func() {
		os.Stdin, os.Stderr = stdin, stderr
		hangUp.Stop()
		terminal.Close()
		if left := <-unasked; left > 0 {
			t.Errorf("%d questions were not asked", left)
		}
		keyboard.Close()
	})
}

func TestATerminalIsAskedOnce(t *testing.T) {
	host := sshd.Start(t, sshd.Options{User: "ann", Password: password, Sudo: "(ALL) ALL"})
	config := host.Config()
	config.KnownHosts, config.PasswordFile = tempFile(t, ""), ""
	sitAtTerminal(t, [2]string{"(yes/no)", "yes"}, [2]string{"Password of ann@", password})
	client := connect(t, config)
	prints(t, client, whoIsRoot, "root\n")
	host.Cut()
	prints(t, client, whoIsRoot, "root\n")
}

func TestATerminalGivesSudosPasswordAfterALoginByKey(t *testing.T) {
	host := sshd.Start(t, sshd.Options{User: "ann", Password: password, Sudo: "(ALL) ALL"})
	config := host.Config()
	config.IdentityFile, config.PasswordFile = host.Key, ""
	sitAtTerminal(t, [2]string{"Password of ann@", password})
	prints(t, connect(t, config), whoIsRoot, "root\n")
}

func TestATerminalRefusesAHostKeyAndUnlocksAKey(t *testing.T) {
	host := sshd.Start(t, sshd.Options{User: "ann"})
	locally(t, `ssh-keygen -p -a 1 -N "open sesame" -f "$1"`, host.Key)
	sitAtTerminal(t, [2]string{"(yes/no)", "no"}, [2]string{"Passphrase for", "open sesame"})
	config := host.Config()
	config.KnownHosts = tempFile(t, "")
	isRefused(t, config, "is not in")
	logsIn(t, host.Config())
}
