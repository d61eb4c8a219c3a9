// Package display makes text that others wrote fit to show.
package display

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// Line keeps text on one line, and spells out whatever a terminal would obey.
func Line(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Cut keeps up to limit bytes of whole characters, and marks that more followed.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Shorten cuts the middle out of a text, since a traceback's end matters as much as its start.
func Shorten(text string, limit int) string {
	const gap = " […] "
	if len(text) <= limit {
		return text
	}
	half := (limit - len(gap)) / 2
	return strings.ToValidUTF8(text[:half], "") + gap + strings.ToValidUTF8(text[len(text)-half:], "")
}

// Tail keeps the whole characters of the last limit bytes.
func Tail(text string, limit int) string {
	return strings.ToValidUTF8(text[max(0, len(text)-limit):], "")
}

// Count gives a number with its noun, whose plural must end in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Notes writes a line for each thing that is odd but not wrong.
func Notes(w io.Writer, notes ...string) {
	for _, note := range notes {
		fmt.Fprintln(w, "note:", Line(note))
	}
}
