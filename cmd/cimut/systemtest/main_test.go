// Package systemtest drives the built programs as their users do.
package systemtest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience is far more than anything takes on an idle machine.
const patience = 3 * time.Minute

var (
	binDir   string
	programs = []string{"cimut/cmd/cimut"}
)

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "cimut-bin"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	args := []string{"build", "-o", binDir + "/"}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if output, err := exec.Command("go", append(args, programs...)...).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// text is output that is read while it is written.
type text struct {
	mutex  sync.Mutex
	buffer bytes.Buffer
}

func (x *text) Write(p []byte) (int, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	return x.buffer.Write(p)
}

func (x *text) String() string {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	return x.buffer.String()
}

type process struct {
	t              *testing.T
	command        *exec.Cmd
	stdout, stderr text
	done           chan struct{}
}

// launch starts one of the built programs, or another by its absolute path. It is killed when the test ends.
func launch(t *testing.T, program string, args ...string) *process {
	t.Helper()
	if !filepath.IsAbs(program) {
		program = filepath.Join(binDir, program)
	}
	p := &process{t: t, command: exec.Command(program, args...), done: make(chan struct{})}
	p.command.Stdout, p.command.Stderr = &p.stdout, &p.stderr
	p.command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	p.command.WaitDelay = time.Second
	if err := p.command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.command.Wait()
		close(p.done)
	}()
	t.Cleanup(func() {
		p.kill()
		said := p.stderr.String()
		if strings.Contains(said, "DATA RACE") || strings.Contains(said, "panic:") {
			t.Errorf("%s broke", program)
		}
		if t.Failed() && said != "" {
			t.Logf("%s %s said:\n%s", program, strings.Join(args, " "), said[max(0, len(said)-5000):])
		}
	})
	return p
}

// again starts the same command line anew.
func (p *process) again() *process {
	return launch(p.t, p.command.Path, p.command.Args[1:]...)
}

func (p *process) signal(signal syscall.Signal) { _ = p.command.Process.Signal(signal) }

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.done
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// exits waits for the end, and checks the exit code and parts of what was said.
func (p *process) exits(code int, says ...string) *process {
	p.t.Helper()
	return p.exitsWithin(patience, code, says...)
}

func (p *process) exitsWithin(limit time.Duration, code int, says ...string) *process {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(limit):
		p.t.Fatalf("%q did not end", p.command.Args)
	}
	if got := p.command.ProcessState.ExitCode(); got != code {
		p.t.Fatalf("%q: exit %d, want %d", p.command.Args, got, code)
	}
	for _, part := range says {
		if !strings.Contains(p.stdout.String()+p.stderr.String(), part) {
			p.t.Fatalf("%q did not say %q; its output:\n%s", p.command.Args, part, p.stdout.String())
		}
	}
	return p
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

// must is for set-up that fails only on a broken machine.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
