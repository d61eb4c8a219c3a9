package fault

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	maxCandidates = 8
	maxExcerpt    = 100
)

// Match is an edit found in a file.
type Match struct {
	Splice Splice
	// Line is where the original text starts.
	Line int
	// Drift is set when that is not the line given.
	Drift string
}

// Locate finds one edit in a file. For many edits, use Index.
func Locate(source []byte, e Edit) (Match, error) { return Index(source).Locate(e) }

// Locate finds an edit's original text. It must start on the edit's line or, failing that, occur exactly once.
// Either line ending matches, and the replacement takes the file's line ending and encoding.
func (s *Source) Locate(e Edit) (Match, error) {
	if e.Original == "" {
		return Match{}, errors.New("original is empty: give the text to replace")
	}
	original, err := s.encode(e.Original)
	if err != nil {
		return Match{}, err
	}
	mutated, err := s.encode(e.Mutated)
	if err != nil {
		return Match{}, err
	}
	splice, err := s.choose(e, original)
	if err != nil {
		return Match{}, err
	}
	match := Match{Splice: splice, Line: s.lineAt(splice.Start)}
	if s.endsInCRLF(match.Line) {
		mutated = bytes.ReplaceAll(mutated, []byte("\n"), []byte("\r\n"))
	}
	match.Splice.Text = mutated
	if e.Line != 0 && e.Line != match.Line {
		match.Drift = fmt.Sprintf("found on line %d, not on line %d", match.Line, e.Line)
	}
	return match, nil
}

func (s *Source) choose(e Edit, original []byte) (Splice, error) {
	var onLine []Splice
	if e.Line > 0 {
		onLine = s.find(original, s.offset(e.Line), s.offset(e.Line+1))
	}
	if at := slices.IndexFunc(onLine, func(c Splice) bool { return s.column(c) == e.Column }); at >= 0 {
		return onLine[at], nil
	}
	if len(onLine) == 1 && e.Column == 0 {
		return onLine[0], nil
	}
	if len(onLine) > 1 {
		return Splice{}, fmt.Errorf("%s occurs %d times on line %d: set column to %s",
			excerpt(e.Original), len(onLine), e.Line, list(onLine, s.column))
	}
	anywhere := s.find(original, s.offset(1), len(s.content))
	switch {
	case len(anywhere) == 1:
		return anywhere[0], nil
	case len(anywhere) == 0:
		return Splice{}, fmt.Errorf("%s is not in the file%s", excerpt(e.Original), s.hint(e))
	case len(onLine) == 1:
		return Splice{}, fmt.Errorf("%s is at column %d of line %d, not at column %d",
			excerpt(e.Original), s.column(onLine[0]), e.Line, e.Column)
	}
	return Splice{}, fmt.Errorf("%s occurs %d times in the file: set line to %s%s", excerpt(e.Original), len(anywhere),
		list(anywhere, func(c Splice) int { return s.lineAt(c.Start) }), s.lineReads(e.Line))
}

// find returns every occurrence of text that starts in [from, to).
func (s *Source) find(text []byte, from, to int) []Splice {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	window := s.content[:min(len(s.content), to+len(first))]
	var found []Splice
	for start := from; start < to; start++ {
		skipped := bytes.Index(window[start:], first)
		if start += skipped; skipped < 0 || start >= to {
			break
		}
		if end, ok := s.matchAt(text, start); ok {
			found = append(found, Splice{Start: start, End: end})
		}
	}
	return found
}

// matchAt compares text with the file at an offset, taking \r\n as one character, and returns where it ends.
func (s *Source) matchAt(text []byte, offset int) (int, bool) {
	if text[0] == '\n' && offset > 0 && s.content[offset-1] == '\r' {
		return 0, false
	}
	for _, want := range text {
		if want == '\n' && bytes.HasPrefix(s.content[offset:], []byte("\r\n")) {
			offset++
		}
		if offset == len(s.content) || s.content[offset] != want {
			return 0, false
		}
		offset++
	}
	return offset, true
}

func (s *Source) column(c Splice) int { return c.Start - s.offset(s.lineAt(c.Start)) + 1 }

// hint says what the file has in place of text that it lacks.
func (s *Source) hint(e Edit) string {
	if words := strings.Fields(e.Original); len(words) > 0 {
		for line := 1; line <= s.Lines(); line++ {
			if s.startsWithWords(line, words) {
				return fmt.Sprintf("; the text at line %d differs from it only in white space%s", line, s.lineReads(line))
			}
		}
	}
	return s.lineReads(e.Line)
}

func (s *Source) startsWithWords(line int, words []string) bool {
	rest := s.content[s.offset(line):]
	if !bytes.Contains(s.content[s.offset(line):s.offset(line+1)], []byte(words[0])) {
		return false
	}
	rest = rest[bytes.Index(rest, []byte(words[0])):]
	for _, word := range words {
		var found bool
		if rest, found = bytes.CutPrefix(bytes.TrimLeft(rest, " \t\r\n"), []byte(word)); !found {
			return false
		}
	}
	return true
}

func (s *Source) lineReads(line int) string {
	if text, ok := s.Line(line); ok {
		return fmt.Sprintf("; line %d reads %s", line, excerpt(text))
	}
	if line > 0 {
		return fmt.Sprintf("; the file has only %d lines", s.Lines())
	}
	return ""
}

func list(candidates []Splice, number func(Splice) int) string {
	var numbers []string
	for _, candidate := range candidates[:min(len(candidates), maxCandidates)] {
		numbers = append(numbers, fmt.Sprint(number(candidate)))
	}
	if len(candidates) > maxCandidates {
		numbers = append(numbers, "...")
	}
	return "one of " + strings.Join(slices.Compact(numbers), ", ")
}

func excerpt(text string) string {
	if runes := []rune(text); len(runes) > maxExcerpt {
		text = string(runes[:maxExcerpt]) + "..."
	}
	return fmt.Sprintf("%q", text)
}
