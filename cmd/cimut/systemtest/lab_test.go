//go:build integration

package systemtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const paperCampaign = "../../../examples/paper/campaign.yaml"

// onLab runs a command on the lab that the environment names.
func onLab(t *testing.T, command string) string {
	t.Helper()
	if os.Getenv("LAB_SSH_CONFIG") == "" {
		t.Fatal(`this test needs the lab: eval "$(deploy/lab/lab up)"`)
	}
	output, err := exec.Command("ssh", "-F", os.Getenv("LAB_SSH_CONFIG"), os.Getenv("OS_CLOUD"), command).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return strings.TrimSpace(string(output))
}

func TestLabRunsPartOfThePaperAndIsLeftAsItWas(t *testing.T) {
	const state = `find /opt/stack/nova -type f ! -name '*.pyc' | sort | xargs sha256sum | sha256sum
		. openrc; openstack server list --all-projects -f value; openstack port list -f value; ls /etc/systemd/system`
	before := onLab(t, state)
	u := newUser(t)
	u.flags = nil
	once := t.TempDir() + "/campaign.yaml"
	text := strings.NewReplacer("repeats: 2", "repeats: 1\nfault_free: {runs: 1}", "faults.yaml", must(filepath.Abs(filepath.Dir(paperCampaign)))+"/faults.yaml")
	check(t, os.WriteFile(once, []byte(text.Replace(string(must(os.ReadFile(paperCampaign))))), 0o600))
	u.cimut("run", once, "--only", "1899581,1906941,1569039").exitsWithin(15*time.Minute, 0)

	got := map[string]string{}
	for _, entry := range u.report().Experiments {
		got[entry.Fault] = string(entry.Verdict)
	}
	want := map[string]string{"1899581": "functional-impact", "1906941": "not-activated", "1569039": "explicit-error"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("verdicts (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(before, onLab(t, state)); diff != "" {
		t.Errorf("the lab has changed (-before +after):\n%s", diff)
	}
}
