//go:build integration

package restarter

import (
	"os"
	"testing"

	"cimut/pkg/campaign"
	"cimut/pkg/remote"
)

func labRig(t *testing.T) *rig {
	t.Helper()
	if os.Getenv("LAB_HOST") == "" {
		t.Fatal(`this test needs the lab: eval "$(deploy/lab/lab env)"`)
	}
	host := campaign.Host{Config: remote.Config{
		SSH: "stack@" + os.Getenv("LAB_HOST"), IdentityFile: os.Getenv("LAB_KEY"), KnownHosts: os.Getenv("LAB_KNOWN_HOSTS"), Sudo: true,
	}}
	return newRig(t, campaign.Target{Cloud: os.Getenv("OS_CLOUD"), Hosts: []campaign.Host{host}},
		campaign.Services{Modules: map[string][]string{"cloud": {"devstack@*"}}})
}

func TestLabIsReadyWhenTheRestarterSaysSo(t *testing.T) {
	r := labRig(t)
	restart := r.inject(r.scope("devstack@n-api", "devstack@n-cpu"))
	r.wantUnready(restart)
	// The lab's own check asks the message queue who listens.
	if _, err := r.host().Remote.Output(t.Context(), remote.Command{Script: "lab-ready", Root: true}); err != nil {
		t.Error(err)
	}
	if compute := readinessOf(restart, "devstack@n-cpu"); !compute.Restarted || compute.Seconds == 0 {
		t.Errorf("nova-compute: %+v", compute)
	}
}
