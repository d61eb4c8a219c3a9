package main

import (
	"os"
	"strings"
	"testing"
	"time"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/bus"
	"cimut/pkg/campaign"
	"cimut/pkg/plan"
)

func TestARefusedRunLeavesTheEarlierOneResumable(t *testing.T) {
	t.Setenv("NATS_URL", "")
	t.Chdir(t.TempDir())
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	b, closeBus, err := (&globals{dataDirFlag: "data"}).openBus(t.Context())
	check(err)
	defer closeBus()
	run, err := b.Submit(t.Context(), &plan.Plan{Run: "r1", Campaign: campaign.Campaign{Name: "shop", Targets: []campaign.Target{{Name: "one"}}}}, time.Time{})
	check(err)
	check(b.SetTarget(t.Context(), run.ID, bus.TargetStatus{Target: "one", Epoch: run.Epoch, Phase: bus.OutOfTime}))
	check(os.WriteFile("shop.yaml", []byte(`targets: [{hosts: [{ssh: "127.0.0.1:1", ssh_config: /dev/null, identity_file: missing}]}]
services: {manager: command, modules: {shop: api}, commands: {restart: "true {service}", pid: "echo {service}"}}
workload: {command: {name: smoke, run: "true"}}
faults: [{id: a, file: /a.py, original: x, mutated: y}]
`), 0o600))
	for flags, says := range map[string]string{"": "missing", "--only=": "--only is empty", "--influx-url localhost:8086": "--influx-url: not a URL"} {
		err = execute(t.Context(), strings.Fields("run shop.yaml --fresh --data-dir data "+flags))
		if exit.Of(err) != exit.Usage || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: exit %d: %v", flags, exit.Of(err), err)
		}
	}
	if run, err = b.Run(t.Context(), run.ID); err != nil || run.Wish != bus.Pause {
		t.Errorf("the earlier run is left with the wish %q: %v", run.Wish, err)
	}
}
