package instrument

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cimut/cmd/cimut/internal/python"
	"cimut/pkg/fault"
	"cimut/pkg/probe"
)

// guard is one fault's test on an expression or a simple statement.
type guard struct {
	node *python.Node
	test string
	// instead, on an expression, is its value when the test is true.
	instead string
	// skips, on a statement, says that the test may be true, and then the statement does not run.
	skips bool
}

func isOn(slot int) string { return fmt.Sprintf("%s(%d)", probe.Guard, slot) }

func markValue(n *python.Node, slot int) guard {
	return guard{node: n, test: isOn(slot) + " and 0", instead: "0"}
}

// markEntry marks the first thing that a statement does. Definitions and docstrings have no such place.
func markEntry(statement *python.Node, slot int) (guard, bool) {
	switch statement.Kind {
	case "if_statement", "while_statement":
		return markValue(statement.Child("condition"), slot), true
	case "for_statement":
		return markValue(statement.Child("right"), slot), true
	case "match_statement":
		subject := statement.Child("subject")
		return markValue(subject, slot), swappable(subject)
	case "with_statement":
		manager, _ := withItem(withItems(statement)[0])
		return markValue(manager, slot), swappable(manager)
	case "try_statement":
		return markEntry(statement.Child("body").Children[0], slot)
	}
	ok := !statement.IsCompound() && !statement.IsDocstring() && !statement.Is("future_import_statement")
	return guard{node: statement, test: isOn(slot) + " and 0"}, ok
}

func withItems(statement *python.Node) []*python.Node {
	clause := statement.Children[slices.IndexFunc(statement.Children, func(n *python.Node) bool { return n.Is("with_clause") })]
	return slices.DeleteFunc(slices.Clone(clause.Children), func(n *python.Node) bool { return !n.Is("with_item") })
}

func withItem(item *python.Node) (manager, target *python.Node) {
	value := item.Children[0]
	if value.Is("as_pattern") {
		return value.Children[0], value.Children[len(value.Children)-1]
	}
	return value, nil
}

// aloneOnLine reports whether a simple statement can take an `if` in front.
func aloneOnLine(tree *python.Tree, statement *python.Node) bool {
	rest := strings.TrimLeft(string(tree.Source[statement.End:tree.LineEnd(statement.End)]), " \t;")
	return beginsLine(tree, statement) && (rest == "" || rest[0] == '#')
}

// render writes guards as insertions. The original text stays where it is, so guards nest and no line moves.
func render(tree *python.Tree, guards []guard) []fault.Splice {
	var nodes []*python.Node
	byNode := map[*python.Node][]guard{}
	for _, g := range guards {
		if byNode[g.node] == nil {
			nodes = append(nodes, g.node)
		}
		byNode[g.node] = append(byNode[g.node], g)
	}
	slices.SortFunc(nodes, func(a, b *python.Node) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(depth(a), depth(b)))
	})
	// All that closes is parentheses, so only the openings need an order: outermost first.
	var closings, openings []fault.Splice
	for _, node := range nodes {
		opening, closing := wrapping(tree, node, byNode[node])
		openings = append(openings, fault.Splice{Start: node.Start, End: node.Start, Text: []byte(opening)})
		if closing != "" {
			closings = append(closings, fault.Splice{Start: node.End, End: node.End, Text: []byte(closing)})
		}
	}
	return append(closings, openings...)
}

func depth(n *python.Node) (levels int) {
	for ; n != nil; n = n.Parent {
		levels++
	}
	return levels
}

func wrapping(tree *python.Tree, node *python.Node, guards []guard) (opening, closing string) {
	parts := make([]string, len(guards))
	if guards[0].instead != "" {
		for i, g := range guards {
			parts[i] = g.instead + " if " + g.test + " else "
		}
		return "(" + strings.Join(parts, "") + "(", "))"
	}
	for i, g := range guards {
		parts[i] = g.test
	}
	test := strings.Join(parts, " or ")
	switch {
	case !slices.ContainsFunc(guards, func(g guard) bool { return g.skips }):
		return test + "; ", ""
	case aloneOnLine(tree, node):
		return "if not (" + test + "): ", ""
	}
	return test + " or (", ")"
}
