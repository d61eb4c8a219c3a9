//go:build integration

package systemtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cimut/pkg/archive"
	"cimut/pkg/testkit/kolla"
)

const novaFaults = `faults:
  - {id: error, file: nova/api.py, line: 8, original: "200", mutated: "undefined"}
  - {id: crash, file: nova/api.py, line: 1, original: logging, mutated: nothing}
`

func TestKollasContainersFromInitToTheReport(t *testing.T) {
	host, u, dir := kolla.Start(t), newUser(t), t.TempDir()
	sources := func() string { return host.Sources("nova_api") + host.Sources("nova_compute") }
	original, login := sources(), host.Config()
	file, export := filepath.Join(dir, "campaign.yaml"), filepath.Join(dir, "export")
	onHost := func(command string, args ...string) *process {
		flags := []string{command, login.SSH, "--sudo", "-i", login.IdentityFile, "--known-hosts", login.KnownHosts, "-F", os.DevNull}
		return launch(t, "cimut", append(flags, args...)...)
	}
	onHost("verify", "podman:nova_api:/absent.py:1").exits(2, "nova_api has no file /absent.py")
	onHost("mutate", "podman:nova_api:"+strings.Replace(kolla.API, "python3.11", "python3", 1)+":8", "--expect", "200", "--to", "503").exits(0)
	onHost("verify", "podman:nova_api:"+kolla.API+":8", "--expect", "503").exits(0)
	onHost("restore").exits(0, "podman:nova_api:"+kolla.API)

	onHost("init", "--cloud=", "--services", "nova_*", "-o", file).exits(0, "for nova.")
	u.cimut("scan", "--campaign", file, "nova").exits(0, "nova/api.py")
	check(t, os.WriteFile(filepath.Join(dir, "faults.yaml"), []byte(novaFaults), 0o600))
	u.cimut("run", file).exits(0, "containers get no survey")
	if now := sources(); now != original {
		t.Errorf("the sources were\n%s\nand are\n%s", original, now)
	}

	verdicts := map[string]string{}
	for _, e := range u.report().Experiments {
		verdicts[e.Fault] = fmt.Sprint(e.Verdict, " ", e.Mode, " ", len(e.ServicesDown))
	}
	if want := "map[crash:explicit-error edit 1 error:functional-impact edit 0]"; fmt.Sprint(verdicts) != want {
		t.Errorf("got %v, want %s", verdicts, want)
	}
	u.cimut("export", export).exits(0)
	_, records, err := archive.Read(export)
	check(t, err)
	var seen strings.Builder
	for _, r := range records {
		for _, group := range r.Observation.Logs {
			fmt.Fprintln(&seen, r.Experiment.Fault, group.Name, group.Signature)
		}
		for _, usage := range r.Closing.Usage {
			fmt.Fprintln(&seen, "sampled", usage.Name)
		}
	}
	// One error is in a file on a volume, and the other in the container's output.
	for _, want := range []string{"error nova_api NameError", "crash nova_api ModuleNotFoundError", "sampled nova_api", "sampled nova_compute"} {
		if !strings.Contains(seen.String(), want) {
			t.Errorf("no %q in:\n%s", want, &seen)
		}
	}
}
