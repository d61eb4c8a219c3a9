package manager

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/loopback"
	"cimut/pkg/plan"
	"cimut/pkg/procstat"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// forking is a master with a worker that runs its code, and a guest that stands for a VM. It notes their pids.
const forking = `import os, signal, subprocess, sys, time
if "deaf" in sys.argv: signal.signal(signal.SIGTERM, signal.SIG_IGN)
guest = subprocess.Popen(["sleep", "60"]).pid
worker = os.fork()
if worker:
    with open("pids", "a") as pids: pids.write(f"{os.getpid()} {worker} {guest}\n")
time.sleep(60)
`

// masterOnly stops the master and waits for it, as KillMode=process does.
const masterOnly = `old=$(cat {service}.pid 2>/dev/null) && kill "$old" && while [ -e /proc/$old/cwd ]; do sleep 0.01; done
setsid python3 -S -E forking.py {service} >/dev/null 2>&1 </dev/null & echo $! >{service}.pid`

type bench struct {
	*testing.T
	dir      string
	settings campaign.Services
	host     *target.Host
}

func newBench(t *testing.T, name string) *bench {
	t.Helper()
	t.Parallel()
	b := &bench{T: t, dir: t.TempDir()}
	server, err := loopback.Start(t.TempDir())
	b.check(err)
	b.host = &target.Host{Remote: remote.New(server.Config()), Services: []plan.Service{{Name: name}}}
	b.settings = campaign.Services{Manager: campaign.ManagerCommand, Modules: map[string][]string{"m": {name}}, Commands: campaign.ServiceCommands{
		Restart: b.inDir(masterOnly), PID: b.inDir("cat {service}.pid"),
	}}
	b.check(os.WriteFile(filepath.Join(b.dir, "forking.py"), []byte(forking), 0o600))
	t.Cleanup(func() {
		for _, pid := range b.pids() {
			if running(pid) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
		_, _ = b.host.Remote.Close(), server.Close()
	})
	return b
}

func (b *bench) inDir(script string) string { return "cd " + remote.Quote(b.dir) + "\n" + script }
func (b *bench) manager() Manager           { return For(b.settings, b.host) }

func (b *bench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) pids() (pids []int) {
	text, _ := os.ReadFile(filepath.Join(b.dir, "pids"))
	for word := range strings.FieldsSeq(string(text)) {
		pids = append(pids, number(word))
	}
	return pids
}

func (b *bench) runScript() error {
	_, err := b.host.Remote.Output(b.Context(), remote.Command{Script: b.manager().RestartScript(namesOf(b.host.Services)), Root: true})
	return err
}

func (b *bench) restart() (master, worker, guest int) {
	b.Helper()
	before := len(b.pids())
	b.check(b.runScript())
	eventually(b.T, "the service starts", func() bool { return len(b.pids()) == before+3 })
	found, err := b.manager().Discover(b.Context())
	b.check(err)
	b.host.Services = found
	pids := b.pids()[before:]
	return pids[0], pids[1], pids[2]
}

func (b *bench) state() evidence.State {
	b.Helper()
	states, err := b.manager().States(b.Context())
	b.check(err)
	return states[0]
}

func running(pid int) bool {
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	_, alive := procstat.Parse(string(line))
	return alive
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out until " + what)
		}
	}
}

func TestRestartEndsOldWorkersAndSparesGuests(t *testing.T) {
	b := newBench(t, "api")
	_, worker, guest := b.restart()
	before := b.state()
	processes, err := b.manager().Processes(t.Context())
	if err != nil || len(processes["api"]) != 3 {
		t.Fatal(processes, err)
	}
	master, _, _ := b.restart()
	eventually(t, "the old worker ends", func() bool { return !running(worker) })
	if !running(guest) {
		t.Error("the guest was killed")
	}
	if after := b.state(); after.Status != evidence.Active || after.PID != master || after.Invocation == before.Invocation {
		t.Errorf("before %+v, after %+v", before, after)
	}
}

func TestRestartEndsTheOrphansOfACrash(t *testing.T) {
	b := newBench(t, "api")
	master, worker, _ := b.restart()
	b.check(syscall.Kill(master, syscall.SIGKILL))
	eventually(t, "it reads as failed", func() bool { return b.state().Status == evidence.Crashed })
	b.restart()
	eventually(t, "the orphan ends", func() bool { return !running(worker) })
}

func TestAServiceThatWillNotStopIsKilled(t *testing.T) {
	b := newBench(t, "deaf")
	b.settings.Timeouts.Stop = campaign.Duration(100 * time.Millisecond)
	master, _, _ := b.restart()
	if b.restart(); running(master) {
		t.Error("the old master survived")
	}
}

func TestARestartThatWasNotMadeIsAnErrorAndKillsNothing(t *testing.T) {
	b := newBench(t, "api")
	master, worker, _ := b.restart()
	b.settings.Commands.Restart = "exit 4"
	if err := b.runScript(); err == nil || !strings.Contains(err.Error(), "exited with 4") {
		t.Errorf("got %v", err)
	}
	b.settings.Commands.Restart, b.settings.Build = b.inDir(masterOnly), "echo no compiler; exit 2"
	if err := b.runScript(); err == nil || !strings.Contains(err.Error(), "services.build exited with 2: no compiler") {
		t.Errorf("got %v", err)
	}
	if !running(master) || !running(worker) {
		t.Error("the service was killed")
	}
}

func TestAStalePidFileGetsNoStrangerKilled(t *testing.T) {
	b := newBench(t, "api")
	b.restart()
	stranger := exec.Command("python3", "-S", "-c", "import time; print(flush=True); time.sleep(60)")
	started, err := stranger.StdoutPipe()
	b.check(err)
	b.check(stranger.Start())
	defer func() { _, _ = stranger.Process.Kill(), stranger.Wait() }()
	_, err = started.Read(make([]byte, 1))
	b.check(err)
	b.check(os.WriteFile(filepath.Join(b.dir, "api.pid"), []byte(strconv.Itoa(stranger.Process.Pid)), 0o600))
	b.settings.Commands.Restart = b.inDir("rm {service}.pid\n" + masterOnly)
	if b.restart(); !running(stranger.Process.Pid) {
		t.Error("the stranger was killed")
	}
}

func TestAZombieIsDead(t *testing.T) {
	b := newBench(t, "api")
	if state := b.state(); state.Status != evidence.Inactive {
		t.Errorf("without a pid: %+v", state)
	}
	child := exec.Command("true")
	b.check(child.Start())
	defer func() { _ = child.Wait() }()
	b.settings.Commands.PID = "echo ' '" + strconv.Itoa(child.Process.Pid)
	eventually(t, "it reads as failed", func() bool { return b.state().Status == evidence.Crashed })
}

func TestDiscoverFindsWhatRunsOnThisHost(t *testing.T) {
	b := newBench(t, "api")
	b.restart()
	b.settings.Modules["m"] = []string{"api", "elsewhere"}
	found, err := b.manager().Discover(t.Context())
	if err != nil || len(found) != 1 || found[0].Program != "forking.py" || !strings.Contains(found[0].Executable, "python") {
		t.Fatal(found, err)
	}
	if problems := Unmatched(b.settings, found); len(problems) != 1 || problems[0].Path != "services.modules.m[1]" {
		t.Error(problems)
	}
	b.settings.Commands.Restart = "/no/such/ctl restart {service}"
	if err := b.manager().CheckRights(t.Context(), found); err == nil || !strings.Contains(err.Error(), "/no/such/ctl is missing") {
		t.Errorf("got %v", err)
	}
}
