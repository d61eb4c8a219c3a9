package scan

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"cimut/pkg/fault"
)

// Formats lists what Write can write.
var Formats = []string{"yaml", "json"}

// Write writes the result as a fault file. YAML is written by hand, because a library takes longer than the scan.
func (r *Result) Write(to io.Writer, format string) error {
	w := writer{bufio.NewWriterSize(to, 64<<10)}
	if format == "json" {
		r.writeJSON(w)
	} else {
		r.writeYAML(w)
	}
	return w.Flush()
}

func (r *Result) writeJSON(w writer) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	summary, _ := json.Marshal(r.ScanSummary)
	fmt.Fprintf(w, "{\"scan\": %s, \"faults\": [\n", summary)
	for i := range r.Faults {
		w.all([]string{" ", ","}[min(i, 1)])
		_ = encoder.Encode(&r.Faults[i])
	}
	w.all("]}\n")
}

func (r *Result) writeYAML(w writer) {
	fmt.Fprintf(w, "scan:\n  population: %d\n", r.Population)
	if r.Sampling != "" {
		fmt.Fprintf(w, "  sampling: %s\n  seed: %d\n", r.Sampling, r.Seed)
	}
	if len(r.Faults) == 0 {
		w.all("faults: []\n")
		return
	}
	w.all("faults:\n")
	for _, f := range r.Faults {
		w.text("  - ", "id", f.ID)
		if f.Operator != "" {
			w.text("    ", "operator", f.Operator)
		}
		if f.Function != "" {
			w.text("    ", "function", f.Function)
		}
		if len(f.Edits) == 0 {
			w.edit("    ", "    ", f.Edit)
			continue
		}
		w.all("    edits:\n")
		for _, edit := range f.Edits {
			w.edit("      - ", "        ", edit)
		}
	}
}

// writer keeps the first error of any write for Flush.
type writer struct{ *bufio.Writer }

func (w writer) edit(first, indent string, e fault.Edit) {
	w.text(first, "file", e.File)
	w.number(indent, "line", e.Line)
	w.number(indent, "column", e.Column)
	w.text(indent, "original", e.Original)
	w.text(indent, "mutated", e.Mutated)
}

func (w writer) all(parts ...string) {
	for _, part := range parts {
		_, _ = w.WriteString(part)
	}
}

func (w writer) number(indent, key string, value int) {
	if value != 0 {
		w.all(indent, key, ": ", strconv.Itoa(value), "\n")
	}
}

// text writes a value in the most readable style that any YAML reader takes as exactly this string.
func (w writer) text(indent, key, value string) {
	w.all(indent, key, ": ")
	switch {
	case isPlain(value):
		w.all(value, "\n")
	case fitsBlock(value):
		value, endsLine := strings.CutSuffix(value, "\n")
		if endsLine {
			w.all("|2+\n")
		} else {
			w.all("|2-\n")
		}
		margin := strings.Repeat(" ", len(indent)+2)
		for line := range strings.SplitSeq(value, "\n") {
			if line != "" {
				w.all(margin, line)
			}
			w.all("\n")
		}
	default:
		_, _ = w.Write(strconv.AppendQuote(w.AvailableBuffer(), value)) // Go's escapes are all YAML's too.
		w.all("\n")
	}
}

var yamlWords = []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}

func isPlain(value string) bool {
	if value == "" || value[0] != '_' && (value[0]|0x20 < 'a' || value[0]|0x20 > 'z') || value[len(value)-1] == ' ' {
		return false
	}
	for i := range len(value) {
		if b := value[i]; b < ' ' || b > '~' || b == ':' || b == '#' {
			return false
		}
	}
	return len(value) > len("false") || !slices.Contains(yamlWords, strings.ToLower(value))
}

func fitsBlock(value string) bool {
	return strings.Contains(strings.Trim(value, "\n"), "\n") && !strings.Contains(value+"\n", " \n") &&
		!strings.ContainsFunc(value, func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') })
}
