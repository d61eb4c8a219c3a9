package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/journal"
	"cimut/pkg/loopback"
	"cimut/pkg/remote"
)

// hostCommands runs verify, mutate, restore and log against one host.
type hostCommands struct {
	*testing.T
	config   remote.Config
	stateDir string
	server   *loopback.Server
	launch   func(args []string) (output string, code exit.Code)
}

func (h hostCommands) args(command string, rest ...string) []string {
	args := []string{
		command, h.config.SSH, "-i", h.config.IdentityFile, "--known-hosts", h.config.KnownHosts,
		"-F", os.DevNull, "--password-file", h.config.PasswordFile,
	}
	if h.config.Sudo {
		args = append(args, "--sudo")
	}
	if h.stateDir != "" && command != "verify" {
		args = append(args, "--state-dir", h.stateDir)
	}
	return append(args, rest...)
}

// expect runs a command, and checks its exit code and a part of what it said.
func (h hostCommands) expect(code exit.Code, said, command string, rest ...string) string {
	h.Helper()
	output, got := h.launch(h.args(command, rest...))
	if got != code || !strings.Contains(output, said) {
		h.Fatalf("%s %q: exit %d, want %d and %q:\n%s", command, rest, got, code, said, output)
	}
	return output
}

func (h hostCommands) write(file, content string) {
	h.Helper()
	if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
		h.Fatal(err)
	}
}

func (h hostCommands) holds(file, want string) {
	h.Helper()
	if got, err := os.ReadFile(file); string(got) != want {
		h.Fatalf("%s holds %q, want %q (%v)", file, got, want, err)
	}
}

func loopbackHostCommands(t *testing.T) (h hostCommands, file string) {
	server, err := loopback.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	h = hostCommands{T: t, server: server, config: server.Config(), stateDir: filepath.Join(t.TempDir(), "state")}
	h.launch = func(args []string) (string, exit.Code) {
		var output bytes.Buffer
		root := newRootCommand()
		root.SetArgs(args)
		root.SetOut(&output)
		root.SetErr(&output)
		err := root.Execute()
		if err != nil {
			output.WriteString(err.Error())
		}
		return output.String(), exit.Of(err)
	}
	t.Cleanup(func() {
		h.launch(h.args("restore", "--keep-changed"))
		server.Close()
	})
	return h, filepath.Join(t.TempDir(), "a:b.py")
}

func TestMutateChangesOnlyTheEditedBytes(t *testing.T) {
	h, file := loopbackHostCommands(t)
	for _, c := range []struct{ name, before, line, expect, to, after string }{
		{"Latin-1", "# coding: latin-1\nx = 'caf\xe9'\n", "2", "café", "thé", "# coding: latin-1\nx = 'th\xe9'\n"},
		{"BOM", "\ufeffx = 1\n", "1", "", "y = 2", "\ufeffy = 2\n"},
		{"CRLF", "a\r\nb\r\nc\r\n", "2", "", "x\ny", "a\r\nx\r\ny\r\nc\r\n"},
		{"no final newline", "a\nb", "2", "b", "", "a\n"},
		{"empty line", "a\r\n\r\nb\r\n", "2", "", "x", "a\r\nx\r\nb\r\n"},
		{"repeated line", "aa\naa\n", "2", "", "b", "aa\nb\n"},
	} {
		t.Log(c.name)
		h.write(file, c.before)
		args := []string{file + ":" + c.line, "--to", c.to}
		if c.expect != "" {
			args = append(args, "--expect", c.expect)
		}
		h.expect(exit.Done, "in 1h", "mutate", args...)
		h.holds(file, c.after)
		h.expect(exit.Done, "restored "+file, "restore")
		h.holds(file, c.before)
	}
}

func TestMutateAndVerifyRefuseBadInput(t *testing.T) {
	h, file := loopbackHostCommands(t)
	h.write(file, "x = x + 1\n")
	h.expect(exit.Done, "x = x + 1\n", "verify", file+":1", "--expect", "+ 1")
	h.expect(exit.Failed, "x = x + 1\n", "verify", file+":1", "--expect", "- 1")
	h.expect(exit.Usage, "ends at line 1", "verify", file+":2")
	h.expect(exit.Usage, "absent", "verify", file+"absent:1")
	for said, args := range map[string][]string{
		"FILE:LINE":         {file + ":0"},
		"not in the file":   {file + ":1", "--expect", "y"},
		"one of 1, 5":       {file + ":1", "--expect", "x"},
		"--expect is empty": {file + ":1", "--expect", ""},
		"same as the old":   {file + ":1", "--expect", "1"},
		"--for":             {file + ":1", "--for", "0s"},
	} {
		h.expect(exit.Usage, said, "mutate", append(args, "--to", "1")...)
	}
	h.holds(file, "x = x + 1\n")
	h.expect(exit.Done, "nothing is mutated", "restore")
	h.expect(exit.Done, "no mutation", "log")
	if _, err := os.Stat(h.stateDir); err == nil {
		t.Error("the state directory was made")
	}
}

func TestMutationsStackAndAreLogged(t *testing.T) {
	h, file := loopbackHostCommands(t)
	h.write(file, "a\nb\n")
	h.expect(exit.Done, "", "mutate", file+":1", "--to", "A\x1b[2J")
	h.expect(exit.Done, "found on line 2", "mutate", file+":1", "--expect", "b", "--to", "B")
	h.holds(file, "A\x1b[2J\nB\n")
	h.expect(exit.Done, file+":1  STILL MUTATED\n  - a\n  + A\\x1b[2J\n", "log")
	h.expect(exit.Done, "ended the hold", "restore")
	h.holds(file, "a\nb\n")
	var entries []journal.Entry
	err := json.Unmarshal([]byte(h.expect(exit.Done, "", "log", "--format", "json")), &entries)
	if err != nil || len(entries) != 2 || entries[1].Line != 2 || entries[0].Undone.IsZero() || entries[1].Outcome != journal.Revoked {
		t.Fatalf("%+v, %v", entries, err)
	}
}

func TestRestoreLeavesSomeoneElsesChange(t *testing.T) {
	h, file := loopbackHostCommands(t)
	h.write(file, "a\n")
	h.expect(exit.Done, "", "mutate", file+":1", "--to", "b")
	h.write(file, "deployed\n")
	h.expect(exit.Dirty, "--keep-changed", "restore")
	other := file + ".other"
	h.write(other, "a\n")
	h.expect(exit.Dirty, "left the host mutated ("+file, "mutate", other+":1", "--to", "b")
	h.holds(other, "a\n")
	h.expect(exit.Done, "kept "+file, "restore", "--keep-changed")
	h.holds(file, "deployed\n")
}
