//go:build integration

package sampler

import (
	"context"
	"flag"
	"log/slog"
	"strings"
	"testing"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/manager"
	"cimut/pkg/remote"
	"cimut/pkg/target"
	"cimut/pkg/testkit/lab"
)

var sampleFor = flag.Duration("sample-for", 10*time.Second, "how long to sample the lab")

// costScript prints the CPU ticks of systemd and of this connection's sshd with all below it, reaped children included.
const costScript = `top=$$
while parent=$(ps -o ppid= -p $top | tr -d ' '); ps -o args= -p "$parent" | grep -qv listener; do top=$parent; done
tree() { echo "$1"; for child in $(pgrep -P "$1"); do tree "$child"; done; }
for pid in $(tree "$top"); do cat "/proc/$pid/stat" 2>/dev/null; done
echo; cat /proc/1/stat`

func TestLabSamplingIsCheap(t *testing.T) {
	host := &target.Host{Remote: remote.New(lab.Login(t))}
	defer host.Remote.Close()
	settings := campaign.Services{Modules: map[string][]string{"all": {"devstack@*"}}}
	var err error
	if host.Services, err = manager.For(settings, host).Discover(t.Context()); err != nil || len(host.Services) < 15 {
		t.Fatal(host.Services, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ticks := func() (total int64) {
		output, err := host.Remote.Output(ctx, remote.Command{Script: costScript})
		if err != nil {
			t.Fatal(err)
		}
		for pid, p := range parseSnapshot(strings.Split(string(output), "\n")).processes {
			if total += p.Own; pid != 1 {
				total += p.Reaped
			}
		}
		return total
	}
	var began time.Time
	var before int64
	New(host.Remote, manager.For(settings, host).States, func(_ context.Context, sample evidence.Sample) error {
		if began.IsZero() {
			// Measuring costs ticks too: as many as lie between two measurements in a row.
			first := ticks()
			began, before = time.Now(), 2*ticks()-first
		} else if time.Since(began) >= *sampleFor {
			percent := float64(ticks()-before) / time.Since(began).Seconds()
			processes := 0
			for _, service := range sample.Services {
				if processes += len(service.Processes); service.CPU == nil || *service.Memory < 10<<20 {
					t.Errorf("%+v", service)
				}
			}
			t.Logf("%d services, %d processes: %.2f%% of one core", len(sample.Services), processes, percent)
			if percent > 3 {
				t.Error("sampling costs several times what it should")
			}
			cancel()
		}
		return nil
	}).Run(ctx, slog.Default())
}
