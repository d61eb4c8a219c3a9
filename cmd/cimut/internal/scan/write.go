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
	w := bufio.NewWriterSize(to, 64<<10)
	if format == "json" {
		r.writeJSON(w)
	} else {
		r.writeYAML(yamlWriter{w})
	}
	return w.Flush() // It reports the first error of any write.
}

func (r *Result) writeJSON(w *bufio.Writer) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	summary, _ := json.Marshal(r.ScanSummary)
	fmt.Fprintf(w, "{\"scan\": %s, \"faults\": [\n", summary)
	for i := range r.Faults {
		w.WriteString([]string{" ", ","}[min(i, 1)])
		_ = encoder.Encode(&r.Faults[i])
	}
	w.WriteString("]}\n")
}

func (r *Result) writeYAML(w yamlWriter) {
	fmt.Fprintf(w, "scan:\n  population: %d\n", r.Population)
	if r.Sampling != "" {
		fmt.Fprintf(w, "  sampling: %s\n  seed: %d\n", r.Sampling, r.Seed)
	}
	if len(r.Faults) == 0 {
		w.WriteString("faults: []\n")
		return
	}
	w.WriteString("faults:\n")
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
		w.WriteString("    edits:\n")
		for _, edit := range f.Edits {
			w.edit("      - ", "        ", edit)
		}
	}
}

type yamlWriter struct{ *bufio.Writer }

func (w yamlWriter) edit(first, indent string, e fault.Edit) {
	w.text(first, "file", e.File)
	w.number(indent, "line", e.Line)
	w.number(indent, "column", e.Column)
	w.text(indent, "original", e.Original)
	w.text(indent, "mutated", e.Mutated)
}

func (w yamlWriter) all(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

func (w yamlWriter) number(indent, key string, value int) {
	if value != 0 {
		w.all(indent, key, ": ", strconv.Itoa(value), "\n")
	}
}

// text writes a value in the most readable style that any YAML reader takes as exactly this string.
func (w yamlWriter) text(indent, key, value string) {
	w.all(indent, key, ": ")
	switch {
	case isPlain(value):
		w.all(value, "\n")
	case fitsBlock(value):
		value, endsLine := strings.CutSuffix(value, "\n")
		if endsLine {
			w.WriteString("|2+\n")
		} else {
			w.WriteString("|2-\n")
		}
		margin := strings.Repeat(" ", len(indent)+2)
		for line := range strings.SplitSeq(value, "\n") {
			if line != "" {
				w.all(margin, line)
			}
			w.WriteByte('\n')
		}
	default:
		w.Write(strconv.AppendQuote(w.AvailableBuffer(), value)) // Go's escapes are all YAML's too.
		w.WriteByte('\n')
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
