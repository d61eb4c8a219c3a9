package signs

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"cimut/pkg/cloud"
	"cimut/pkg/manager"
	"cimut/pkg/plan"
)

func TestAWorkerIsReadyOnceItListensAndCounts(t *testing.T) {
	now := time.Date(2027, 1, 5, 12, 1, 0, 0, time.UTC)
	compute := func(state, at string) string {
		return `[{"binary": "nova-compute", "host": "other", "state": "up", "updated_at": "2027-01-05T12:01:00.000000"},
			{"binary": "nova-compute", "host": "node.example", "state": "` + state + `", "updated_at": "2027-01-05T` + at + `.000000"}]`
	}
	for name, test := range map[string]struct {
		links, healthyLinks int
		rows                string
		status              int
		want                string
	}{
		"linked, with a recent heartbeat":      {3, 4, compute("up", "12:00:40"), 0, ""},
		"still calling the conductor":          {2, 4, compute("up", "12:00:40"), 0, "2 of its 3 connections"},
		"fewer links, but a new heartbeat":     {2, 4, compute("up", "12:00:58"), 0, ""},
		"links unseen, and an old heartbeat":   {0, 0, compute("up", "12:00:40"), 0, "no heartbeat since"},
		"ignored by the scheduler":             {3, 4, compute("down", "11:59:00"), 0, "lists it as down"},
		"about to be ignored":                  {3, 4, compute("up", "12:00:05"), 0, "about to expire"},
		"a cloud whose heartbeats last longer": {3, 4, compute("up", "11:59:30"), 0, ""},
		"a broken API":                         {3, 4, "", 500, "cannot be read"},
		"a login that may not ask":             {3, 4, "", 403, ""},
	} {
		stack := openStack{heartbeats: map[string]func() ([]heartbeat, error){cloud.Compute: func() ([]heartbeat, error) {
			if test.status != 0 {
				return nil, &cloud.APIError{Status: test.status}
			}
			return parseHeartbeats(gjson.Parse(test.rows).Array()), nil
		}}}
		got := stack.read(t.Context(), Subject{
			Service: plan.Service{Program: "nova-compute", Links: test.healthyLinks}, Activity: manager.Activity{Links: test.links},
			Snapshot: manager.Snapshot{Clock: now, Hostname: "node"}, Fresh: true, Since: now.Add(-10 * time.Second),
		})
		if !strings.Contains(got.Missing, test.want) || (got.Missing == "") != (test.want == "") || got.Failing != (test.status == 500) {
			t.Errorf("%s: got %+v, want %q", name, got, test.want)
		}
	}
}

func TestARestartedServerWaitsForTheHeartbeatsThatItMissed(t *testing.T) {
	now := time.Date(2027, 1, 5, 12, 0, 0, 0, time.UTC)
	for name, test := range map[string]struct {
		alive, waits   bool
		silent, uptime time.Duration
	}{
		"one missed, and the next in time": {alive: true, silent: 50 * time.Second},
		"two missed":                       {alive: true, silent: 65 * time.Second, waits: true},
		"already taken for dead":           {silent: 100 * time.Second, waits: true},
		"out of service":                   {silent: time.Hour},
		"silent though the server is back": {silent: 3 * time.Minute, uptime: 80 * time.Second},
	} {
		for program, agent := range map[string]heartbeat{
			"neutron-server": {"neutron-linuxbridge-agent", "other", test.alive, now.Add(-test.silent)},
			"nova-conductor": {"nova-compute", "other", test.alive, now.Add(15*time.Second - test.silent)},
		} {
			list := func() ([]heartbeat, error) { return []heartbeat{agent}, nil }
			stack := openStack{heartbeats: map[string]func() ([]heartbeat, error){cloud.Network: list, cloud.Compute: list}}
			got := stack.read(t.Context(), Subject{
				Service: plan.Service{Program: program}, Snapshot: manager.Snapshot{Clock: now, Hostname: "node"}, Fresh: true, Since: now.Add(-test.uptime),
			})
			if strings.Contains(got.Missing, agent.program+" on other") != test.waits {
				t.Errorf("%s, %s: got %+v", program, name, got)
			}
		}
	}
}

func TestAgentsAndBackEndsHaveHeartbeatsToo(t *testing.T) {
	beats := parseHeartbeats(gjson.Parse(`[
		{"binary": "neutron-l3-agent", "host": "node", "alive": true, "admin_state_up": true, "heartbeat_timestamp": "2027-01-05 12:00:00"},
		{"binary": "cinder-volume", "host": "node@old", "state": "down", "status": "disabled"},
		{"binary": "cinder-volume", "host": "node@lvm", "state": "up", "status": "enabled", "updated_at": "2027-01-05T12:00:00.000000"}]`).Array())
	for _, program := range []string{"neutron-l3-agent", "cinder-volume"} {
		own := heartbeatsOf(beats, Subject{Service: plan.Service{Program: program}, Snapshot: manager.Snapshot{Hostname: "node.example"}})
		if len(own) != 1 || !own[0].up || own[0].at.Hour() != 12 {
			t.Errorf("%s: %+v", program, own)
		}
	}
}

func TestEndpointsAreFoundByPortOrName(t *testing.T) {
	catalog := []cloud.Endpoint{{Type: cloud.Compute, URL: "http://cloud.test/compute/v2.1/"}, {Type: cloud.Volume, URL: "http://cloud.test:8776/v3/abc/"}}
	for name, want := range map[string][]string{
		"devstack@n-api": {"http://cloud.test/compute/"}, "devstack@n-api-meta": nil, "volumes": {"http://cloud.test:8776/"},
	} {
		service := plan.Service{Name: name}
		if name == "volumes" {
			service.Ports = []string{"127.0.0.1:8776"}
		}
		if diff := cmp.Diff(want, rootsOf(service, catalog)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestANewPortStandsInForARandomOne(t *testing.T) {
	subject := Subject{Service: plan.Service{Ports: []string{"127.0.0.1:80", "[::1]:80", "127.0.0.1:40001"}}}
	for _, step := range []struct{ opens, want string }{{"0.0.0.0:80", "nothing listens on port 40001"}, {"0.0.0.0:40002", ""}} {
		subject.Activity.Ports = append(subject.Activity.Ports, netip.MustParseAddrPort(step.opens))
		subject.Snapshot.Listening = subject.Activity.Ports
		if got := ports(subject).Missing; got != step.want {
			t.Errorf("with %s: got %q", step.opens, got)
		}
	}
}
