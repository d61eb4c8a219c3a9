package report

import (
	"fmt"
	"io"
	"slices"

	"cimut/pkg/verdict"
)

// Comparison is what changed between two runs. Faults are matched by id.
type Comparison struct {
	Version int    `json:"format_version"`
	Before  string `json:"before"`
	After   string `json:"after"`
	// Compared counts the faults with a conclusive result in both runs.
	Compared int      `json:"compared"`
	Changes  []Change `json:"changes"`
	// OnlyBefore and OnlyAfter list the faults with a conclusive result in just one.
	OnlyBefore []string `json:"only_before"`
	OnlyAfter  []string `json:"only_after"`
}

// Change is one fault whose verdict, flags or time to recovery differ.
type Change struct {
	Fault     string          `json:"fault"`
	Direction Direction       `json:"direction"`
	Before    verdict.Verdict `json:"before"`
	After     verdict.Verdict `json:"after"`
	Gained    []verdict.Flag  `json:"flags_gained"`
	Lost      []verdict.Flag  `json:"flags_lost"`
	// The times are medians over repeats, in seconds.
	RecoveryBefore *float64 `json:"recovery_before"`
	RecoveryAfter  *float64 `json:"recovery_after"`
}

// Direction says whether a change is good news.
type Direction string

// Only verdicts and graveFlags make a change Worse or Better. Times vary too much with the machine and the mode.
const (
	Worse   Direction = "worse"
	Better  Direction = "better"
	Changed Direction = "changed"
)

var graveFlags = []verdict.Flag{verdict.Silent, verdict.Persistent}

// A time to recovery has changed when the longer passes shorter*recoveryRatio + recoveryMargin seconds.
const recoveryRatio, recoveryMargin = 1.5, 1

// ComparisonFormats lists what WriteComparison writes.
var ComparisonFormats = []string{"table", "json", "markdown"}

// Compare lists the changes, those for the worse first.
func Compare(before, after *Report) *Comparison {
	c := &Comparison{
		Version: FormatVersion, Before: before.title(), After: after.title(),
		Changes: []Change{}, OnlyBefore: []string{}, OnlyAfter: []string{},
	}
	earlier, later := judgedByID(before), judgedByID(after)
	for i := range after.Faults {
		id := after.Faults[i].ID
		switch {
		case later[id] == nil:
		case earlier[id] == nil:
			c.OnlyAfter = append(c.OnlyAfter, id)
		default:
			c.Compared++
			if change, differs := compareFault(earlier[id], later[id]); differs {
				c.Changes = append(c.Changes, change)
			}
		}
	}
	for i := range before.Faults {
		if id := before.Faults[i].ID; earlier[id] != nil && later[id] == nil {
			c.OnlyBefore = append(c.OnlyBefore, id)
		}
	}
	order := []Direction{Worse, Better, Changed}
	slices.SortStableFunc(c.Changes, func(a, b Change) int { return slices.Index(order, a.Direction) - slices.Index(order, b.Direction) })
	return c
}

func (r *Report) title() string { return fmt.Sprintf("%s (%s)", r.Campaign, r.Run) }

func judgedByID(r *Report) map[string]*Fault {
	faults := map[string]*Fault{}
	for i := range r.Faults {
		if f := &r.Faults[i]; f.Judged() {
			faults[f.ID] = f
		}
	}
	return faults
}

func compareFault(before, after *Fault) (change Change, differs bool) {
	change = Change{
		Fault: after.ID, Direction: Changed, Before: before.Verdict, After: after.Verdict,
		Gained: without(after.Flags, before.Flags), Lost: without(before.Flags, after.Flags),
		RecoveryBefore: before.Recovery, RecoveryAfter: after.Recovery,
	}
	grave := func(flag verdict.Flag) bool { return slices.Contains(graveFlags, flag) }
	switch harm := after.Verdict.Severity() - before.Verdict.Severity(); {
	case harm > 0 || slices.ContainsFunc(change.Gained, grave):
		change.Direction = Worse
	case harm < 0 || slices.ContainsFunc(change.Lost, grave):
		change.Direction = Better
	}
	return change, change.Before != change.After || len(change.Gained)+len(change.Lost) > 0 || apart(before.Recovery, after.Recovery)
}

func without(flags, others []verdict.Flag) []verdict.Flag {
	return slices.DeleteFunc(slices.Clone(flags), func(flag verdict.Flag) bool { return slices.Contains(others, flag) })
}

func apart(a, b *float64) bool {
	return a != nil && b != nil && max(*a, *b) > min(*a, *b)*recoveryRatio+recoveryMargin
}

// WriteComparison writes a comparison in one of ComparisonFormats.
func WriteComparison(w io.Writer, format string, c *Comparison) error {
	switch format {
	case "table":
		return writeText(w, c.document())
	case "json":
		return writeJSON(w, c)
	case "markdown":
		return writeMarkdown(w, c.document())
	}
	return CheckFormat(format, ComparisonFormats)
}

func (c *Comparison) document() document {
	s := section{title: "Changes", header: []string{"Fault", "Change", "Before", "After", "Flags gained", "Flags lost", "Recovery before", "Recovery after"}}
	optional := func(value *float64) string {
		if value == nil {
			return "-"
		}
		return seconds(*value)
	}
	directions := map[Direction]int{}
	for _, change := range c.Changes {
		directions[change.Direction]++
		s.add(change.Fault, string(change.Direction), string(change.Before), string(change.After),
			join(change.Gained, ", "), join(change.Lost, ", "), optional(change.RecoveryBefore), optional(change.RecoveryAfter))
	}
	notes := []string{fmt.Sprintf("Faults compared: %d (%d worse, %d better, %d otherwise changed, %d the same).",
		c.Compared, directions[Worse], directions[Better], directions[Changed], c.Compared-len(c.Changes))}
	if len(c.OnlyBefore) > 0 {
		notes = append(notes, "Conclusive only before: "+some(c.OnlyBefore)+".")
	}
	if len(c.OnlyAfter) > 0 {
		notes = append(notes, "Conclusive only after: "+some(c.OnlyAfter)+".")
	}
	return document{title: "From " + c.Before + " to " + c.After, tables: []section{s}, notes: notes}
}

// some names the first few faults.
func some(ids []string) string {
	const shown = 10
	if len(ids) <= shown {
		return join(ids, ", ")
	}
	return fmt.Sprintf("%s and %d more", join(ids[:shown], ", "), len(ids)-shown)
}
