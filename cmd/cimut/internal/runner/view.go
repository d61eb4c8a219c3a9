package runner

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"

	"cimut/pkg/bus"
	"cimut/pkg/display"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/verdict"
)

// remembered is how many recent attempts teach the live view what is normal. The report uses all of them.
const remembered = 64

// view shows progress: a line for each finished attempt and, on a terminal, a status line below them.
type view struct {
	bus    *bus.Bus
	plan   *plan.Plan
	out    io.Writer
	width  int
	cursor uint64
	// first holds the runs before the first fault, which recent soon forgets.
	first, recent []*evidence.Record
	said          map[string]string
}

func (r *Runner) newView(ctx context.Context, run bus.Run) (*view, error) {
	v := &view{bus: r.Bus, out: r.Progress, said: map[string]string{}}
	if file, ok := r.Progress.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		v.width, _, _ = term.GetSize(int(file.Fd())) // 0 when it is no terminal
	}
	var err error
	if v.plan, err = r.Bus.Plan(ctx, run.ID); err != nil {
		return nil, err
	}
	var earlier []*evidence.Record
	earlier, v.cursor, err = r.Bus.RecordsAfter(ctx, run.ID, 0)
	for _, record := range earlier {
		v.remember(record)
	}
	return v, err
}

func (v *view) remember(r *evidence.Record) {
	if r.Experiment.Kind != evidence.Fault && len(v.first) < remembered {
		v.first = append(v.first, r)
		return
	}
	v.recent = append(v.recent[max(0, len(v.recent)-remembered):], r)
}

func (v *view) update(ctx context.Context, status bus.Status) {
	v.clear()
	for {
		e, err := v.bus.Next(ctx, v.plan.Run, event.Finished, &v.cursor)
		if e == nil || err != nil {
			break
		}
		v.line(v.describe(e.Record))
		v.remember(e.Record)
	}
	var doing []string
	for _, target := range status.Targets {
		doing = append(doing, target.Target+": "+target.Message)
		notable := target.Phase == bus.SetAside || target.Phase == bus.Paused || strings.HasPrefix(target.Message, "waiting for a ")
		if notable && v.said[target.Target] != target.Message {
			v.line(doing[len(doing)-1])
		}
		v.said[target.Target] = target.Message
	}
	if count := Count(status.Progress); v.width > 0 {
		fmt.Fprint(v.out, text.Snip(display.Line(count+"  "+strings.Join(doing, "  ")), v.width-1, "…"))
	} else if key := fmt.Sprint(status.Done); status.Done > 0 && v.said[""] != key && status.Done%max(1, status.Total/20) == 0 {
		v.said[""] = key
		v.line(count)
	}
}

func (v *view) describe(r *evidence.Record) string {
	e := r.Experiment
	name, outcome := string(e.Kind)+" run", "passed"
	if e.Kind == evidence.Fault {
		j := verdict.Judge(r, v.plan.Fault(e.Fault), verdict.Learn(append(v.first[:len(v.first):len(v.first)], v.recent...)))
		name, outcome = fmt.Sprintf("%s #%d", e.Fault, e.Repeat), fmt.Sprintf("%s: %s", j.Verdict, j.Reason)
		if e.CrossCheck {
			name = e.Fault + " as an edit"
		}
	} else if len(r.Troubles) > 0 {
		outcome = "inconclusive: " + r.Troubles[0].Message
	} else if reason, passed := verdict.Passed(r); !passed {
		outcome = "failed: " + reason
	}
	if len(v.plan.Campaign.Targets) > 1 {
		name = e.Target + " " + name
	}
	return fmt.Sprintf("%-24s %6.1fs  %s", name, r.Finished.Sub(r.Started).Seconds(), outcome)
}

func (v *view) line(line string) {
	if line = display.Line(line); v.width > 0 {
		line = text.Snip(line, v.width-1, "…")
	}
	fmt.Fprintln(v.out, line)
}

// clear wipes the status line.
func (v *view) clear() {
	if v.width > 0 {
		fmt.Fprint(v.out, "\r\x1b[K")
	}
}

// Count says how far a run has come, and how long it has left.
func Count(p bus.Progress) string {
	count := fmt.Sprintf("%d of %d done", p.Done, p.Total)
	if left := time.Duration(p.SecondsLeft) * time.Second; left > 0 {
		count += fmt.Sprintf(", about %s left", left)
	}
	return count
}
