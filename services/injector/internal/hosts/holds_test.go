package hosts

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/fault"
	"cimut/pkg/loopback"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
)

func TestReleaseGoesByTheFilesHash(t *testing.T) {
	must := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	server, err := loopback.Start(t.TempDir())
	must(err)
	defer server.Close()
	var pool remote.Pool
	defer pool.Close()
	state, file := t.TempDir()+"/state", t.TempDir()+"/m.py"
	must(os.WriteFile(file, []byte("old"), 0o644))
	p := &plan.Plan{Run: "run", Sources: map[string]plan.Source{file: {SHA256: fault.Hash([]byte("old")), Hosts: map[string][]string{"one": {"node"}}}}}
	p.Campaign.Targets = []campaign.Target{{Name: "one", Hosts: []campaign.Host{{Name: "node", Config: server.Config(), StateDir: state}}}}
	p.Campaign.Recovery.Deadline = campaign.Duration(time.Minute)
	acquire := func() *Hosts {
		h, err := Acquire(t.Context(), &pool, p, "one")
		must(err)
		return h
	}
	mutate := func() *Hosts {
		h := acquire()
		_, err := h.Apply(t.Context(), plan.Changes{file: {{End: 3, Text: []byte("new")}}}, nil)
		must(err)
		return h
	}

	fenced, successor := mutate(), acquire()
	must(fenced.Release(t.Context()), successor.Release(t.Context()))
	must(mutate().Release(t.Context()))

	h := mutate()
	must(os.Rename(state, state+".lost"))
	if err := h.Restore(t.Context()); !Ended(err) {
		t.Errorf("Restore: %v", err)
	}
	if err := h.Release(t.Context()); err == nil || !strings.Contains(err.Error(), file+" is still mutated") {
		t.Errorf("Release: %v", err)
	}
	// With its journal back, the host can end the watchdog.
	must(os.Rename(state+".lost", state), h.Release(t.Context()))
}
