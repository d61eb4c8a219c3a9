package scan

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"cimut/cmd/cimut/internal/scan/operator"
	"cimut/pkg/fault"
)

const (
	idBytes = 6
	// idContext is how much of the line, on either side of an edit, goes into its id.
	idContext = 80
)

// describe writes mutants, which are in source order, as faults.
// An id depends on the file, the function, the edit and the rest of its line, and on how many such edits precede it.
func describe(name string, content []byte, index *fault.Source, mutants []operator.Mutant) []fault.Fault {
	faults := make([]fault.Fault, 0, len(mutants))
	seen := make(map[[sha256.Size]byte]uint32, len(mutants))
	text := func(raw []byte) string { return strings.ReplaceAll(index.Decode(raw), "\r\n", "\n") }
	line, lineStart := 1, len(content)-len(bytes.TrimPrefix(content, []byte("\ufeff")))
	counted := lineStart
	var key []byte
	for _, m := range mutants {
		if passed := content[counted:m.Start]; bytes.IndexByte(passed, '\n') >= 0 {
			line, lineStart = line+bytes.Count(passed, []byte("\n")), counted+bytes.LastIndexByte(passed, '\n')+1
		}
		counted = m.Start
		f := fault.Fault{Operator: m.Operator, Function: text([]byte(m.Function)), Edit: fault.Edit{
			File: name, Line: line, Column: m.Start - lineStart + 1, Original: text(content[m.Start:m.End]), Mutated: text([]byte(m.Text)),
		}}
		if !utf8.ValidString(f.Original) || !utf8.ValidString(f.Mutated) || !utf8.ValidString(f.Function) || f.Original == f.Mutated {
			continue
		}
		before := content[max(lineStart, m.Start-idContext):m.Start]
		after, _, _ := bytes.Cut(content[m.End:min(len(content), m.End+idContext)], []byte("\n"))
		key = key[:0]
		for _, part := range []string{name, f.Function, f.Operator, f.Original, f.Mutated} {
			key = append(append(key, part...), 0)
		}
		key = append(append(append(key, bytes.TrimSpace(before)...), 0), bytes.TrimSpace(after)...)
		sum := sha256.Sum256(key)
		if seen[sum]++; seen[sum] > 1 {
			sum = sha256.Sum256(binary.BigEndian.AppendUint32(key, seen[sum]))
		}
		f.ID = m.Operator + "-" + hex.EncodeToString(sum[:idBytes])
		faults = append(faults, f)
	}
	return faults
}
