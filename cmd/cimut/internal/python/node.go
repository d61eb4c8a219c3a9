package python

import (
	"slices"
	"sort"
	"strings"
)

// Node is a piece of syntax. Keywords and punctuation are nodes too; comments are not.
type Node struct {
	// Kind is the grammar's name, such as if_statement, or a token's own text.
	Kind string
	// Field is the node's role in its parent, such as condition, if it has one.
	Field string
	// Start and End are byte offsets, from the first token to the last.
	Start, End int
	Parent     *Node
	Children   []*Node
}

// Is reports whether the node is of one of these kinds. A nil node is of none.
func (n *Node) Is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// Child returns the first child with this role, or nil.
func (n *Node) Child(field string) *Node {
	for _, child := range n.Children {
		if child.Field == field {
			return child
		}
	}
	return nil
}

// Walk visits the node and its descendants in source order. It skips the children of a node for which visit returns false.
func (n *Node) Walk(visit func(*Node) bool) {
	if visit(n) {
		for _, child := range n.Children {
			child.Walk(visit)
		}
	}
}

// Contains reports whether the node or a descendant is of one of these kinds.
func (n *Node) Contains(kinds ...string) bool {
	return n.Is(kinds...) || slices.ContainsFunc(n.Children, func(child *Node) bool { return child.Contains(kinds...) })
}

// Ancestor returns the nearest node above this one that is of one of these kinds, or nil.
func (n *Node) Ancestor(kinds ...string) *Node {
	above := n.Parent
	for above != nil && !above.Is(kinds...) {
		above = above.Parent
	}
	return above
}

// Covering returns the smallest node under this one that holds the bytes [start, end), or else the node itself.
func (n *Node) Covering(start, end int) *Node {
	after := sort.Search(len(n.Children), func(i int) bool { return n.Children[i].Start > start })
	if after > 0 && n.Children[after-1].End >= end {
		return n.Children[after-1].Covering(start, end)
	}
	return n
}

// Statements returns the statements of a block or a module.
func (n *Node) Statements() []*Node {
	isSeparator := func(child *Node) bool { return child.Kind == ";" }
	if !slices.ContainsFunc(n.Children, isSeparator) {
		return n.Children
	}
	return slices.DeleteFunc(slices.Clone(n.Children), isSeparator)
}

// IsCompound reports whether a statement has a block of its own.
func (n *Node) IsCompound() bool {
	return n.Is("if_statement", "for_statement", "while_statement", "try_statement", "with_statement", "match_statement",
		"function_definition", "class_definition", "decorated_definition", "case_clause")
}

// IsDocstring reports whether a statement is the docstring of a module, a class or a function.
func (n *Node) IsDocstring() bool {
	return n.Is("expression_statement") && len(n.Children) == 1 && n.Children[0].Is("string", "concatenated_string") &&
		n.Parent.Children[0] == n && (n.Parent.Is("module") || n.Parent.Parent.Is("function_definition", "class_definition"))
}

// Scope returns the nearest function, lambda or class whose body holds the node, or nil at module level.
// Decorators and default arguments belong to the scope around their function.
func (n *Node) Scope() *Node {
	for ; n.Parent != nil; n = n.Parent {
		if n.Field == "body" && n.Parent.Is("function_definition", "lambda", "class_definition") {
			return n.Parent
		}
	}
	return nil
}

// InFunction reports whether the node runs when a function is called, rather than at import.
func (n *Node) InFunction() bool {
	scope := n.Scope()
	return scope != nil && (!scope.Is("class_definition") || scope.InFunction())
}

// Text returns a node's bytes, in the file's own encoding.
func (t *Tree) Text(n *Node) []byte { return t.Source[n.Start:n.End] }

// Function returns the dotted name of the innermost function or class at an offset, such as Manager.start,
// or "" at module level. A definition's decorators and header count as its own.
func (t *Tree) Function(offset int) string {
	var names []string
	for n := t.Root.Covering(offset, offset); n != nil; n = n.Parent {
		definition := n
		if n.Is("decorated_definition") {
			definition = n.Child("definition")
		} else if n.Parent.Is("decorated_definition") {
			continue
		}
		if definition.Is("function_definition", "class_definition") && definition.Child("name") != nil {
			names = append(names, string(t.Text(definition.Child("name"))))
		}
	}
	slices.Reverse(names)
	return strings.ToValidUTF8(strings.Join(names, "."), "?")
}
