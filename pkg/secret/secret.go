// Package secret hides passwords and tokens in text before it is stored or shown.
package secret

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Hidden takes the place of a secret.
const Hidden = "***"

// span is the bytes [start, end) of a text. All spans are found in the text as given and hidden
// together, so that hiding one secret never breaks up, and so reveals, another.
type span struct{ start, end int }

// Mask hides registered values, tokens, passwords in URLs, and the values of keys and headers that name a secret.
func Mask(text string) string { return (*Masker)(nil).Mask(text) }

// Masker hides what Mask hides, and the matches of further patterns. A nil Masker has no such patterns.
type Masker struct{ patterns []*regexp.Regexp }

// Compile returns a Masker for these regular expressions.
func Compile(patterns []string) (*Masker, error) {
	masker := &Masker{}
	for _, pattern := range patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("not a regular expression: %w", err)
		}
		if compiled.MatchString("") {
			return nil, fmt.Errorf("the pattern %q matches empty text", pattern)
		}
		masker.patterns = append(masker.patterns, compiled)
	}
	return masker, nil
}

// Mask returns text with every secret replaced by Hidden.
func (m *Masker) Mask(text string) string { return m.mask(text, false) }

// MaskCode is Mask for a program's source, where token = fetch() holds no secret and stays readable.
func (m *Masker) MaskCode(text string) string { return m.mask(text, true) }

func (m *Masker) mask(text string, inCode bool) string {
	spans := slices.Concat(registeredSpans(text), tokenSpans(text), assignedSpans(text, inCode))
	if m != nil {
		for _, pattern := range m.patterns {
			for _, match := range pattern.FindAllStringIndex(text, -1) {
				spans = append(spans, span{match[0], match[1]})
			}
		}
	}
	return hide(text, spans)
}

func hide(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	copied := 0
	for i, s := range spans {
		if i == 0 || s.start > copied {
			masked.WriteString(text[copied:s.start])
			masked.WriteString(Hidden)
		}
		copied = max(copied, s.end)
	}
	return masked.String() + text[copied:]
}

// occurrences yields the offset of each part in text, overlapping ones too.
func occurrences(text, part string) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for from := 0; ; {
			at := strings.Index(text[from:], part)
			if at < 0 || !yield(from+at) {
				return
			}
			from += at + 1
		}
	}
}

// runEnd returns the offset of the first byte from start on that does not belong.
func runEnd(text string, start int, belongs func(byte) bool) int {
	for start < len(text) && belongs(text[start]) {
		start++
	}
	return start
}

func isLetter(b byte) bool       { return b|0x20 >= 'a' && b|0x20 <= 'z' }
func isAlphanumeric(b byte) bool { return isLetter(b) || b >= '0' && b <= '9' }
func isNameByte(b byte) bool     { return isAlphanumeric(b) || b == '_' || b == '-' }
