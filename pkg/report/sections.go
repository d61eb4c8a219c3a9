package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"cimut/pkg/verdict"
)

// extent says how much of a report a document shows.
type extent struct {
	experiments, rows int
	reasons           bool
	// A table of rates needs two groups of at least this many faults.
	group int
}

var (
	onScreen = extent{experiments: 200, rows: 15, group: 5}
	inFull   = extent{experiments: math.MaxInt, rows: math.MaxInt, reasons: true}
)

func (r *Report) document(show extent) document {
	tables := []section{r.experimentSection(show)}
	// On screen the experiments name their failure modes, so a table of those is news only where faults share one.
	if show.reasons || len(r.Experiments) > show.experiments || slices.ContainsFunc(r.FailureModes, func(m FailureMode) bool { return len(m.Faults) > 1 }) {
		tables = append(tables, r.modeSection().first(show.rows))
	}
	for _, s := range append(r.rateSections(show), r.spreadSection(), r.missedSection(), r.disagreementSection()) {
		tables = append(tables, s.first(show.rows))
	}
	totals := []section{r.timeSection(), r.verdictSection()}
	// A terminal shows the end of the output, and a page its beginning.
	if show == onScreen {
		tables = append(tables, totals...)
	} else {
		tables = slices.Concat(totals[1:], totals[:1], tables[1:], tables[:1])
	}
	return document{title: "Campaign " + r.Campaign, tables: tables, notes: r.notes()}
}

// experimentSection puts the worst first when it cannot show them all.
func (r *Report) experimentSection(show extent) section {
	s := section{title: "Experiments", header: []string{"Fault", "Repeat", "Place", "Verdict", "Flags", "What happened"}}
	entries := make([]*Entry, len(r.Experiments))
	for i := range entries {
		entries[i] = &r.Experiments[i]
	}
	if len(entries) > show.experiments {
		slices.SortStableFunc(entries, func(a, b *Entry) int { return weight(b.Verdict) - weight(a.Verdict) })
	}
	for _, e := range entries {
		outcome, what := string(e.Verdict), e.FailureMode
		if e.Unexpected {
			outcome += " (unexpected)"
		}
		if show.reasons || !e.Conclusive() || e.Verdict == verdict.NotActivated {
			what = e.Reason
		}
		s.add(e.Fault, strconv.Itoa(e.Repeat), e.Place(), outcome, join(e.Flags, ", "), what)
	}
	return s.first(show.experiments)
}

// Place is the site as FILE:LINE.
func (s Site) Place() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

func (r *Report) verdictSection() section {
	s := section{title: "Verdicts", header: []string{"Verdict", "Experiments", "Share of faults (95% interval)"}}
	for _, v := range verdict.All {
		s.add(string(v), strconv.Itoa(r.Summary.Verdicts[v]), r.Summary.Overall.Verdicts[v].String())
	}
	return s
}

func (r Rate) String() string {
	if r.Of == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f%% (%.0f-%.0f)", 100*r.Share, 100*r.Low, 100*r.High)
}

func (r *Report) timeSection() section {
	s := section{title: "Times", header: []string{"Time to", "Experiments", "Median", "95th percentile", "Longest"}}
	for _, name := range timeNames {
		if d, ok := r.Summary.Overall.Times[name]; ok {
			s.add(name, strconv.Itoa(d.Count), seconds(d.Median), seconds(d.P95), seconds(d.Max))
		}
	}
	return s
}

func seconds(value float64) string { return fmt.Sprintf("%.1f s", value) }

// rateSections leaves out a grouping with one group of all faults, which would repeat the totals.
func (r *Report) rateSections(show extent) (sections []section) {
	for _, by := range r.Groupings() {
		groups := r.GroupsBy(by)
		if groups[0].Faults == r.Summary.Overall.Faults || show.group > 0 && (len(groups) < 2 || groups[1].Faults < show.group) {
			continue
		}
		noun := strings.TrimPrefix(by, LabelPrefix)
		s := section{
			title:  "Rates by " + noun + " (95% intervals, over faults)",
			header: []string{noun, "Faults", "Explicit error", "Functional impact", "Degraded", "Not activated", "No effect"},
		}
		for _, g := range groups {
			row := []string{g.Value, strconv.Itoa(g.Faults)}
			for _, v := range verdict.Conclusive {
				row = append(row, g.Verdicts[v].String())
			}
			s.add(row...)
		}
		sections = append(sections, s)
	}
	return sections
}

func (r *Report) modeSection() section {
	s := section{title: "Failure modes", header: []string{"Faults", "Verdict", "Mode", "Such as"}}
	for _, mode := range r.FailureModes {
		s.add(strconv.Itoa(len(mode.Faults)), string(mode.Verdict), mode.Name, mode.Faults[0])
	}
	return s
}

func (r *Report) spreadSection() section {
	s := section{title: "Propagation", header: []string{"Faults in", "Reach", "Faults", "Such as"}}
	for _, spread := range r.Propagation {
		if spread.From != spread.To {
			s.add(spread.From, spread.To, fmt.Sprintf("%d of %d", len(spread.Faults), spread.Of), spread.Faults[0])
		}
	}
	return s
}

func (r *Report) missedSection() section {
	s := section{title: "Functions whose faults the workload never reaches", header: []string{"File", "Function", "Faults"}}
	for _, function := range r.Missed {
		s.add(function.File, function.Name, strconv.Itoa(function.Faults))
	}
	return s
}

func (r *Report) disagreementSection() section {
	s := section{title: "Switched faults that behave differently as real edits", header: []string{"Fault", "Switched", "Edited", "Reason"}}
	for _, check := range r.CrossChecks {
		if !check.Agrees {
			s.add(check.Fault, string(check.Switched), string(check.Edited), check.Reason)
		}
	}
	return s
}

func (r *Report) notes() []string {
	s := r.Summary
	notes := []string{fmt.Sprintf("Results: %d of %d experiments (%d decided by the survey, %d pending).", s.Experiments, s.Planned, s.Surveyed, s.Pending)}
	note := func(when bool, format string, args ...any) {
		if when {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	note(len(s.Flags) > 0, "Flags: %s.", counts(verdict.Flags, s.Flags))
	note(s.Unexpected > 0, "Unexpected verdicts: %d.", s.Unexpected)
	note(!s.RandomSample && s.Overall.Faults > 0, "The rates are not a random sample: %s.", s.Bias)
	note(r.Provenance.Population > s.Faults, "The %d faults were drawn from %d.", s.Faults, r.Provenance.Population)
	note(len(r.CrossChecks) > 0, "Cross-checks: %d of %d real edits agree with the switch.", len(r.CrossChecks)-s.Disagreements, len(r.CrossChecks))
	note(s.FaultFree.Runs > 0, "Fault-free runs: %s.", counts(verdict.All, s.FaultFree.Verdicts))
	note(len(s.FaultFree.Flags) > 0, "Flags without any fault, so perhaps noise elsewhere too: %s.", counts(verdict.Flags, s.FaultFree.Flags))
	note(s.Seconds > 0, "Time at work: %s, or %.0f experiments an hour.", time.Duration(math.Round(s.Seconds))*time.Second, s.PerHour)
	note(true, "Run %s, by cimut %s, with seed %d.", r.Run, r.Provenance.Version, r.Provenance.Seed)
	return notes
}

func counts[T ~string](order []T, by map[T]int) string {
	var parts []string
	for _, key := range order {
		if by[key] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", by[key], key))
		}
	}
	return strings.Join(parts, ", ")
}
