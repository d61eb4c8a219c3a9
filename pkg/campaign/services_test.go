package campaign

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestServicesProblemsNameTheirPlace(t *testing.T) {
	byCommand := func(s *Services) {
		s.Manager, s.Commands = ManagerCommand, ServiceCommands{Restart: "ctl restart {service}", PID: "cat {service}.pid"}
	}
	ready := func(check ReadyCheck) func(*Services) {
		return func(s *Services) { s.Ready = map[string]ReadyCheck{"api": check} }
	}
	for _, test := range []struct {
		change func(*Services)
		want   string
	}{
		{byCommand, ""},
		{func(s *Services) { s.Modules["nova"] = []string{"devstack@n-*.service"} }, ""},
		{ready(ReadyCheck{URL: "http://127.0.0.1:80/health"}), ""},
		{func(s *Services) { s.Manager = "upstart" }, "services.manager: "},
		{func(s *Services) { s.Modules = nil }, "services.modules: "},
		{func(s *Services) { s.Modules["x"] = nil }, "services.modules.x: lists no"},
		{func(s *Services) { s.Modules["x"] = []string{"api"} }, "services.modules.x[0]: \"api\" is already"},
		{func(s *Services) { s.Modules["x"] = []string{"a; reboot"} }, "services.modules.x[0]: "},
		{func(s *Services) { s.Modules["x"] = []string{"--all"} }, "services.modules.x[0]: "},
		{func(s *Services) { s.Modules["x"] = []string{"a["} }, "services.modules.x[0]: "},
		{func(s *Services) { byCommand(s); s.Modules["x"] = []string{"a*"} }, "services.modules.x[0]: \"a*\" is a pattern"},
		{func(s *Services) { byCommand(s); s.Commands.PID = "" }, "services.commands.pid: is needed"},
		{func(s *Services) { byCommand(s); s.Commands.Restart = "ctl restart" }, "services.commands.restart: must contain"},
		{func(s *Services) { s.Commands.Restart = "ctl" }, "services.commands.restart: is used only"},
		{ready(ReadyCheck{}), "services.ready.api: needs exactly one"},
		{ready(ReadyCheck{Port: 80, Command: "true"}), "services.ready.api: needs exactly one"},
		{ready(ReadyCheck{Port: 70000}), "services.ready.api: port"},
		{ready(ReadyCheck{URL: "localhost:80"}), "services.ready.api: url must start"},
		{ready(ReadyCheck{URL: "http://me:word@localhost"}), "services.ready.api: url must not"},
		{func(s *Services) { s.Ready = map[string]ReadyCheck{"apj": {Port: 1}} }, "services.ready.apj: \"apj\" is not among"},
		{func(s *Services) { s.After = map[string][]string{"api": {"db"}} }, "services.after.api: \"db\" is not among"},
		{func(s *Services) { s.After = map[string][]string{"api": {"store"}, "store": {"api"}} }, "services.after: has a circle"},
	} {
		settings := Services{Modules: map[string][]string{"shop": {"api", "store"}}}
		test.change(&settings)
		var got []string
		for _, problem := range settings.validate() {
			got = append(got, problem.Path+": "+problem.Cause)
		}
		if len(got) != min(1, len(test.want)) || !strings.HasPrefix(strings.Join(got, ""), test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestWavesPutWhatIsNeededFirst(t *testing.T) {
	settings := Services{After: map[string][]string{"*": {"db"}, "n-cpu": {"n-cond*"}}}
	got := settings.Waves([]string{"n-cpu", "n-api", "db", "n-cond-1", "n-api"})
	if diff := cmp.Diff([][]string{{"db"}, {"n-api", "n-cond-1"}, {"n-cpu"}}, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([][]string{{"n-api", "n-cpu"}}, settings.Waves([]string{"n-cpu", "n-api"})); diff != "" {
		t.Error(diff)
	}
}
