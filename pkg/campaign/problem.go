package campaign

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Problem is one thing wrong with a campaign.
type Problem struct {
	// Path names the setting, as in workload.http[0].url.
	Path  string
	Cause string
}

// Place is a line of a file. Line is 0 for the file as a whole.
type Place struct {
	File string
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// PlacedProblem is a problem and where it is written.
type PlacedProblem struct {
	Place
	Problem
}

func (p PlacedProblem) String() string {
	if p.Path == "" {
		return fmt.Sprintf("%s: %s", p.Place, p.Cause)
	}
	return fmt.Sprintf("%s: %s: %s", p.Place, p.Path, p.Cause)
}

// Problems is everything wrong with a campaign, as one error.
type Problems []PlacedProblem

const maxProblemsShown = 100

func (p Problems) Error() string {
	var lines []string
	if len(p) > 1 {
		lines = append(lines, fmt.Sprintf("%d problems:", len(p)))
	}
	for _, problem := range p[:min(len(p), maxProblemsShown)] {
		lines = append(lines, problem.String())
	}
	if len(p) > maxProblemsShown {
		lines = append(lines, fmt.Sprintf("and %d more", len(p)-maxProblemsShown))
	}
	return strings.Join(lines, "\n")
}

// Err returns the problems in the order of their files and lines, or nil if there are none.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	slices.SortStableFunc(p, func(a, b PlacedProblem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return slices.Compact(p)
}

func (p *Problems) add(place Place, path, format string, args ...any) {
	*p = append(*p, PlacedProblem{place, Problem{path, fmt.Sprintf(format, args...)}})
}

// Suggest returns advice for a name that is not among the known ones: the nearest, or else a list of them.
func Suggest(name string, known []string) string {
	const maxListed = 20
	nearest, least := "", len(name)/3+2
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); distance < least {
			nearest, least = candidate, distance
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("; did you mean %q?", nearest)
	case len(known) > 0 && len(known) <= maxListed:
		return "; choose from " + strings.Join(known, ", ")
	}
	return ""
}
