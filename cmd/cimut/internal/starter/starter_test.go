package starter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"cimut/pkg/campaign"
	"cimut/pkg/loopback"
	"cimut/pkg/remote"
)

func TestSourceOfAUnit(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	const venv = "/my venv/lib/python3.11/site-packages"
	for _, pkg := range []string{"/app/shop", venv + "/nova", venv + "/mailer"} {
		if err := os.MkdirAll(dir+pkg, 0o755); err != nil || os.WriteFile(dir+pkg+"/__init__.py", nil, 0o644) != nil {
			t.Fatal("cannot make", pkg)
		}
	}
	server, err := loopback.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	client := remote.New(server.Config())
	defer client.Close()
	for _, c := range []struct{ name, arguments, module, root string }{
		{"web", "/bin/gunicorn -b unix:sock -b localhost:80 --chdir app shop.wsgi:app", "shop", "/app"},
		{"openstack-nova-compute", "/bin/nova-compute", "nova", venv},
		{"mail", "-m mailer.main", "mailer", venv},
		{"mail", "/bin/mailer-worker --fast", "mailer", venv},
		{"job", "-u app/run.py", "app", "/app"},
	} {
		u := unit{name: c.name, dir: dir, pythonPath: []string{""}, argv: append([]string{dir + "/my venv/bin/python"}, strings.Fields(c.arguments)...)}
		if module, root, err := u.source(t.Context(), client); err != nil || module != c.module || root != dir+c.root {
			t.Errorf("%s: got %q in %q, %v", c.arguments, module, root, err)
		}
	}
}

func TestTheSystemsOwnServicesAreLeftOut(t *testing.T) {
	for _, other := range []string{"shop", "devstack@n-cpu"} {
		if got := choose([]unit{{name: "unattended-upgrades"}, {name: other}}, nil); len(got) != 1 || got[0].name != other {
			t.Errorf("got %+v, want only %s", got, other)
		}
	}
}

func TestPickTakesTheSmallestThatBoots(t *testing.T) {
	got, err := pick(
		gjson.Parse(`[{"name":"big","size":900},{"name":"cimut-68a26381d3f2-snapshot"},
			{"name":"kernel","size":1,"disk_format":"aki"},{"name":"small","size":9,"min_ram":300}]`).Array(),
		gjson.Parse(`[{"name":"nano","ram":128,"disk":1},{"name":"large","ram":4096,"disk":9},{"name":"tiny","ram":512,"disk":1}]`).Array(),
		gjson.Parse(`[{"id":"0","name":"public","shared":true,"router:external":true,"subnets":[1]},
			{"id":"1","name":"net","project_id":"theirs","subnets":[1]},{"id":"2","name":"net","project_id":"ours","subnets":[1]}]`).Array(), "ours")
	if err != nil || got.Image != "small" || got.Flavor != "tiny" || got.Network != "2" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestADraftIsReadBackAsItWasAndReplacesNothing(t *testing.T) {
	const root = `/srv/a: "b" #${c}`
	draft := Draft{Campaign: campaign.Campaign{
		Name: "shop", SourceRoot: campaign.SourceRoots{"shop": root},
		Targets:  []campaign.Target{{Name: "t", Hosts: []campaign.Host{{Config: remote.Config{SSH: "[::1]:22"}}}}},
		Services: campaign.Services{Modules: map[string][]string{"shop": {"api@1", "worker"}}},
		Workload: campaign.Workload{HTTP: []campaign.HTTPStep{{Name: "api", URL: "http://127.0.0.1:80/", Expect: campaign.HTTPExpect{Status: 404}}}},
	}}
	path := filepath.Join(t.TempDir(), "campaign.yaml")
	if err := draft.Write(path); err != nil {
		t.Fatal(err)
	}
	file, err := campaign.Load(path)
	if err != nil || file.SourceRoot["shop"] != root || file.Targets[0].Hosts[0].SSH != "[::1]:22" {
		t.Fatalf("got %+v, %v", file, err)
	}
	if draft.Write(path) == nil {
		t.Error("the file was replaced")
	}
}
