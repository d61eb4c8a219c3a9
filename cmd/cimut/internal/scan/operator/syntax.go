package operator

import (
	"slices"
	"sort"
	"strings"

	"cimut/cmd/cimut/internal/python"
)

func last(nodes []*python.Node) *python.Node { return nodes[len(nodes)-1] }

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

func position(n *python.Node) int {
	siblings := n.Parent.Children
	return sort.Search(len(siblings), func(i int) bool { return siblings[i].Start >= n.Start })
}

// neighbour returns the statement that follows (step 1) or precedes (step -1) another in its block, or nil.
func neighbour(statement *python.Node, step int) *python.Node {
	siblings := statement.Parent.Children
	for at := position(statement) + step; at >= 0 && at < len(siblings); at += step {
		if !siblings[at].Is(";") {
			return siblings[at]
		}
	}
	return nil
}

func unwrap(n *python.Node) *python.Node {
	for n.Is("parenthesized_expression") && len(n.Children) == 3 {
		n = n.Children[1]
	}
	return n
}

// asCall returns the call that an expression is, awaited or not, or nil.
func asCall(n *python.Node) *python.Node {
	if n.Is("await") && len(n.Children) == 2 {
		n = n.Children[1]
	}
	if n.Is("call") {
		return n
	}
	return nil
}

// WholeCall returns the call that is all of a statement, or nil.
func WholeCall(statement *python.Node) *python.Node {
	if !statement.Is("expression_statement") || len(statement.Children) != 1 {
		return nil
	}
	return asCall(statement.Children[0])
}

// callee returns what a call names: self.db and put for self.db.put(row).
func (f *File) callee(call *python.Node) (receiver, name string) {
	switch function := call.Children[0]; function.Kind {
	case "identifier":
		return "", f.text(function)
	case "attribute":
		object := function.Children[0]
		const longest = 100 // The end of a long chain of calls says enough.
		return f.source[max(object.Start, object.End-longest):object.End], f.text(last(function.Children))
	}
	return "", ""
}

// arguments returns a call's arguments, less *args and **kwargs.
func arguments(call *python.Node) (found []*python.Node) {
	if list := last(call.Children); list.Is("argument_list") {
		for _, n := range list.Children {
			if !n.Is("(", ",", ")") && !isSplat(n) {
				found = append(found, n)
			}
		}
	}
	return found
}

// isSplat looks at the first token, because tree-sitter may read *a.b as (*a).b.
func isSplat(n *python.Node) bool {
	for len(n.Children) > 0 {
		n = n.Children[0]
	}
	return n.Is("*", "**")
}

func valueOf(argument *python.Node) *python.Node {
	if argument.Is("keyword_argument") {
		return last(argument.Children)
	}
	return argument
}

func isLiteral(n *python.Node) bool {
	switch n.Kind {
	case "integer", "float", "true", "false", "none":
		return true
	case "string", "concatenated_string":
		return !n.Contains("interpolation")
	case "unary_operator":
		return n.Children[1].Is("integer", "float")
	case "list", "dictionary", "tuple":
		return len(n.Children) == 2
	}
	return false
}

// same compares code token by token.
func (f *File) same(a, b *python.Node) bool {
	if len(a.Children) == 0 || a.Is("string") {
		return f.text(a) == f.text(b)
	}
	return a.Kind == b.Kind && slices.EqualFunc(a.Children, b.Children, f.same)
}
