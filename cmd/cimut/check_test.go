package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cimut/cmd/cimut/internal/exit"
)

func TestCheckListsEveryProblemOrPasses(t *testing.T) {
	h, source := loopbackHostCommands(t)
	dir := filepath.Dir(source)
	h.write(dir+"/m.py", "x = 1\n")
	check := func(want exit.Code, pid int, faults string, says ...string) {
		t.Helper()
		h.write(dir+"/c.yaml", fmt.Sprintf(`targets: [{hosts: [{ssh: %q, identity_file: %q, known_hosts: %q, ssh_config: %q, state_dir: %q}]}]
source_root: %q
services: {manager: command, modules: {shop: api}, commands: {restart: "true {service}", pid: "echo %d {service}"}}
workload: {command: {name: smoke, run: "true"}}
faults:
`, h.config.SSH, h.config.IdentityFile, h.config.KnownHosts, os.DevNull, h.stateDir, dir, pid)+faults)
		output, code := h.launch([]string{"check", dir + "/c.yaml"})
		for _, part := range says {
			if code != want || !strings.Contains(output, part) {
				t.Errorf("exit %d, want %d and %q:\n%s", code, want, part, output)
			}
		}
	}
	check(exit.Usage, 99999999, `- {id: text, file: m.py, line: 1, original: y, mutated: z}
- {id: file, file: none.py, original: x, mutated: y}`, "c.yaml:3: ", "c.yaml:6: ", "c.yaml:7: ")
	check(exit.Done, os.Getpid(), `- {id: good, file: m.py, line: 1, original: "1", mutated: "2"}`, "1 fault")
	h.holds(dir+"/m.py", "x = 1\n")
	if _, err := os.Stat(h.stateDir); err == nil {
		t.Error("the state directory was made")
	}
}
