package python

import "bytes"

// LineStart returns where the line at an offset begins. The first line begins after the BOM.
func (t *Tree) LineStart(offset int) int {
	start := bytes.LastIndexByte(t.Source[:offset], '\n') + 1
	if start == 0 && bytes.HasPrefix(t.Source[:offset], byteOrderMark) {
		return len(byteOrderMark)
	}
	return start
}

// LineEnd returns where the line at an offset ends, before its LF or CRLF.
func (t *Tree) LineEnd(offset int) int {
	if length := bytes.IndexAny(t.Source[offset:], "\r\n"); length >= 0 {
		return offset + length
	}
	return len(t.Source)
}

// Indent returns what precedes a statement on its line, and whether it begins a logical line.
func (t *Tree) Indent(statement *Node) (indent []byte, begins bool) {
	start := t.LineStart(statement.Start)
	indent = t.Source[start:statement.Start]
	if len(bytes.Trim(indent, " \t\f")) > 0 {
		return indent, false
	}
	previous := t.Source[t.LineStart(max(start-1, 0)):start]
	continued := bytes.HasSuffix(bytes.TrimRight(previous, "\r\n"), []byte(`\`)) && !bytes.Contains(previous, []byte("#"))
	return indent, !continued
}

// Valid reports whether the source parses and is soundly indented, which tree-sitter alone does not check.
// CPython refuses more than this does, such as a return outside a function.
func (t *Tree) Valid() bool {
	valid := !t.HasError
	t.Root.Walk(func(n *Node) bool {
		if valid && n.Is("module", "block") {
			valid = t.aligned(n)
		}
		return valid
	})
	return valid
}

func (t *Tree) aligned(block *Node) bool {
	statements := block.Statements()
	if len(statements) == 0 {
		return block.Is("module")
	}
	want, ownLines := []byte{}, true
	if block.Is("block") {
		want, ownLines = t.Indent(statements[0])
	}
	for _, statement := range statements {
		if indent, begins := t.Indent(statement); begins && (!ownLines || !bytes.Equal(bytes.TrimLeft(indent, "\f"), want)) {
			return false
		}
	}
	return true
}

// HasLoneCR reports whether a line ends in a carriage return alone, which Python takes for a line break and tree-sitter does not.
func HasLoneCR(source []byte) bool {
	return bytes.Count(source, []byte("\r")) != bytes.Count(source, []byte("\r\n"))
}
