//go:build integration

package systemtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cimut/cmd/cimut/internal/demo"
	"cimut/pkg/campaign"
	"cimut/pkg/testkit/sshd"
	"cimut/pkg/verdict"
)

func TestTwoTargetsDrainOneCampaign(t *testing.T) {
	var targets []campaign.Target
	for _, name := range []string{"one", "two"} {
		target, _ := greeters(t, "right")
		target.Name, target.Vars["left"] = name, target.Vars["right"]
		targets = append(targets, target)
	}
	u, file := newUser(t), filepath.Join(t.TempDir(), "campaign.yaml")
	check(t, demo.Write(file, brief+"repeats: 3\n"+greeting, map[string]any{"targets": targets}))
	u.cimut("run", file).exits(0)

	results, used := map[string]int{}, map[string]int{}
	for _, e := range u.report().Experiments {
		results[fmt.Sprint(e.Fault, " ", e.Verdict)]++
		used[e.Target]++
	}
	if results["refuse functional-impact"] != 3 || results["crash explicit-error"] != 3 || len(used) != 2 {
		t.Errorf("results %v on %v", results, used)
	}
}

func TestARebootHealsWhatNoRestartDoes(t *testing.T) {
	// In its own mount namespace the host has a boot id that the reboot command can change.
	s, _ := newOpenSSHStage(t, sshd.Options{Setup: "echo first >/run/boot_id; mount --bind /run/boot_id /proc/sys/kernel/random/boot_id"})
	file := s.damaging("{reboot: true}")
	reboot := fmt.Sprintf(`"commands":{"reboot":"rm %s/damaged; echo second >/run/boot_id",`, filepath.Dir(file))
	check(t, os.WriteFile(file, []byte(brief+strings.Replace(string(must(os.ReadFile(file))), `"commands":{`, reboot, 1)), 0o600))
	s.cimut("run", file).exits(0)
	if e := s.report().Experiments; len(e) != 2 || !e[0].Has(verdict.Persistent) || e[1].Verdict != verdict.NoEffect {
		t.Errorf("want a persistent fault and a harmless one, got %+v", e)
	}
	s.restored()
}
