//go:build integration

package systemtest

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"cimut/pkg/verdict"
)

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

func TestLabShowsWhatAStatusCheckMissesAndIsLeftAsItWas(t *testing.T) {
	// Networks come first, since a Neutron that has just started fails to list ports.
	const state = `find /opt/stack/nova -type f ! -name '*.pyc' | sort | xargs sha256sum | sha256sum
		. openrc; openstack server list --all-projects -f value; openstack network list -f value; openstack port list -f value; ls /etc/systemd/system`
	before := onLab(t, state)
	u := newUser(t)
	u.flags = nil
	u.cimut("run", "../../../examples/lab/campaign.yaml", "--fail-on", "unexpected").exitsWithin(15*time.Minute, 0)

	want := map[string][]verdict.Flag{"leaked-port": {verdict.Silent, verdict.Residue}, "port-refused": {verdict.Propagated}}
	for _, entry := range u.report().Experiments {
		for _, flag := range want[entry.Fault] {
			if !entry.Has(flag) {
				t.Errorf("%s has the flags %v, and not %s", entry.Fault, entry.Flags, flag)
			}
		}
	}
	if diff := cmp.Diff(before, onLab(t, state)); diff != "" {
		t.Errorf("the lab has changed (-before +after):\n%s", diff)
	}
}
