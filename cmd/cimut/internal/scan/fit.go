package scan

import (
	"bytes"
	"slices"
	"strings"

	"cimut/cmd/cimut/internal/python"
	"cimut/cmd/cimut/internal/scan/operator"
)

// fitted returns the first way of writing a mutant that parses: on the same lines, and with a raise turned into an expression if need be.
func fitted(tree *python.Tree, m operator.Mutant) (operator.Mutant, bool) {
	padding := operator.Padding(string(tree.Source[m.Start:m.End]), m.Text)
	forms := []string{m.Text + padding, "(" + m.Text + padding + ")"}
	if strings.TrimSpace(m.Text) == "" {
		forms = []string{m.Text + padding, "pass" + padding}
	}
	isStatement := tree.Root.Covering(m.Start, m.End).Parent.Is("expression_statement", "block", "module")
	if exception, raises := strings.CutPrefix(m.Text, "raise "); raises && !isStatement {
		forms = []string{"(_ for _ in ()).throw(" + exception + padding + ")"}
	}
	for _, m.Text = range forms {
		if stillParses(tree, m) {
			return m, true
		}
	}
	return m, false
}

// stillParses parses only the function, or else the top-level statement, around the edit.
func stillParses(tree *python.Tree, m operator.Mutant) bool {
	around := tree.Root.Covering(m.Start, m.End)
	for around.Parent != nil && (!around.Parent.Is("module") && !around.Is("function_definition") || around.Start == m.Start && around.IsCompound()) {
		around = around.Parent
	}
	start, end := tree.LineStart(around.Start), max(m.End, tree.LineEnd(around.End))
	text := slices.Concat(tree.Source[min(start, m.Start):m.Start], []byte(m.Text), tree.Source[m.End:end], []byte("\n"))
	if around.Parent != nil && !around.Parent.Is("module") && bytes.ContainsAny(text[:1], " \t") {
		text = append([]byte("if 1:\n"), text...)
	}
	edited := python.Parse(text)
	return edited.Valid() && !edited.Root.Contains("print_statement", "exec_statement") && !usesKeywordAsName(edited) && !breaksLogicalLine(edited)
}

var keywords = strings.Fields("and as assert break class continue def del elif else except finally for from global if import in is " +
	"lambda nonlocal not or pass raise return try while with yield")

// usesKeywordAsName catches what tree-sitter lets pass: it reads a keyword that is out of place as a name.
func usesKeywordAsName(tree *python.Tree) (uses bool) {
	tree.Root.Walk(func(n *python.Node) bool {
		uses = uses || n.Is("identifier") && slices.Contains(keywords, string(tree.Text(n)))
		return !uses
	})
	return uses
}

// breaksLogicalLine catches another such case: tree-sitter reads on past a line's end where a statement is incomplete.
func breaksLogicalLine(tree *python.Tree) (breaks bool) {
	depth, end := 0, 0
	tree.Root.Walk(func(n *python.Node) bool {
		if n.Parent.Is("module", "block", "decorated_definition") || strings.HasSuffix(n.Kind, "_clause") && n.Parent.IsCompound() {
			end = n.Start
		}
		if len(n.Children) > 0 && !n.Is("string") {
			return true
		}
		gap := tree.Source[min(end, n.Start):n.Start]
		breaks = breaks || depth == 0 && bytes.Count(gap, []byte("\n")) > bytes.Count(gap, []byte(`\`))
		if end = n.End; n.Is("(", "[", "{") {
			depth++
		} else if n.Is(")", "]", "}") {
			depth--
		}
		return false
	})
	return breaks
}
