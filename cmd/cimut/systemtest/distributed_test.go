//go:build integration

package systemtest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"cimut/pkg/archive"
	"cimut/pkg/bus"
	"cimut/pkg/testkit/influxd"
	"cimut/pkg/testkit/sshd"
)

func TestFourProcessesFinishACampaignAndInfluxDBShowsAServiceGoDownAndComeBack(t *testing.T) {
	s, _ := newOpenSSHStage(t, sshd.Options{})
	influx := influxd.Start(t)
	s.useNATS(1, "5s")
	health := freeAddress()
	processes := []*process{
		s.service("injector", "--health", health), s.service("restarter"), s.service("workload"),
		s.service("collector", "--influx-url", influx.URL, "--influx-bucket", influx.Bucket),
	}
	// The load lasts long enough for samples to be taken while the worker is down.
	ids := []string{"crash", "error", "harmless"}
	s.cimut("run", s.campaign("fault_free: {runs: 1}"+ordering+"  duration: 2500ms\n  rate: 5", ids...), "--detach").exits(0)
	eventually(t, "the campaign has stopped", func() bool { time.Sleep(time.Second); return s.status().Phase.Stopped() })
	s.judged(1, ids...)
	s.restored()

	eventually(t, "InfluxDB shows the worker active, down and active again", func() bool {
		var statuses []string
		for _, series := range influx.Query(t, `SELECT "status" FROM "service" WHERE "campaign" = 'test' AND "service" = 'worker'`) {
			for _, row := range series.Values {
				statuses = append(statuses, fmt.Sprint(row[1]))
			}
		}
		history := strings.Join(slices.Compact(statuses), " ")
		return strings.HasPrefix(history, "active") && strings.Contains(history, "failed active")
	})
	response := must(http.Get("http://" + health + "/healthz"))
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Errorf("/healthz: %s", response.Status)
	}
	for _, p := range processes {
		p.signal(syscall.SIGTERM)
		p.exits(0, `"stopped"`)
	}
}

func TestACampaignOutlivesTheLossOfOneNATSNodeOfThree(t *testing.T) {
	s, _ := newOpenSSHStage(t, sshd.Options{})
	servers := s.useNATS(3, "10s")
	s.services()
	ids := []string{"error", "shipping", "harmless"}
	run := s.cimut("run", s.campaign("repeats: 6"+ordering, ids...), "--services", "none")
	eventually(t, "the campaign is under way", func() bool { return strings.Contains(run.stderr.String(), "#2") })
	leader := slices.IndexFunc(servers, func(p *process) bool {
		return strings.Contains(p.stderr.String(), "new stream leader for '$G > "+bus.EventStream)
	})
	servers[leader].kill()
	run.exits(0)
	s.judged(6, ids...)
	s.restored()
}

func TestAWorkerRunsLocalCommandsOnlyWithLeave(t *testing.T) {
	s, _ := newOpenSSHStage(t, sshd.Options{})
	s.useNATS(1, "5s")
	s.service("workload")
	file := s.campaign("workload: {command: [{name: smoke, run: 'true'}]}", "harmless")
	s.cimut("run", file, "--services", "injector,restarter,collector").exits(3, "--allow-commands")
}

func TestAStalledInjectorCanNoLongerWrite(t *testing.T) {
	s, _ := newOpenSSHStage(t, sshd.Options{})
	s.useNATS(1, "2s")
	stalled := s.services()[0]
	run := s.cimut("run", s.campaign(strings.Replace(hanging, "10m", "5s", 1), "hang", "error"), "--services", "none")
	s.awaitHang()
	stalled.signal(syscall.SIGSTOP)
	s.service("injector")
	eventually(t, "the other injector has taken over", func() bool { return strings.Contains(run.stderr.String(), "injector was lost") })
	s.awaitHang()
	stalled.signal(syscall.SIGCONT)
	run.exits(0)
	if attempts := s.judged(1, "hang", "error").Experiments[0].Attempts; attempts != 2 {
		t.Errorf("%d attempts: the stalled injector disturbed its successor", attempts)
	}
	s.restored()
}

// TestWorkersShareTheLoad checks the split, and logs the gain, which depends on the machine.
func TestWorkersShareTheLoad(t *testing.T) {
	s, _ := newOpenSSHStage(t, sshd.Options{})
	s.useNATS(1, "5s")
	file := s.campaign(`fault_free: {runs: 1}
survey: {skip: true}
workload: {clients: 16, http: [{name: slow, url: "{shop}/slow?ms=1000"}]}`, "harmless")
	throughput := func(workers int) float64 {
		s.cimut("run", file, "--fresh", "--services", "injector,restarter,collector").exits(0)
		dir := s.TempDir() + "/export"
		s.cimut("export", dir).exits(0)
		_, records, err := archive.Read(dir)
		check(t, err)
		r := records[len(records)-1]
		seen, requests := map[string]bool{}, 0
		for _, share := range r.Shares {
			seen[share.Worker] = true
			requests += len(share.Steps)
		}
		if len(seen) != workers || requests != 16 {
			t.Fatalf("%d workers made %d requests, want %d and 16", len(seen), requests, workers)
		}
		return float64(requests) / r.Shares[len(r.Shares)-1].Ended.Sub(r.Restart.Ended).Seconds()
	}
	s.service("workload", "--max-clients", "4")
	one := throughput(1)
	for range 3 {
		s.service("workload", "--max-clients", "4")
	}
	four := throughput(4)
	t.Logf("one worker %.1f requests a second, four workers %.1f: %.2f times", one, four, four/one)
}
