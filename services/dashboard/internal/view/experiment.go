package view

import (
	"cmp"
	"slices"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/report"
	"cimut/pkg/verdict"
	"cimut/services/dashboard/internal/chart"
)

// Experiment is the document of one fault and repeat.
type Experiment struct {
	*report.Entry
	Diff   string   `json:"diff"`
	Drift  string   `json:"drift,omitempty"`
	Expect []string `json:"expect,omitempty"`
	// Repeats holds the verdict of each repeat of the fault that has one.
	Repeats  map[int]verdict.Verdict `json:"repeats"`
	Troubles []evidence.Trouble      `json:"troubles,omitempty"`
	LogGaps  []string                `json:"log_gaps,omitempty"`
	// Timeline and OtherLogs come with Complete.
	Timeline  *chart.Chart        `json:"timeline,omitempty"`
	OtherLogs []evidence.LogGroup `json:"other_logs,omitempty"`
}

// NewExperiment describes one of a fault's entries, without the bulky parts.
func NewExperiment(f *report.Fault, e *report.Entry) *Experiment {
	x := &Experiment{Entry: e, Diff: f.Diff, Drift: f.Drift, Expect: f.Expect, Repeats: map[int]verdict.Verdict{}}
	for i := range f.Entries {
		x.Repeats[f.Entries[i].Repeat] = f.Entries[i].Verdict
	}
	if e.Record != nil {
		x.Troubles = e.Record.Troubles
		if e.Record.Observation != nil {
			x.LogGaps = e.Record.Observation.LogGaps
		}
	}
	return x
}

// Complete adds the timeline, and the log entries that are no new errors. The experiment must have been run.
func (x *Experiment) Complete(detail evidence.Detail) {
	r := x.Record
	if r.Observation != nil {
		x.OtherLogs = slices.DeleteFunc(slices.Clone(r.Observation.Logs), func(group evidence.LogGroup) bool {
			return slices.ContainsFunc(x.NewErrors, func(known evidence.LogGroup) bool {
				return known.Service == group.Service && known.Signature == group.Signature
			})
		})
	}
	frame := chart.Frame{Title: "Timeline", Note: "Seconds since the experiment began."}
	if len(detail.Series) == 0 {
		frame.Note += " No samples of the services are stored for it."
	}
	t := chart.Timeline{End: x.Seconds, Marks: marks(r), Panels: loadPanels(detail.Series, len(detail.Series) > maxServiceLines)}
	steps := slices.Clone(x.Steps)
	if r.Check != nil {
		for _, step := range r.Check.Steps {
			step.Name = "(proof of health)"
			steps = append(steps, step)
		}
	}
	t.Bands = []chart.Bands{statusBands(detail.Series, t.End), stepBands(r.Started, steps)}
	x.Timeline = new(t.Draw(frame))
}

func marks(r *evidence.Record) (marks []chart.Mark) {
	add := func(name string, at time.Time) {
		if !at.IsZero() {
			marks = append(marks, chart.Mark{Name: name, At: max(0, at.Sub(r.Started).Seconds())})
		}
	}
	restart := func(done *evidence.Restart) {
		switch {
		case done == nil || !done.Scope.Restarts():
		case done.Scope.Level == evidence.LevelServices:
			add("restart", done.Began)
		default:
			add(string(done.Scope.Level), done.Began)
		}
	}
	if r.Injection != nil {
		add("inject", r.Injection.At)
	}
	restart(r.Restart)
	if r.Observation != nil && r.Observation.Activation != nil {
		add("fault runs", r.Observation.Activation.At)
	}
	if r.Reversion != nil {
		add("restore", r.Reversion.At)
	}
	restart(r.Recovery)
	slices.SortStableFunc(marks, func(a, b chart.Mark) int { return cmp.Compare(a.At, b.At) })
	return marks
}

// stepBands has a row for each name. Failures are drawn last, over the steps of other clients.
func stepBands(start time.Time, steps []evidence.Step) chart.Bands {
	bands := chart.Bands{Title: "Workload"}
	for _, step := range steps {
		if step.Result == evidence.Skipped {
			continue
		}
		index := slices.IndexFunc(bands.Rows, func(b chart.Band) bool { return b.Name == step.Name })
		if index < 0 {
			index, bands.Rows = len(bands.Rows), append(bands.Rows, chart.Band{Name: step.Name})
		}
		from := max(0, step.Began.Sub(start).Seconds())
		span := chart.Span{From: from, To: from + step.Seconds, Style: style(step.Result), Quiet: step.Result == evidence.OK}
		if row := &bands.Rows[index]; span.Quiet {
			row.Spans = slices.Insert(row.Spans, 0, span)
		} else {
			row.Spans = append(row.Spans, span)
		}
	}
	return bands
}
