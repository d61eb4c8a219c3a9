package probe

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/fault"
	"cimut/pkg/loopback"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// bench is a board on this machine, with two services that run whatever line they are sent.
type bench struct {
	*Board
	t   *testing.T
	dir string
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newBench(t *testing.T) *bench {
	dir := t.TempDir()
	server, err := loopback.Start(t.TempDir())
	check(t, err)
	host := &target.Host{Name: "node", StateDir: filepath.Join(dir, "it's state"), Remote: remote.New(server.Config())}
	t.Cleanup(func() { host.Remote.Close(); server.Close() })
	for _, name := range []string{"api", "worker"} {
		host.Services = append(host.Services, plan.Service{Host: "node", Name: name})
	}
	p := &plan.Plan{Slots: 5000, Sources: map[string]plan.Source{}}
	p.Campaign.Services = campaign.Services{Manager: "command", Commands: campaign.ServiceCommands{PID: "cat " + dir + "/{service}.pid"}}
	b := &bench{Board: On(host, p), t: t, dir: dir}
	for _, name := range []string{"one", "two"} {
		guards := []fault.Splice{{Text: []byte(Loader(name, []int{7}) + "; on = " + Guard + "\n")}}
		p.Sources[name] = plan.Source{Guards: guards}
		bound, err := b.Bind(t.Context(), guards)
		check(t, err)
		check(t, os.WriteFile(filepath.Join(dir, name+".py"), bound[0].Text, 0o644))
	}
	return b
}

type service struct {
	// do runs a line of Python and returns what it left in `out`.
	do   func(string) string
	stop func()
}

func (b *bench) start(name string) service {
	const loop = "import os, sys\nfor line in sys.stdin:\n out = ''; exec(line); print(out, flush=True)"
	python := exec.Command("python3", "-B", "-c", loop)
	python.Dir, python.Stderr = b.dir, os.Stderr
	in, err := python.StdinPipe()
	check(b.t, err)
	out, err := python.StdoutPipe()
	check(b.t, err)
	check(b.t, python.Start())
	check(b.t, os.WriteFile(filepath.Join(b.dir, name+".pid"), fmt.Appendln(nil, python.Process.Pid), 0o644))
	replies := bufio.NewReader(out)
	s := service{stop: func() { in.Close(); _ = python.Wait() }, do: func(line string) string {
		_, err := io.WriteString(in, line+"\n")
		check(b.t, err)
		reply, err := replies.ReadString('\n')
		check(b.t, err)
		return strings.TrimSpace(reply)
	}}
	b.t.Cleanup(s.stop)
	s.do("pass")
	return s
}

func (b *bench) wantHits(hits []evidence.Hit, err error) func(...int) {
	return func(want ...int) {
		b.t.Helper()
		check(b.t, err)
		if !slices.EqualFunc(hits, want, func(hit evidence.Hit, slot int) bool { return hit.Slot == slot }) {
			b.t.Errorf("hits are %v, want %v", hits, want)
		}
	}
}

func (b *bench) wantLoaders(want string) {
	b.t.Helper()
	loaders, err := b.Loaders(b.t.Context())
	check(b.t, err)
	names := map[string][]string{}
	for path, services := range loaders {
		for _, service := range services {
			names[path] = append(names[path], service.Name)
		}
	}
	if got := fmt.Sprint(names); got != want {
		b.t.Errorf("loaders are %s, want %s", got, want)
	}
}

// becomeChild leaves the parent waiting, so that later lines run in a forked worker.
const becomeChild = "os.fork() and (os.wait(), os._exit(0))"

func TestForkedWorkerSeesEachFlip(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	check(t, b.Install(ctx))
	api := b.start("api")
	api.do("from one import on; " + becomeChild)
	expect := func(want string, err error) {
		t.Helper()
		check(t, err)
		if got := api.do("out = on(0), on(4999)"); got != want {
			t.Errorf("the switches are %s, want %s", got, want)
		}
	}
	expect("(1, 0)", b.Arm(ctx, 0))
	expect("(0, 1)", b.Arm(ctx, 4999))
	expect("(0, 0)", b.Off(ctx))
	expect("(1, 0)", b.Arm(ctx, 0))
	expect("(0, 0)", b.Install(ctx))
	expect("(1, 0)", b.Arm(ctx, 0))
	check(t, b.Acknowledged(ctx))
	expect("(0, 0)", b.Remove(ctx))
	expect("(0, 0)", b.Off(ctx))
	if b.Arm(ctx, 0) == nil {
		t.Error("armed a board that is gone")
	}
}

func TestHitsKeepTheirFirstTimeUntilTaken(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	check(t, b.Install(ctx))
	api := b.start("api")
	began := time.Now()
	api.do("from one import on; on(0), on(1), on(4999)")
	b.wantHits(b.Peek(ctx, 4999))(4999)
	b.wantHits(b.Peek(ctx, 0))(0)
	b.wantHits(b.Peek(ctx, 2))()
	api.do("on(2), on(0)")
	hits, err := b.Take(ctx)
	b.wantHits(hits, err)(0, 1, 2, 7, 4999)
	if hits[0].At.Before(began) || !hits[0].At.Before(hits[2].At) || hits[2].At.After(time.Now()) {
		t.Errorf("began at %v, hit at %v", began, hits)
	}
	b.wantHits(b.Take(ctx))()
	api.do("on(1)")
	b.wantHits(b.Peek(ctx, 1))(1)
	check(t, b.Arm(ctx, -1))
	b.wantHits(b.Take(ctx))()
	if b.Arm(ctx, 5000) == nil {
		t.Error("armed a slot past the last")
	}
}

func TestHitsOfSeveralUsersOnAnotherClock(t *testing.T) {
	// The times are 2, 2 (folded by od) and then 1 for the second slot, on a clock that reads 10.
	const output = "0000000 00 00 00 00 00 00 00 40\n*\n0000016\n0000000 00 00 00 00 00 00 00 00\n0000008 00 00 00 00 00 00 f0 3f\n0000016\nnow=10.0\n"
	hits, err := parseHits(output, time.Unix(100, 0))
	if want := []evidence.Hit{{Slot: 0, At: time.Unix(92, 0)}, {Slot: 1, At: time.Unix(91, 0)}}; err != nil || !slices.Equal(hits, want) {
		t.Errorf("got %v, %v", hits, err)
	}
}

func TestLoadersFollowLiveServices(t *testing.T) {
	b := newBench(t)
	check(t, b.Install(t.Context()))
	api, worker := b.start("api"), b.start("worker")
	b.wantLoaders("map[]")
	api.do("import one, two")
	worker.do("os.system(sys.executable + ' -B -c \"import two\"')")
	b.wantLoaders("map[one:[api] two:[api worker]]")
	api.stop()
	b.wantLoaders("map[two:[worker]]")
	api = b.start("api")
	api.do("import one")
	b.wantLoaders("map[one:[api] two:[worker]]")

	// Without the log, the mapping alone says that api holds some probed file.
	dir, _ := b.Board.dir(t.Context())
	check(t, os.Truncate(fmt.Sprintf("%s/loads.%d", dir, os.Geteuid()), 0))
	b.wantLoaders("map[one:[api] two:[api]]")
}

func TestReusedPidsAndEarlierBootsAreNotLoaders(t *testing.T) {
	stat := "42 (api) S" + strings.Repeat(" 0", 18) + " 900 0 0"
	c := parseCensus("board aaaa-1 5\nunmapped "+stat+"\nloads\n1 aaaa f 5 42:100\n1 bbbb g 5 42:900\n1 aaaa h 5 42:900\n",
		map[string][]int{"api": {42}})
	var files []string
	for _, l := range c.loads {
		if _, live := c.service(l); live {
			files = append(files, l.file)
		}
	}
	if !slices.Equal(files, []string{"h"}) {
		t.Errorf("api loaded %v", files)
	}
}

func TestUnusableBoardIsOffAndUnacknowledged(t *testing.T) {
	for name, spoil := range map[string]func(dir string) error{
		"no switch file":     func(dir string) error { return os.Remove(dir + "/switch") },
		"short switch file":  func(dir string) error { return os.WriteFile(dir+"/switch", []byte{1}, 0o644) },
		"no hit file for us": func(dir string) error { return os.Remove(fmt.Sprintf("%s/hits.%d", dir, os.Geteuid())) },
	} {
		t.Run(name, func(t *testing.T) {
			b, ctx := newBench(t), t.Context()
			check(t, b.Install(ctx))
			check(t, b.Arm(ctx, 0))
			dir, _ := b.Board.dir(ctx)
			check(t, spoil(dir))
			if got := b.start("api").do("from one import on; out = on(0)"); got != "0" {
				t.Errorf("the guard says %s", got)
			}
			check(t, b.Install(ctx))
			if err := b.Acknowledged(ctx); !errors.Is(err, ErrUnmapped) {
				t.Errorf("Acknowledged: %v", err)
			}
		})
	}
}

func TestServiceWithNoWayToReportIsAnError(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	check(t, b.Install(ctx))
	dir, _ := b.Board.dir(ctx)
	check(t, os.Remove(fmt.Sprintf("%s/hits.%d", dir, os.Geteuid())))
	b.start("worker")
	if _, err := b.Loaders(ctx); !errors.Is(err, ErrUnmapped) || !strings.Contains(err.Error(), "worker") {
		t.Errorf("Loaders: %v", err)
	}
}

func TestOnlyOwnersMayWrite(t *testing.T) {
	b := newBench(t)
	check(t, b.Install(t.Context()))
	dir, _ := b.Board.dir(t.Context())
	for name, want := range map[string]os.FileMode{".": 0o755, "switch": 0o644, fmt.Sprint("hits.", os.Geteuid()): 0o600} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}
