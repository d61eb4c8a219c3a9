package probe

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cimut/pkg/fault"
)

// The names that probed code uses.
const (
	// Guard, called with a slot, marks its hit and returns whether it is switched on.
	Guard = "__cimut__"
	// Throw raises its first argument, from its second; with none it raises the current exception again.
	Throw = Guard + ".throw"
	// Nothing is a context manager that does nothing.
	Nothing = Guard + ".nothing"

	unboundLoader = "__cimut_load__"
)

//go:embed runtime.py
var runtimeSource string

// Loader returns the one-line statement that a probed file runs before any guard. It marks the slots given.
// It compiles as it is, and runs once bound.
func Loader(path string, hit []int) string {
	slots := make([]string, len(hit))
	for i, slot := range hit {
		slots[i] = strconv.Itoa(slot)
	}
	return fmt.Sprintf("%s(b%q, [%s])", unboundLoader, fileID(path), strings.Join(slots, ", "))
}

// BindTo completes the loaders in splices for a board in dir. The runtime travels inside the probed file,
// which therefore loads even when the board is gone.
func BindTo(dir string, slots int, splices []fault.Splice) []fault.Splice {
	loader := fmt.Appendf(nil, `(lambda *file: exec(%+q, {"arguments": (globals(), %s, %d) + file}))`,
		runtimeSource+"load(*arguments)", bytesLiteral(dir), slots)
	bound := slices.Clone(splices)
	for i, splice := range bound {
		if bytes.Contains(splice.Text, []byte(unboundLoader)) {
			bound[i].Text = bytes.ReplaceAll(splice.Text, []byte(unboundLoader), loader)
		}
	}
	return bound
}

func fileID(path string) string { return fault.Hash([]byte(path))[:12] }

// bytesLiteral quotes in ASCII, which reads the same in any source encoding.
func bytesLiteral(text string) string {
	literal := []byte(`b"`)
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			literal = fmt.Appendf(literal, `\x%02x`, b)
		} else {
			literal = append(literal, b)
		}
	}
	return string(literal) + `"`
}
