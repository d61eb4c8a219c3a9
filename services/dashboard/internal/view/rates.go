package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cimut/pkg/evidence"
	"cimut/pkg/report"
	"cimut/pkg/verdict"
	"cimut/services/dashboard/internal/chart"
)

const (
	intervalNote = "Share of faults, with 95% intervals."
	// maxClasses is how many classes get a figure of their own.
	maxClasses = 12
)

// classifier says what stands for the paper's classes: the label class, else the operator, else the file.
// It looks at the plan's faults, so that the choice does not change while results come in.
func classifier(r *report.Report) string {
	for _, by := range []string{report.LabelPrefix + "class", "operator"} {
		if slices.ContainsFunc(r.Faults, func(f report.Fault) bool { return valueOf(f.Site, by) != "" }) {
			return by
		}
	}
	return "file"
}

func valueOf(site report.Site, by string) string {
	switch by {
	case "operator":
		return site.Operator
	case "file":
		return site.File
	}
	return site.Labels[noun(by)]
}

func noun(by string) string { return strings.TrimPrefix(by, report.LabelPrefix) }

func verdictBars(r *report.Report, by string, groups []report.Group) chart.Chart {
	bars := chart.Bars{Of: noun(by), Styles: styles(verdict.Conclusive)}
	for _, g := range groups {
		bar := chart.Bar{Name: g.Value, Link: listLink(r, by, g.Value)}
		for _, v := range verdict.Conclusive {
			bar.Values = append(bar.Values, g.Verdicts[v].Count)
		}
		bars.Rows = append(bars.Rows, bar)
	}
	return bars.Draw(chart.Frame{Title: "Verdicts by " + noun(by), Note: "Faults, each split evenly over its repeats.", Half: true})
}

func rates(r *report.Report) any {
	type grouping struct {
		By     string         `json:"by"`
		Groups []report.Group `json:"groups"`
		Total  int            `json:"total"`
		Charts []chart.Chart  `json:"charts"`
	}
	groupings := []grouping{}
	for _, by := range r.Groupings() {
		groups := r.GroupsBy(by)
		var harm []chart.Interval
		for _, g := range groups {
			harm = append(harm, chart.Interval{Name: g.Value, Link: listLink(r, by, g.Value), Style: chart.Style{Name: "harmful", Tone: "red"}, Rate: g.Harmful})
		}
		groupings = append(groupings, grouping{by, groups[:min(len(groups), maxTableRows)], len(groups), []chart.Chart{
			verdictBars(r, by, groups),
			chart.Intervals(chart.Frame{Title: "Harmful faults by " + noun(by), Note: intervalNote, Half: true}, noun(by), harm),
		}})
	}
	return map[string]any{"groupings": groupings, "first": classifier(r), "verdicts": verdict.Conclusive, "bias": r.Summary.Bias}
}

// figures are the paper's: the two kinds of failure per class, and for each class the services' status per fault.
func figures(r *report.Report) any {
	charts := []chart.Chart{}
	by := classifier(r)
	classes := r.GroupsBy(by)
	var kinds []chart.Interval
	for _, class := range classes {
		for _, v := range []verdict.Verdict{verdict.ExplicitError, verdict.FunctionalImpact} {
			kinds = append(kinds, chart.Interval{Name: class.Value, Style: style(v), Rate: class.Verdicts[v], Link: listLink(r, by, class.Value, "verdict", string(v))})
		}
	}
	if r.Summary.Overall.Faults > 0 {
		charts = append(charts, chart.Intervals(chart.Frame{Title: "Explicit error against functional impact, by " + noun(by), Note: intervalNote}, noun(by), kinds))
	}
	for _, class := range classes[:min(len(classes), maxClasses)] {
		if bars := statusBars(r, by, class.Value); len(bars.Rows) > 0 {
			charts = append(charts, bars.Draw(chart.Frame{
				Title: fmt.Sprintf("Services per fault: %s", class.Value), Note: "How the watched services stood after the workload.", Half: true,
			}))
		}
	}
	return map[string]any{"charts": charts, "by": noun(by), "omitted": max(0, len(classes)-maxClasses)}
}

// statusBars puts the faults with the fewest active services first.
func statusBars(r *report.Report, by, class string) chart.Bars {
	bars := chart.Bars{Of: "fault", Styles: styles(evidence.Statuses)}
	for i := range r.Faults {
		f := &r.Faults[i]
		if !f.Judged() || len(f.Statuses) == 0 || valueOf(f.Site, by) != class {
			continue
		}
		speaker := slices.IndexFunc(f.Entries, func(e report.Entry) bool { return e.Verdict == f.Verdict })
		bar := chart.Bar{Name: f.ID, Link: experimentLink(r, &f.Entries[speaker])}
		for _, status := range evidence.Statuses {
			bar.Values = append(bar.Values, float64(f.Statuses[status]))
		}
		bars.Rows = append(bars.Rows, bar)
	}
	slices.SortStableFunc(bars.Rows, func(a, b chart.Bar) int { return cmp.Compare(a.Values[0], b.Values[0]) })
	return bars
}
