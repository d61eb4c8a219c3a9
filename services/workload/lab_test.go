//go:build integration

package workload

import (
	"context"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"cimut/pkg/campaign"
	"cimut/pkg/cloud"
	"cimut/pkg/evidence"
	"cimut/pkg/remote"
	"cimut/pkg/testkit/lab"
	"cimut/services/workload/internal/step"
)

func labRig(t testing.TB, steps ...string) *rig {
	t.Helper()
	login := lab.Login(t)
	login.Sudo = false
	r := newRig(t,
		campaign.Workload{OpenStack: &campaign.OpenStackWorkload{Steps: steps, Image: "halt", Flavor: "m1.small", Network: "private"}},
		campaign.Target{Hosts: []campaign.Host{{Config: login}}})
	t.Cleanup(func() {
		if err := Sweep(context.Background(), r.env, r.plan, "one"); err != nil {
			t.Error(err)
		}
	})
	return r
}

// labAdmin returns a way to call the lab behind the workload's back.
func labAdmin(t *testing.T) func(service, method, path string, body any) cloud.Answer {
	client, err := cloud.Connect(t.Context(), campaign.Target{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return func(service, method, path string, body any) cloud.Answer {
		t.Helper()
		answer, err := client.Call(context.Background(), cloud.Request{Service: service, Method: method, Path: path, Body: body})
		if err != nil {
			t.Fatal(err)
		}
		return answer
	}
}

func TestLabEveryStepPassesAndLeavesNothing(t *testing.T) {
	r := labRig(t, "image", "volume", "create-keypair", "create-network", "create-subnet", "create-security-group", "create-port", "server-life-cycle")
	r.plan.Campaign.Workload.OpenStack.Host = labAdmin(t)(cloud.Compute, "", "os-services?binary=nova-compute", nil).Get("services.0.host").Str
	if problems := cloud.Check(t.Context(), r.plan.Target("one"), nil, r.plan.Campaign.Workload); len(problems) > 0 {
		t.Fatal(problems)
	}
	ran := map[string]bool{}
	for _, step := range r.run().Steps {
		t.Logf("%-22s %.2f s", step.Name, step.Seconds)
		ran[step.Name] = true
		if step.RequestID == "" {
			t.Errorf("%s has no request id", step.Name)
		}
	}
	if len(ran) != len(campaign.OpenStackSteps) {
		t.Errorf("ran %d of the %d steps", len(ran), len(campaign.OpenStackSteps))
	}
	if check := r.sweepOnly(); !check.Healthy || len(check.Residue) > 0 {
		t.Errorf("check = %+v", check)
	}
}

func TestLabSweepTakesOnlyWhatIsMarked(t *testing.T) {
	admin := labAdmin(t)
	r := labRig(t, "keypair", "image", "volume", "create-network", "create-subnet", "create-security-group", "create-server")
	// A client that dies before its deletions leaves one of everything.
	for _, step := range r.session(r.plan, "one").Steps("left") {
		if campaign.OpenStackSteps[step.Name].Makes == "" {
			continue
		}
		if _, err := step.Do(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	other := labRig(t, "keypair", "image", "volume", "network", "create-server")
	if residue := other.sweepOnly().Residue; len(residue) > 0 {
		t.Fatalf("another run swept %+v", residue)
	}
	server := admin(cloud.Compute, "", "servers?name=left", nil).Get("servers.0.id").Str
	wantResidue(t, r.sweepOnly(), "image", "keypair", "network", "security-group", "server", "subnet", "volume")

	// A faulted Nova leaves the port and the allocation of a server that it has deleted.
	private := admin(cloud.Network, "", "networks?name=private", nil).Get("networks.0")
	newPort := func(device string) string {
		body := map[string]any{"port": map[string]any{"network_id": private.Get("id").Str, "device_id": device}}
		return admin(cloud.Network, http.MethodPost, "ports", body).Get("port.id").Str
	}
	newPort(server)
	foreign := newPort("5a0e4c1e-0000-4000-8000-000000000000")
	defer admin(cloud.Network, http.MethodDelete, "ports/"+foreign, nil) // fails if it was swept
	client, err := cloud.Connect(t.Context(), campaign.Target{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	provider := admin(cloud.Placement, "", "resource_providers", nil).Get("resource_providers.0.uuid").Str
	if _, err := client.Call(t.Context(), cloud.Request{
		Service: cloud.Placement, Method: http.MethodPut, Path: "allocations/" + server, Microversion: "1.12",
		Body: map[string]any{"project_id": client.ProjectID, "user_id": "x", "allocations": map[string]any{
			provider: map[string]any{"resources": map[string]int{"VCPU": 1}},
		}},
	}); err != nil {
		t.Fatal(err)
	}
	wantResidue(t, r.sweepOnly(), "allocation", "port")
	wantResidue(t, r.sweepOnly())
}

func TestLabSweepCanBeNeutronsFirstRequest(t *testing.T) {
	host := remote.New(lab.Login(t))
	defer host.Close()
	const restart = `systemctl restart devstack@q-svc && timeout 120 sh -c 'until curl -so /dev/null http://127.0.0.1:9696/; do sleep 0.2; done'`
	if _, err := host.Output(t.Context(), remote.Command{Script: restart, Root: true}); err != nil {
		t.Fatal(err)
	}
	wantResidue(t, labRig(t).sweepOnly())
}

func TestLabAFailedCheckIsAWrongResultAndTheRunGoesOn(t *testing.T) {
	admin := labAdmin(t)
	r := labRig(t, "create-server", "pause-server")
	steps := slices.Insert(r.session(r.plan, "one").Steps("robbed"), 1, step.Step{Name: "rob", Do: func(context.Context) (string, error) {
		server := admin(cloud.Compute, "", "servers?name=robbed", nil).Get("servers.0.id").Str
		return admin(cloud.Placement, http.MethodDelete, "allocations/"+server, nil).RequestID, nil
	}})
	got, err := step.Pass(t.Context(), 1, steps, func(string) time.Duration { return time.Minute })
	if err != nil || got[0].Result != evidence.OK || got[2].Result != evidence.WrongResult || got[3].Result != evidence.OK {
		t.Fatalf("steps = %+v, %v", got, err)
	}
	wantText(t, got[2].Message, "Placement holds 0 CPUs")
}

func wantResidue(t *testing.T, check *evidence.Check, want ...string) {
	t.Helper()
	var kinds []string
	for _, resource := range check.Residue {
		kinds = append(kinds, resource.Kind)
	}
	if diff := cmp.Diff(want, kinds); diff != "" || !check.Healthy {
		t.Errorf("check = %+v\n%s", check, diff)
	}
}

func TestLabServerInErrorFailsAtOnceWithNovasMessage(t *testing.T) {
	admin := labAdmin(t)
	body := map[string]any{"flavor": map[string]any{"name": "cimut-huge", "vcpus": 1, "ram": 1 << 22, "disk": 1}}
	flavor := admin(cloud.Compute, http.MethodPost, "flavors", body).Get("flavor.id").Str
	defer admin(cloud.Compute, http.MethodDelete, "flavors/"+flavor, nil)
	r := labRig(t)
	r.plan.Campaign.Workload.OpenStack.Flavor = flavor
	create := r.run(evidence.APIError, evidence.OK).Steps[0]
	wantText(t, create.Message, "No valid host")
	if create.Seconds > 20 || create.RequestID == "" {
		t.Errorf("create = %+v", create)
	}
}

func TestLabMemberWithApplicationCredentialThroughSSH(t *testing.T) {
	admin := labAdmin(t)
	create := func(kind string, attributes map[string]any) string {
		id := admin(cloud.Identity, http.MethodPost, kind+"s", map[string]any{kind: attributes}).Get(kind + ".id").Str
		t.Cleanup(func() { admin(cloud.Identity, http.MethodDelete, kind+"s/"+id, nil) })
		return id
	}
	project := create("project", map[string]any{"name": "cimut-test"})
	user := create("user", map[string]any{"name": "cimut-test", "password": "a member's password"})
	role := admin(cloud.Identity, "", "roles?name=member", nil).Get("roles.0.id").Str
	admin(cloud.Identity, http.MethodPut, "projects/"+project+"/users/"+user+"/roles/"+role, nil)
	t.Cleanup(func() {
		for _, group := range admin(cloud.Network, "", "security-groups?project_id="+project, nil).Get("security_groups.#.id").Array() {
			admin(cloud.Network, http.MethodDelete, "security-groups/"+group.Str, nil)
		}
	})
	for name, value := range map[string]string{
		"OS_CLOUD": "", "OS_AUTH_URL": "http://" + os.Getenv("LAB_HOST") + ":5000", "OS_REGION_NAME": "RegionOne",
		"OS_USERNAME": "cimut-test", "OS_PASSWORD": "a member's password", "OS_PROJECT_NAME": "cimut-test",
	} {
		t.Setenv(name, value)
	}
	credential := labAdmin(t)(cloud.Identity, http.MethodPost, "users/"+user+"/application_credentials",
		map[string]any{"application_credential": map[string]any{"name": "cimut"}}).Get("application_credential")
	for name, value := range map[string]string{
		// Only the lab itself reaches its internal endpoints.
		"OS_AUTH_URL": "http://127.0.0.1:5000/v3", "OS_INTERFACE": "internal", "OS_USERNAME": "", "OS_PASSWORD": "",
		"OS_APPLICATION_CREDENTIAL_ID": credential.Get("id").Str, "OS_APPLICATION_CREDENTIAL_SECRET": credential.Get("secret").Str,
	} {
		t.Setenv(name, value)
	}
	r := labRig(t)
	r.plan.Campaign.Targets[0].ViaSSH = true
	if problems := cloud.Check(t.Context(), r.plan.Target("one"), r.gateway(r.plan, "one"), r.plan.Campaign.Workload); len(problems) > 0 {
		t.Fatal(problems)
	}
	if check := r.examine(); !check.Healthy || len(check.Residue) > 0 || len(check.Steps) != 2 {
		t.Errorf("check = %+v", check)
	}
}

// BenchmarkLab creates and deletes servers, with checks and without, and times a sweep that finds nothing.
func BenchmarkLab(b *testing.B) {
	for _, name := range []string{"checked", "bare", "four-clients", "sweep"} {
		b.Run(name, func(b *testing.B) {
			r := labRig(b)
			r.plan.Campaign.Workload.OpenStack.Checks = new(name != "bare")
			if name == "four-clients" {
				r.plan.Campaign.Workload.Clients = 4
			}
			r.run()
			var seconds []float64
			for b.Loop() {
				began := time.Now()
				if name == "sweep" {
					r.sweepOnly()
				} else {
					r.run()
				}
				seconds = append(seconds, time.Since(began).Seconds())
			}
			b.ReportMetric(slices.Max(seconds), "slowest-s")
		})
	}
}
