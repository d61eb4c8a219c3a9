//go:build integration

package systemtest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"cimut/cmd/cimut/internal/demo"
	"cimut/pkg/report"
	"cimut/pkg/testkit/influxd"
	"cimut/pkg/testkit/sshd"
)

func TestPlantedSecretsAreFoundNowhere(t *testing.T) {
	const password, header, inURL = "ssh-pl4nted-s3cret", "header-pl4nted-s3cret", "url-pl4nted-s3cret"
	const telltale = "pl4nted"
	t.Setenv("SHOP_KEY", header)
	s, host := newOpenSSHStage(t, sshd.Options{User: "tester", Password: password, Sudo: "(ALL) ALL"})
	influx := influxd.Start(t)
	servers := s.useNATS(1, "5s")

	// The fault makes the service log all three, and put them in its answer.
	leaked := filepath.Join(t.TempDir(), "leaked")
	check(t, os.WriteFile(leaked, fmt.Appendf(nil, "cannot reach amqp://shop:%s@queue/ with %s or %s", inURL, header, password), 0o600))
	faults := s.faults("hang")
	faults[0].Mutated = fmt.Sprintf("log.error(open(%[1]q).read()); raise web.Refusal(500, open(%[1]q).read())", leaked)
	settings := demo.Settings(s.shop, s.targets...)
	settings["faults"] = faults
	file := filepath.Join(s.dataDir, "campaign.yaml")
	text := "name: test" + strings.Replace(ordering, "name: order,", `name: order, headers: {X-Key: "${SHOP_KEY}"},`, 1)
	check(t, demo.Write(file, text, settings))

	places := map[string]string{}
	// Apart from the workload, the collector must find out by itself what to hide.
	collector := s.service("collector", "--influx-url", influx.URL, "--influx-bucket", influx.Bucket)
	run := s.cimut("run", file, "-v", "--services", "injector,restarter,workload")
	for ; !run.ended(); time.Sleep(10 * time.Millisecond) {
		for _, path := range must(filepath.Glob("/proc/[0-9]*/cmdline")) {
			if command, _ := os.ReadFile(path); strings.Contains(string(command), "-"+telltale) {
				places["the process list"] = string(command)
			}
		}
	}
	run.exits(0)
	collector.signal(syscall.SIGTERM)
	places["the log"] = run.stdout.String() + run.stderr.String() + collector.exits(0).stderr.String() + servers[0].stderr.String()
	for _, format := range report.Formats {
		places[format] = s.cimut("report", "--format", format).exits(0).stdout.String()
	}
	if strings.Count(places["json"], "cannot reach amqp://shop:") < 2 {
		t.Fatalf("the leak did not reach the evidence, so nothing was tested:\n%s", places["json"])
	}
	s.cimut("export", filepath.Join(s.dataDir, "export")).exits(0)
	if places["InfluxDB"] = fmt.Sprint(influx.Query(t, "SELECT * FROM /.*/")); !strings.Contains(places["InfluxDB"], "api-error") {
		t.Fatal("the failed step did not reach InfluxDB")
	}
	for _, root := range []string{s.dataDir, host.Path("/var/lib/cimut")} {
		check(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				content, _ := os.ReadFile(path)
				places[path] = string(content)
			}
			return err
		}))
	}
	for place, content := range places {
		if at := strings.Index(content, telltale); at >= 0 {
			t.Errorf("%s holds a secret: %q", place, content[max(0, at-60):at+len(telltale)])
		}
	}
}
