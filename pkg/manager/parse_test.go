package manager

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

// The capture is of Keystone under uWSGI, Neutron's agent and a unit that does not exist, on systemd 252.
func TestSnapshotOfARealHost(t *testing.T) {
	captured, err := os.ReadFile("testdata/systemd.txt")
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := parseSnapshot(systemd{}, string(captured), make([]plan.Service, 3))
	if err != nil {
		t.Fatal(err)
	}
	api, agent, missing := snapshot.Services[0], snapshot.Services[1], snapshot.Services[2]
	if diff := cmp.Diff([]string{"127.0.0.1:5000"}, dialable(api.Ports)); diff != "" || len(api.Processes) != 3 || api.Links != 0 {
		t.Errorf("api: %+v", api)
	}
	if agent.Status != evidence.Active || agent.Links != 8 || len(agent.Ports) != 0 || agent.Processes[0].CPU == 0 {
		t.Errorf("agent: %+v", agent)
	}
	if missing.Status != evidence.Inactive || missing.Detail != "not-found" || len(missing.Processes) != 0 {
		t.Errorf("missing: %+v", missing)
	}
	if !snapshot.Listens(Activity{}, 5672) || snapshot.Listens(Activity{}, 1) || snapshot.Hostname != "devstack" {
		t.Errorf("host: %+v", snapshot)
	}
	if _, err := parseSnapshot(systemd{}, string(captured[:len(captured)/2]), make([]plan.Service, 3)); err == nil {
		t.Error("half of the output was accepted")
	}
}

func TestSystemdStates(t *testing.T) {
	for properties, want := range map[string]evidence.State{
		"ActiveState=active MainPID=7 NRestarts=2 InvocationID=ab":                       {Status: evidence.Active, PID: 7, Restarts: 2, Invocation: "ab"},
		"ActiveState=active NRestarts=18446744073709551615 MainPID=infinity":             {Status: evidence.Active},
		"ActiveState=failed Result=exit-code ExecMainStatus=1":                           {Status: evidence.Crashed, Detail: "exit-code 1"},
		"ActiveState=deactivating Result=signal ExecMainStatus=9":                        {Status: evidence.Crashed, Detail: "signal 9"},
		"ActiveState=activating SubState=auto-restart Result=exit-code ExecMainStatus=1": {Status: evidence.Starting, Detail: "auto-restart after exit-code 1"},
		"ActiveState=inactive SubState=dead Job=12":                                      {Status: evidence.Starting, Detail: "queued"},
		"ActiveState=inactive SubState=dead Job=":                                        {Status: evidence.Inactive, Detail: "dead"},
	} {
		units := systemd{}.parse("Id=a.service\nLoadState=loaded\n" + strings.ReplaceAll(properties, " ", "\n"))
		if diff := cmp.Diff(want, units[0].state); diff != "" {
			t.Errorf("%s: %s", properties, diff)
		}
	}
}

func TestModulesGetEachUnitOnce(t *testing.T) {
	ssh := "Id=ssh.service\nNames=ssh.service sshd.service\nLoadState=loaded\n\n"
	units := systemd{}.parse(ssh + ssh + "Id=gone.service\nLoadState=not-found\n")
	settings := campaign.Services{Modules: map[string][]string{"login": {"sshd.service", "gone"}}}
	found, err := assignModules(settings, "node", units)
	if diff := cmp.Diff([]plan.Service{{Host: "node", Name: "sshd", Module: "login"}}, found); diff != "" || err != nil {
		t.Error(diff, err)
	}
	settings.Modules["other"] = []string{"ss*"}
	if _, err := assignModules(settings, "node", units); err == nil {
		t.Error("a unit was accepted in two modules")
	}
}

func TestProgramNames(t *testing.T) {
	for commandLine, want := range map[string]string{
		"/usr/bin/python3 /usr/local/bin/nova-compute --config-file x": "nova-compute",
		"neutron-server: master process (/usr/bin/python3 x)":          "neutron-server",
		"python3.11 -u -m celery worker":                               "celery",
		"python3 -c print(1)":                                          "python3",
		"":                                                             "",
	} {
		if got := programOf(commandLine); got != want {
			t.Errorf("%q: got %q, want %q", commandLine, got, want)
		}
	}
}

func TestSudoersGrantsNamedRestartsOnly(t *testing.T) {
	got := Sudoers(campaign.Services{}, "stack", []plan.Service{{Name: "web@a:b"}})
	want := `stack ALL=(root) NOPASSWD: /usr/bin/systemctl restart web@a\:b.service, /usr/bin/systemctl reset-failed web@a\:b.service` + "\n"
	if got != want {
		t.Errorf("got %s", got)
	}
}
