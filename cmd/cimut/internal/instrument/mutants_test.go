package instrument

import (
	"bytes"
	"strings"

	"cimut/cmd/cimut/internal/python"
	"cimut/pkg/fault"
)

// mutant is an edit, and a tripwire that calls trip() exactly where the edit begins to matter.
type mutant struct {
	edit, tripwire []fault.Splice
}

// mutants makes every shape of edit that the operators do, all over a file.
func mutants(source []byte) (all []mutant) {
	tree := python.Parse(source)
	text := func(n *python.Node) string { return string(tree.Text(n)) }
	add := func(start, end int, edit string, tripwire ...fault.Splice) {
		if edit != string(source[start:end]) {
			all = append(all, mutant{[]fault.Splice{{Start: start, End: end, Text: []byte(edit)}}, tripwire})
		}
	}
	keepLines := func(start, end int, edit string) string {
		return strings.Repeat("\n", max(bytes.Count(source[start:end], []byte("\n"))-strings.Count(edit, "\n"), 0))
	}
	value := func(n *python.Node, edit string) {
		if padding := keepLines(n.Start, n.End, edit); padding != "" {
			edit = "(" + edit + padding + ")"
		}
		add(n.Start, n.End, edit, fault.Splice{Start: n.Start, End: n.End, Text: []byte("(trip() or (" + text(n) + "))")})
	}
	statements := func(first, last *python.Node, edit string) {
		if edit += keepLines(first.Start, last.End, edit); first.IsCompound() {
			add(first.Start, last.End, edit)
		} else {
			add(first.Start, last.End, edit, fault.Splice{Start: first.Start, End: first.Start, Text: []byte("trip(); ")})
		}
	}
	plain := func(n *python.Node) bool { return n.Is("expression_statement") && !n.IsDocstring() }
	tree.Root.Walk(func(n *python.Node) bool {
		switch {
		case n.Field == "condition":
			value(n, "False")
			if !n.Parent.Is("while_statement") {
				value(n, "True")
			}
		case n.Is("boolean_operator", "binary_operator") && !n.Parent.Is("binary_operator", "unary_operator"):
			value(n, text(n.Child("left")))
		case n.Is("integer") && !n.Parent.Is("binary_operator"):
			value(n, "9")
		case n.Parent.Is("argument_list") && isExpression(n) && n.Parent.Parent.Is("call"),
			n.Parent.Is("return_statement") && isExpression(n), n.Parent.Is("except_clause") && n.Is("identifier"):
			value(n, "None")
		case n.Is("argument_list") && n.Parent.Is("call") && len(n.Children) > 3:
			kept := n.Children[len(n.Children)-3]
			if !bytes.Contains(source[kept.Start:n.End], []byte("\n")) {
				value(n.Parent, string(source[n.Parent.Start:kept.Start])+")")
			}
		case n.Is("block") && n.Parent.Is("except_clause"):
			statements(n.Children[0], n, "pass")
		case n.Is("block"):
			for i, run := 1, n.Statements(); i < len(run); i++ {
				if plain(run[i-1]) && plain(run[i]) {
					statements(run[i-1], run[i], "pass")
				}
			}
		case plain(n), n.Is("return_statement", "raise_statement", "break_statement", "delete_statement"):
			statements(n, n, "pass")
			statements(n, n, "raise OSError(1) from None")
			statements(n, n, "t('first'); "+text(n))
			if n.Is("return_statement") {
				statements(n, n, "return")
			}
		}
		return !n.Is("string")
	})
	return all
}
