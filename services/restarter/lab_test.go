//go:build integration

package restarter

import (
	"os"
	"testing"

	"cimut/pkg/campaign"
	"cimut/pkg/remote"
	"cimut/pkg/testkit/lab"
)

func labRig(t *testing.T) *rig {
	t.Helper()
	host := campaign.Host{Config: lab.Login(t)}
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
