package fault

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns splices into a file as a unified diff. For many diffs of one file, use Index.
func Diff(path string, source []byte, splices []Splice) (string, error) {
	return Index(source).Diff(path, splices)
}

// Diff returns splices as a unified diff in UTF-8. It costs as much as the lines that they span, whatever the file's size.
func (s *Source) Diff(path string, splices []Splice) (string, error) {
	first, last := s.Lines(), 1
	for _, splice := range splices {
		first, last = min(first, s.lineAt(splice.Start)), max(last, s.lineAt(splice.End))
	}
	first, last = max(1, first-udiff.DefaultContextLines), last+udiff.DefaultContextLines
	start := 0
	if first > 1 {
		start = s.offset(first)
	}
	window := s.content[start:max(start, s.offset(last+1))]
	shifted := make([]Splice, len(splices))
	for i, splice := range splices {
		shifted[i] = Splice{Start: splice.Start - start, End: splice.End - start, Text: splice.Text}
	}
	mutated, err := Apply(window, shifted)
	if err != nil {
		return "", err
	}
	before, name := s.Decode(window), strings.TrimPrefix(path, "/")
	diff, err := udiff.ToUnifiedDiff("a/"+name, "b/"+name, before, udiff.Lines(before, s.Decode(mutated)), udiff.DefaultContextLines)
	if err != nil {
		return "", fmt.Errorf("compare %s with its edit: %w", path, err)
	}
	for _, hunk := range diff.Hunks {
		hunk.FromLine += first - 1
		hunk.ToLine += first - 1
	}
	return diff.String(), nil
}
