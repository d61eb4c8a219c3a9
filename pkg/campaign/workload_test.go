package campaign

import (
	"slices"
	"strings"
	"testing"
)

func TestWorkloadProblems(t *testing.T) {
	steps := func(names ...string) Workload {
		return Workload{OpenStack: &OpenStackWorkload{Steps: names, Image: "halt", Flavor: "small"}}
	}
	web := func(steps ...HTTPStep) Workload { return Workload{HTTP: steps} }
	saving := HTTPStep{Name: "make", URL: "{base}/items", Save: map[string]string{"id": "id"}}
	for _, c := range []struct {
		workload    Workload
		path, cause string
	}{
		{steps(), "", ""},
		{steps("network", "keypair", "server-life-cycle", "create-volume"), "", ""},
		{web(saving, HTTPStep{Name: "show", URL: "http://shop.test:{port}/{id}?{{text}}"}), "", ""},
		{Workload{}, "workload", "no steps"},
		{Workload{Rate: 2, HTTP: []HTTPStep{saving}}, "workload.rate", "needs a duration"},
		{Workload{Clients: -1, HTTP: []HTTPStep{saving}}, "workload.clients", "between"},
		{Workload{OpenStack: &OpenStackWorkload{Flavor: "small"}}, "workload.openstack.image", "required"},
		{Workload{OpenStack: &OpenStackWorkload{Scenario: "boot"}}, "workload.openstack.scenario", "create-delete-server"},
		{steps("stop-server"), "workload.openstack.steps[0]", "needs a server"},
		{steps("create-server", "start-server"), "workload.openstack.steps[1]", "SHUTOFF"},
		{steps("create-image", "image"), "workload.openstack.steps[1]", "one image at a time"},
		{steps("create-network", "create-subnet", "delete-network"), "workload.openstack.steps[2]", "after delete-subnet"},
		{web(HTTPStep{Name: "a", URL: "shop.test/items"}), "workload.http[0].url", "http://"},
		{web(HTTPStep{Name: "a", URL: "http://me:pw@shop.test/"}), "workload.http[0].url", "password"},
		{web(HTTPStep{Name: "a", URL: "{base}/{id}"}), "workload.http[0]", "{id}"},
		{web(saving, HTTPStep{Name: "a", URL: "{base}{id}"}), "workload.http[1].url", "choose the host"},
		{web(saving, saving), "workload.http[1].name", "already"},
		{Workload{Command: []CommandStep{{Name: "a"}}}, "workload.command[0].run", "required"},
	} {
		got := append(c.workload.validate(), c.workload.ProblemsOn(Target{Vars: map[string]string{"base": "", "port": ""}})...)
		if c.path == "" && len(got) > 0 || c.path != "" && (len(got) != 1 || got[0].Path != c.path || !strings.Contains(got[0].Cause, c.cause)) {
			t.Errorf("problems = %+v, want %s: %s", got, c.path, c.cause)
		}
	}
}

func TestOpenStackStepsEndByDeletingWhatIsLeft(t *testing.T) {
	got := Workload{OpenStack: &OpenStackWorkload{Steps: []string{"create-keypair", "create-server", "volume"}}}.StepNames()
	want := []string{"create-keypair", "create-server", "create-volume", "delete-volume", "delete-server", "delete-keypair"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
