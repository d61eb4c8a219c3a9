package report

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"cimut/pkg/archive"
	"cimut/pkg/display"
	"cimut/pkg/verdict"
)

// GateHelp describes the terms of a gate, for the help of --fail-on.
const GateHelp = "exit 4 on any of these: a verdict, a flag, unexpected, worse-than=EXPORT_DIR; " +
	"and with fewer conclusive results than min-conclusive=N or N% (90% unless given)"

const defaultConclusivePercent = 90

// Gate decides whether a run's results are acceptable. A nil Gate accepts all.
type Gate struct {
	rules []rule
	// The run needs this many conclusive results, and this percentage of the experiments it had to run.
	count   int
	percent float64
}

// A rule says what is wrong with a report, or returns "".
type rule func(*Report) string

// ParseGate reads the terms of --fail-on; each may hold several, between commas. With none it returns nil.
// An earlier export is read at once, so that a wrong path is found before a night's run.
func ParseGate(terms []string) (*Gate, error) {
	if len(terms) == 0 {
		return nil, nil
	}
	g := &Gate{percent: defaultConclusivePercent}
	for term := range strings.SplitSeq(strings.Join(terms, ","), ",") {
		if err := g.add(strings.TrimSpace(term)); err != nil {
			return nil, fmt.Errorf("--fail-on %q: %w", term, err)
		}
	}
	return g, nil
}

func (g *Gate) add(term string) error {
	name, value, _ := strings.Cut(term, "=")
	switch {
	case slices.Contains(verdict.All, verdict.Verdict(term)):
		g.rules = append(g.rules, anyEntry(term, func(e *Entry) bool { return e.Verdict == verdict.Verdict(term) }))
	case slices.Contains(verdict.Flags, verdict.Flag(term)):
		g.rules = append(g.rules, anyEntry(term, func(e *Entry) bool { return e.Has(verdict.Flag(term)) }))
	case term == "unexpected":
		g.rules = append(g.rules, anyEntry(term, func(e *Entry) bool { return e.Unexpected }))
	case name == "worse-than" && value != "":
		p, records, err := archive.Read(value)
		if err != nil {
			return err
		}
		g.rules = append(g.rules, worseThan(value, Build(p, records)))
	case name == "min-conclusive":
		return g.setMinimum(value)
	default:
		return fmt.Errorf("use a verdict (%s), a flag (%s), unexpected, worse-than=EXPORT_DIR or min-conclusive=N[%%]",
			join(verdict.All, ", "), join(verdict.Flags, ", "))
	}
	return nil
}

func (g *Gate) setMinimum(value string) error {
	digits, percent := strings.CutSuffix(value, "%")
	n, err := strconv.Atoi(digits)
	switch {
	case err != nil || n < 1 || percent && n > 100:
		return errors.New("give a count of at least 1, or a percentage from 1% to 100%")
	case percent:
		g.count, g.percent = 0, float64(n)
	default:
		g.count, g.percent = n, 0
	}
	return nil
}

func anyEntry(term string, matches func(*Entry) bool) rule {
	return func(r *Report) string {
		var ids []string
		for i := range r.Experiments {
			if entry := &r.Experiments[i]; matches(entry) {
				ids = append(ids, entry.Fault)
			}
		}
		return accuse(term, slices.Compact(ids))
	}
}

func worseThan(dir string, earlier *Report) rule {
	return func(r *Report) string {
		comparison := Compare(earlier, r)
		if comparison.Compared == 0 {
			return "no fault has a conclusive result both here and in " + dir
		}
		var ids []string
		for _, change := range comparison.Changes {
			if change.Direction == Worse {
				ids = append(ids, change.Fault)
			}
		}
		return accuse("worse than in "+dir, ids)
	}
}

func accuse(what string, ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	return what + ": " + some(ids)
}

// tooFew leaves out what the survey decided: a run that reached none of its faults has tested nothing.
func (g *Gate) tooFew(r *Report) string {
	due := r.Summary.Planned - r.Summary.Surveyed
	if c := r.Provenance.Campaign; c.Limit > 0 && c.Limit < uint(r.Summary.Faults) {
		due = min(due, int(c.Limit)*max(1, c.Repeats))
	}
	needed := max(1, g.count, int(math.Ceil(g.percent*float64(due)/100)))
	if got := r.Summary.conclusiveRuns(); got < needed {
		return fmt.Sprintf("too few conclusive results: %d of %d experiments to run, where min-conclusive asks for %d", got, due, needed)
	}
	return ""
}

// Check returns an error that lists everything that matched, or nil if the run passes.
func (g *Gate) Check(r *Report) error {
	if g == nil {
		return nil
	}
	var matches []string
	for _, check := range append(slices.Clone(g.rules), g.tooFew) {
		if match := check(r); match != "" {
			matches = append(matches, display.Line(match))
		}
	}
	if len(matches) == 0 {
		return nil
	}
	return errors.New("--fail-on matched:\n  " + strings.Join(matches, "\n  "))
}
