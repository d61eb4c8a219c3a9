package restarter

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/fault"
	"cimut/pkg/local"
	"cimut/pkg/loopback"
	"cimut/pkg/manager"
	"cimut/pkg/probe"
	"cimut/pkg/remote"
	"cimut/pkg/sample"
)

// deadline is so far off that a test which sits it out fails.
const deadline = time.Minute

type shopRig struct {
	*rig
	shop     *sample.Shop
	server   *loopback.Server
	settings *campaign.Services
}

func newShopRig(t *testing.T) *shopRig {
	t.Helper()
	shop, err := sample.Start(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = shop.Stop() })
	server, err := loopback.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	settings := shop.Services()
	settings.Timeouts = campaign.ServiceTimeouts{Start: campaign.Duration(deadline), Stall: campaign.Duration(deadline)}
	// The host is this machine, which no test may reboot.
	settings.Commands.Reboot = "touch " + remote.Quote(filepath.Join(shop.RunDir, "rebooted"))
	r := newRig(t, campaign.Target{Hosts: []campaign.Host{{Config: server.Config()}}}, settings)
	began := time.Now()
	t.Cleanup(func() {
		if time.Since(began) >= deadline {
			t.Error("a deadline was sat out")
		}
	})
	return &shopRig{r, shop, server, &r.plan.Campaign.Services}
}

// prepend puts Python code at the start of a service's main block, and returns how to undo that.
func (r *shopRig) prepend(service, code string) (undo func()) {
	path := filepath.Join(r.shop.Root, service+".py")
	original, err := os.ReadFile(path)
	write := func(text string) {
		if err := errors.Join(err, os.WriteFile(path, []byte(text), 0o600)); err != nil {
			r.Fatal(err)
		}
	}
	const main = "if __name__ == \"__main__\":\n"
	write(strings.Replace(string(original), main, main+"    import os, socket, threading, time\n    "+strings.ReplaceAll(code, "\n", "\n    ")+"\n", 1))
	return func() { write(string(original)) }
}

func (r *shopRig) inRunDir(name string) string { return filepath.Join(r.shop.RunDir, name) }

func (r *shopRig) exists(name string) bool {
	_, err := os.Stat(r.inRunDir(name))
	return err == nil
}

const burn = "while time.process_time() < 0.4: pass\n"

func TestOnlyTheServicesInScopeRestart(t *testing.T) {
	r := newShopRig(t)
	before := r.inject(evidence.Scope{Level: evidence.LevelNone})
	after := r.inject(r.scope("api"))
	r.wantUnready(before)
	r.wantUnready(after)
	for i, s := range after.Services {
		if renewed := s.Invocation != before.Services[i].Invocation; renewed != (s.Name == "api") || s.Restarted != renewed || s.Relapsed {
			t.Errorf("%+v", s)
		}
	}
	r.wantUnready(r.inject(r.scope("*")))
}

func TestACrashIsEvidenceAndARestoreMendsIt(t *testing.T) {
	for name, code := range map[string]string{
		"at once":                "import nothing_of_the_kind",
		"after opening its port": "held = socket.create_server(web.address('worker'))\n" + burn + "os._exit(1)",
	} {
		t.Run(name, func(t *testing.T) {
			r := newShopRig(t)
			undo := r.prepend("worker", code)
			restart := r.inject(r.scope("api", "worker"))
			r.wantUnready(restart, "worker")
			if worker := readinessOf(restart, "worker"); worker.Status != evidence.Crashed || worker.Seconds == 0 {
				t.Errorf("%+v", worker)
			}
			r.wantUnready(r.inject(evidence.Scope{Level: evidence.LevelNone}), "worker")
			undo()
			r.wantUnready(r.revert(r.scope("api", "worker")))
		})
	}
}

func TestASlowStartIsWaitedFor(t *testing.T) {
	for name, code := range map[string]string{"asleep before its port opens": "time.sleep(0.7)\n", "busy and without a port": burn} {
		t.Run(name, func(t *testing.T) {
			r := newShopRig(t)
			for i := range r.plan.Services["one"] {
				if code == burn {
					r.plan.Services["one"][i].Ports = nil
				}
			}
			r.prepend("worker", code+fmt.Sprintf("open(%q, 'w')", r.inRunDir("started")))
			if r.wantUnready(r.inject(r.scope("worker"))); !r.exists("started") {
				t.Error("called ready too early")
			}
		})
	}
}

func TestAServiceWaitingForADeadOneSettlesAsNotReady(t *testing.T) {
	r := newShopRig(t)
	r.prepend("store", "os._exit(1)")
	r.prepend("worker", "time.sleep(600)")
	restart := r.inject(r.scope("store", "worker"))
	r.wantUnready(restart, "store", "worker")
	if worker := readinessOf(restart, "worker"); worker.Status != evidence.Active || !strings.Contains(worker.Reason, "another service has failed") {
		t.Errorf("%+v", worker)
	}
}

func TestAHangAtStartUpEndsAtTheStall(t *testing.T) {
	r := newShopRig(t)
	r.settings.Timeouts.Stall = campaign.Duration(300 * time.Millisecond)
	r.prepend("api", "time.sleep(600)")
	restart := r.inject(r.scope("api"))
	r.wantUnready(restart, "api")
	if api := readinessOf(restart, "api"); !strings.Contains(api.Reason, fmt.Sprint("port ", r.shop.Ports["api"])) || api.Relapsed {
		t.Errorf("%+v", api)
	}
}

func TestARestoreOutwaitsTheStall(t *testing.T) {
	r := newShopRig(t)
	r.settings.Timeouts.Stall = campaign.Duration(50 * time.Millisecond)
	r.prepend("api", "time.sleep(0.6)")
	r.wantUnready(r.revert(r.scope("api")))
}

func TestARestoreGivesAFailedServiceASecondStart(t *testing.T) {
	r := newShopRig(t)
	r.prepend("api", fmt.Sprintf("if not os.path.exists(%[1]q): open(%[1]q, 'w'); os._exit(1)", r.inRunDir("tried")))
	r.wantUnready(r.revert(r.scope("api")))
	r.prepend("api", "os._exit(1)")
	r.wantUnready(r.revert(r.scope("api")), "api")
}

func TestAServiceThatAnswers500IsActiveAndNotReady(t *testing.T) {
	r := newShopRig(t)
	r.settings.Ready = map[string]campaign.ReadyCheck{"api": {URL: r.shop.URL + "/health"}}
	r.wantUnready(r.inject(r.scope("api")))
	r.prepend("api", "web.dispatch = lambda *_: (500, {})")
	restart := r.inject(r.scope("api"))
	r.wantUnready(restart, "api")
	if api := readinessOf(restart, "api"); api.Status != evidence.Active || !strings.HasSuffix(api.Reason, "answers 500") {
		t.Errorf("%+v", api)
	}
}

func TestBuildThenEachWaveOnceTheLastIsReady(t *testing.T) {
	r := newShopRig(t)
	r.settings.Build = "touch " + remote.Quote(r.inRunDir("built"))
	r.settings.After = map[string][]string{"api": {"store"}}
	r.settings.Ready = map[string]campaign.ReadyCheck{"store": {Command: "test -e " + remote.Quote(r.shop.RunDir) + "/{service}.up"}}
	r.prepend("store", fmt.Sprintf("os.stat(%q); time.sleep(0.4); open(%q, 'w')", r.inRunDir("built"), r.inRunDir("store.up")))
	r.prepend("api", fmt.Sprintf("os.stat(%q)", r.inRunDir("store.up")))
	r.wantUnready(r.inject(r.scope("api", "store")))
}

func TestARebootIsMadeOnceAndProvenByTheBootID(t *testing.T) {
	r := newShopRig(t)
	reboot := func(old string) (*evidence.Restart, error) {
		return r.tryRevert(evidence.Reversion{Restart: evidence.Scope{Level: evidence.LevelReboot}, BootIDs: map[string]string{"node": old}})
	}
	r.wantUnready(r.must(reboot("an earlier boot")))
	if _, err := reboot(""); err == nil || r.exists("rebooted") {
		t.Errorf("rebooted again, or without proof: %v", err)
	}
	current, err := manager.BootID(t.Context(), r.host())
	if err != nil {
		t.Fatal(err)
	}
	r.settings.Timeouts.Reboot = campaign.Duration(300 * time.Millisecond)
	if _, err := reboot(current); !errors.Is(err, errSameBoot) || !r.exists("rebooted") {
		t.Errorf("got %v", err)
	}
}

func TestAResetRunsOnlyWithLeave(t *testing.T) {
	r := newShopRig(t)
	r.plan.Campaign.Recovery.Reset = "touch " + remote.Quote(r.inRunDir("reset"))
	reset := evidence.Reversion{Restart: evidence.Scope{Level: evidence.LevelReset}}
	if _, err := r.tryRevert(reset); !errors.Is(err, local.ErrNotAllowed) {
		t.Errorf("got %v", err)
	}
	r.service.AllowCommands = true
	if r.wantUnready(r.must(r.tryRevert(reset))); !r.exists("reset") {
		t.Error("the command did not run")
	}
}

func TestALostHostIsTroubleNotEvidence(t *testing.T) {
	r := newShopRig(t)
	_ = r.server.Close()
	if _, err := r.tryInject(r.scope("api"), evidence.Injection{}); !errors.Is(err, remote.ErrUnreachable) {
		t.Errorf("got %v", err)
	}
}

func TestHitsOfTheStartAreTaken(t *testing.T) {
	r := newShopRig(t)
	r.plan.Slots, r.plan.Campaign.Targets[0].Hosts[0].StateDir = 3, filepath.Join(t.TempDir(), "state")
	board := probe.On(r.host(), r.plan)
	loader, err := board.Bind(t.Context(), []fault.Splice{{Text: []byte(probe.Loader("api.py", []int{2}))}})
	if err := errors.Join(err, board.Install(t.Context())); err != nil {
		t.Fatal(err)
	}
	r.prepend("api", string(loader[0].Text))
	restart := r.must(r.tryInject(r.scope("api"), evidence.Injection{Probed: true}))
	if r.wantUnready(restart); len(restart.Hits) != 1 || restart.Hits[0].Slot != 2 {
		t.Errorf("hits: %+v", restart.Hits)
	}
}
