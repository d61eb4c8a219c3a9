package main

import (
	"os"
	"strings"
	"testing"

	"cimut/pkg/bus"
	"cimut/pkg/evidence"
)

func TestStatusShowsWhatAHostSaidAsOneLineOfText(t *testing.T) {
	t.Setenv("NATS_URL", "")
	t.Chdir(t.TempDir())
	storeOneResult(t, "data", "shop", evidence.OK)
	b, closeBus, err := (&globals{dataDirFlag: "data"}).openBus(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer closeBus()
	run, err := b.Amend(t.Context(), "run-shop", func(run *bus.Run) { run.Targets = []string{"one"} })
	if err == nil {
		err = b.SetTarget(t.Context(), run.ID, bus.TargetStatus{Target: "one", Epoch: run.Epoch, Phase: bus.SetAside, Message: "\x1b[31mfailed\nbadly"})
	}
	if err == nil {
		err = execute(t.Context(), strings.Fields("status --data-dir data -o out"))
	}
	if shown, _ := os.ReadFile("out"); err != nil || !strings.HasSuffix(string(shown), `set-aside  \x1b[31mfailed badly`+"\n") {
		t.Errorf("got %q, %v", shown, err)
	}
}
