// Package display makes text that others wrote fit to show.
package display

import (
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
