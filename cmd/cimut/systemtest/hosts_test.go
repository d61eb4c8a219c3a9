//go:build integration

package systemtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cimut/cmd/cimut/internal/demo"
	"cimut/pkg/archive"
	"cimut/pkg/campaign"
	"cimut/pkg/testkit/sshd"
)

// installGreeter gives a host a service of its own, at a path that is the same on every host.
const installGreeter = `mkdir -p /var/lib/greeter && cd /var/lib/greeter
cat >greeter.py <<'END'
import http.server
class Greeter(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
class Server(http.server.HTTPServer):
    def server_bind(self):
        http.server.socketserver.TCPServer.server_bind(self)
Server(("", 8080), Greeter).serve_forever()
END
cat >restart <<'END'
cd /var/lib/greeter
while [ -e pid ] && [ -e "/proc/$(cat pid)/cwd" ]; do kill -9 "$(cat pid)"; done
setsid /usr/bin/python3 greeter.py </dev/null >/dev/null 2>&1 &
echo $! >pid
END`

const greeting = `name: nodes
source_root: /var/lib/greeter
services:
  manager: command
  modules: {web: [greeter]}
  commands: {restart: "sh /var/lib/greeter/restart {service}", pid: "cat /var/lib/greeter/pid # {service}"}
workload:
  http:
    - {name: left, url: "http://{left}:8080/"}
    - {name: right, url: "http://{right}:8080/"}
faults:
  - {id: refuse, file: greeter.py, line: 4, original: "200", mutated: "500", hosts: [right]}
  - {id: crash, file: greeter.py, line: 1, original: http.server, mutated: nothing, hosts: [right]}
`

// greeters makes a target of hosts in network namespaces. When the test ends, each must have its source back.
func greeters(t *testing.T, names ...string) (target campaign.Target, hosts []*sshd.Host) {
	const hash = "sha256sum /var/lib/greeter/greeter.py"
	target = campaign.Target{Name: "nodes", Vars: map[string]string{}}
	for _, name := range names {
		host := sshd.Start(t, sshd.Options{Network: true})
		host.Run(installGreeter + "\nsh restart")
		eventually(t, "the greeter listens", func() bool { return strings.Contains(host.Run("cat /proc/net/tcp"), ":1F90 ") })
		original := host.Run(hash)
		t.Cleanup(func() {
			if host.Run(hash) != original {
				t.Errorf("%s is not restored", name)
			}
		})
		hosts, target.Vars[name] = append(hosts, host), host.IP
		target.Hosts = append(target.Hosts, campaign.Host{Name: name, Config: host.Config()})
	}
	return target, hosts
}

func TestAFaultGoesToOneHostOfTwoAndBothAreSampled(t *testing.T) {
	target, _ := greeters(t, "left", "right")
	u := newUser(t)
	file, export := filepath.Join(t.TempDir(), "campaign.yaml"), filepath.Join(t.TempDir(), "export")
	check(t, demo.Write(file, greeting, map[string]any{"targets": []campaign.Target{target}}))
	u.cimut("run", file).exits(0)

	var got []string
	for _, e := range u.report().Experiments {
		got = append(got, fmt.Sprint(e.Verdict, " ", e.Steps[0].Result, " ", e.Steps[1].Result))
		for _, down := range e.ServicesDown {
			got = append(got, "down on "+down.Host)
		}
	}
	if want := "[functional-impact ok api-error explicit-error ok api-error down on right]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
	u.cimut("export", export).exits(0)
	_, records, err := archive.Read(export)
	check(t, err)
	sampled := map[string]bool{}
	for _, r := range records {
		for _, usage := range r.Closing.Usage {
			sampled[usage.Host] = true
		}
	}
	if len(sampled) != 2 {
		t.Errorf("sampled hosts: %v", sampled)
	}
}

func TestWhenOneHostRefusesTheWriteTheOthersAreRestored(t *testing.T) {
	target, hosts := greeters(t, "left", "middle", "right")
	u := newUser(t)
	file := filepath.Join(t.TempDir(), "campaign.yaml")
	text := strings.ReplaceAll(greeting, ", hosts: [right]", "") + "survey: {skip: true}\nrecovery: {attempts: 1}\nhooks: {before: 'touch begun; until test -e locked; do sleep 0.1; done'}\n"
	check(t, demo.Write(file, text, map[string]any{"targets": []campaign.Target{target}}))
	run := u.cimut("run", file, "--only", "refuse")
	eventually(t, "the checks have passed", func() bool { return len(must(filepath.Glob(filepath.Dir(file)+"/begun"))) > 0 })
	hosts[1].Run("mount --bind /var/lib/greeter/greeter.py /var/lib/greeter/greeter.py")
	check(t, os.WriteFile(filepath.Dir(file)+"/locked", nil, 0o600))
	run.exits(0)
	if e := u.report().Experiments[0]; e.Verdict != "inconclusive" || !strings.Contains(e.Reason, "middle") {
		t.Errorf("got %s: %s", e.Verdict, e.Reason)
	}
}
