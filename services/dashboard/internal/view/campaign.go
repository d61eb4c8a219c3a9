// Package view turns results and samples into the documents that the front end shows, charts included.
// The live dashboard serves them, and the HTML report embeds them.
package view

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"cimut/pkg/report"
	"cimut/pkg/verdict"
	"cimut/services/dashboard/internal/chart"
)

// Pages makes each document that depends on the report alone, by name.
var Pages = map[string]func(*report.Report) any{
	"overview": overview, "experiments": experiments, "figures": figures, "rates": rates, "failures": failures,
}

// row is an experiment in a list.
type row struct {
	Fault  string `json:"fault"`
	Repeat int    `json:"repeat"`
	report.Site
	Target      string          `json:"target"`
	Verdict     verdict.Verdict `json:"verdict"`
	Flags       []verdict.Flag  `json:"flags"`
	Reason      string          `json:"reason"`
	FailureMode string          `json:"failure_mode,omitempty"`
	Modules     []string        `json:"reaches,omitempty"`
	Unexpected  bool            `json:"unexpected,omitempty"`
	Started     time.Time       `json:"started,omitzero"`
}

func rowOf(e *report.Entry) row {
	return row{e.Fault, e.Repeat, e.Site, e.Target, e.Verdict, e.Flags, e.Reason, e.FailureMode, e.Modules, e.Unexpected, e.Started}
}

func experiments(r *report.Report) any {
	rows := make([]row, len(r.Experiments))
	for i := range rows {
		rows[i] = rowOf(&r.Experiments[i])
	}
	return map[string]any{"rows": rows, "verdicts": verdict.All}
}

func overview(r *report.Report) any {
	const shown = 6
	latest := []row{}
	entries := entriesBy(r, func(a, b *report.Entry) int { return b.Started.Compare(a.Started) })
	for _, e := range entries[:min(len(entries), shown)] {
		latest = append(latest, rowOf(e))
	}
	charts := []chart.Chart{}
	if r.Summary.Overall.Faults > 0 {
		var shares []chart.Interval
		for _, v := range verdict.Conclusive {
			shares = append(shares, chart.Interval{Name: string(v), Style: style(v), Rate: r.Summary.Overall.Verdicts[v], Link: listLink(r, "verdict", string(v))})
		}
		by := classifier(r)
		groups := r.GroupsBy(by)
		largest := verdictBars(r, by, groups[:min(len(groups), shown)])
		if len(groups) > shown {
			largest.Note += fmt.Sprintf(" The %d largest of %d groups; Rates has the others.", shown, len(groups))
		}
		charts = append(charts, chart.Intervals(chart.Frame{Title: "What the faults did", Note: intervalNote, Half: true}, "verdict", shares), largest)
	}
	return map[string]any{
		"summary": r.Summary, "verdicts": verdict.All, "latest": latest, "charts": charts,
		"cross_checks": len(r.CrossChecks), "version": r.Provenance.Version, "seed": r.Provenance.Seed, "population": r.Provenance.Population,
	}
}

func entriesBy(r *report.Report, order func(a, b *report.Entry) int) []*report.Entry {
	entries := make([]*report.Entry, len(r.Experiments))
	for i := range entries {
		entries[i] = &r.Experiments[i]
	}
	slices.SortStableFunc(entries, order)
	return entries
}

// MostTelling orders the experiments for a report that cannot hold all in full:
// one of each failure mode, then first repeats before later ones, the most harmful first.
func MostTelling(r *report.Report) []*report.Entry {
	seen := map[string]bool{}
	var examples, others []*report.Entry
	for _, e := range entriesBy(r, func(a, b *report.Entry) int {
		return cmp.Or(a.Repeat-b.Repeat, b.Verdict.Severity()-a.Verdict.Severity())
	}) {
		switch {
		case e.Record == nil:
		case seen[e.FailureMode]:
			others = append(others, e)
		default:
			seen[e.FailureMode], examples = true, append(examples, e)
		}
	}
	return append(examples, others...)
}

// maxTableRows bounds the tables of rates and failure modes. The JSON report has every row.
const maxTableRows = 200

func failures(r *report.Report) any {
	type mode struct {
		report.FailureMode
		Faults int `json:"faults"`
	}
	modes, charts := []mode{}, []chart.Chart{}
	harmful := []verdict.Verdict{verdict.ExplicitError, verdict.FunctionalImpact, verdict.Degraded}
	counts := chart.Bars{Of: "failure mode", Styles: styles(harmful)}
	for _, m := range r.FailureModes {
		modes = append(modes, mode{m, len(m.Faults)})
		bar := chart.Bar{Name: m.Name, Link: listLink(r, "failure_mode", m.Name), Values: make([]float64, len(harmful))}
		bar.Values[max(0, slices.Index(harmful, m.Verdict))] = float64(len(m.Faults))
		counts.Rows = append(counts.Rows, bar)
	}
	if len(modes) > 0 {
		charts = append(charts, counts.Draw(chart.Frame{Title: "Failure modes", Note: "Faults that fail alike, the commonest first."}))
	}
	spread := chart.Bars{Of: "from → to", Styles: []chart.Style{{Name: "its own module", Tone: "grey", Glyph: "●"}, {Name: "another module", Tone: "red", Glyph: "►"}}}
	for _, s := range r.Propagation {
		values := []float64{0, float64(len(s.Faults))}
		if s.From == s.To {
			slices.Reverse(values)
		}
		spread.Rows = append(spread.Rows, chart.Bar{Name: s.From + " → " + s.To, Link: listLink(r, "module", s.From, "reaches", s.To), Values: values})
	}
	if len(spread.Rows) > 0 {
		charts = append(charts, spread.Draw(chart.Frame{
			Title: "Propagation", Note: "Faults of one module under which a service of a module went down, lost workers or logged new errors.",
		}))
	}
	return map[string]any{"charts": charts, "modes": modes[:min(len(modes), maxTableRows)], "total": len(modes)}
}
