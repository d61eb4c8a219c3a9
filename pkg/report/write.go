package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Formats lists what Write writes.
var Formats = []string{"table", "json", "csv", "markdown", "junit"}

// CheckFormat returns an error unless format is one of known.
func CheckFormat(format string, known []string) error {
	if !slices.Contains(known, format) {
		return fmt.Errorf("unknown format %q: use one of %s", format, strings.Join(known, ", "))
	}
	return nil
}

// Write writes a report in one of Formats.
func Write(w io.Writer, format string, r *Report) error {
	switch format {
	case "table":
		return writeText(w, r.document(onScreen))
	case "json":
		return writeJSON(w, r)
	case "csv":
		return writeCSV(w, r)
	case "markdown":
		return writeMarkdown(w, r.document(inFull))
	case "junit":
		return writeJUnit(w, r)
	}
	return CheckFormat(format, Formats)
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// buffered spares each write its own error check: the first error comes back at the end.
func buffered(w io.Writer, write func(*bufio.Writer)) error {
	buffer := bufio.NewWriter(w)
	write(buffer)
	return buffer.Flush()
}

func join[T ~string](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, separator)
}
