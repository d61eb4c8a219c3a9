package sampler

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/remote"
)

// statesLife is how long the manager's word is trusted while every main process lives on.
// Asking systemd costs more than all the rest of a sample.
const statesLife = 30 * time.Second

// watch is one connection's view of a host. A sample costs the host one fork while nothing changes.
type watch struct {
	shell *shell
	units
	table
	ask   States
	asked time.Time
	last  *reading
}

func openWatch(ctx context.Context, client *remote.Client, ask States) (*watch, error) {
	sh, err := openShell(ctx, client)
	if err != nil {
		return nil, err
	}
	answer, err := sh.ask("getconf CLK_TCK || echo 100; getconf PAGESIZE || echo 4096")
	if err == nil && (len(answer) < 2 || number(answer[0]) <= 0) {
		err = fmt.Errorf("getconf answered %q", answer)
	}
	if err != nil {
		sh.close()
		return nil, err
	}
	return &watch{shell: sh, ask: ask, ticksPerSecond: number(answer[0]), pageBytes: number(answer[1])}, nil
}

func (w *watch) close() {
	if w != nil {
		w.shell.close()
	}
}

// sample asks the manager only if states is nil and its last answer is in doubt.
func (w *watch) sample(ctx context.Context, states []evidence.State) (evidence.Sample, error) {
	listing, err := w.shell.ask("echo [0-9]*")
	if err != nil {
		return evidence.Sample{}, err
	}
	fresh, owned := w.refresh(parsePIDs(listing))
	now := &reading{at: time.Now(), states: states}
	script := "head -n 3 uptime stat meminfo" + procFiles(slices.Concat(fresh, owned), "stat")
	if len(fresh) > 0 {
		script += "; grep -H -F .service" + procFiles(fresh, "cgroup")
	}
	lines, err := w.shell.ask(script)
	if err != nil {
		return evidence.Sample{}, err
	}
	now.snapshot = parseSnapshot(lines)
	switch {
	case states != nil:
		w.asked = now.at
	case w.unchanged(now, len(fresh) > 0):
		now.states = w.last.states
	default:
		asking, cancel := context.WithTimeout(ctx, answerTimeout)
		defer cancel()
		if now.states, err = w.ask(asking); err != nil {
			return evidence.Sample{}, err
		}
		w.asked = now.at
	}
	now.members = w.assign(now.states, now.processes, lines)
	w.reconsider(now)
	sample := w.units.sample(w.last, now)
	w.last = now
	return sample, nil
}

// unchanged reports whether every active service still has its main process, and no stopped one can have started.
func (w *watch) unchanged(now *reading, newProcesses bool) bool {
	return w.last != nil && now.at.Sub(w.asked) < statesLife && !slices.ContainsFunc(w.last.states, func(state evidence.State) bool {
		main, known := w.last.processes[state.PID]
		_, alive := now.find(main)
		return state.Status == evidence.Starting || state.Status != evidence.Active && newProcesses || state.PID != 0 && (!known || !alive)
	})
}

// reconsider has all processes looked at again after a service has started anew:
// its workers may have been seen, and passed over, before the manager named their master.
func (w *watch) reconsider(now *reading) {
	samePID := func(a, b evidence.State) bool { return a.PID == b.PID }
	if w.last != nil && !slices.EqualFunc(w.last.states, now.states, samePID) {
		maps.DeleteFunc(w.owners, func(_ int, owner string) bool { return owner == "" })
	}
}
