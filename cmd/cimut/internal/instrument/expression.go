package instrument

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"cimut/cmd/cimut/internal/python"
	"cimut/pkg/probe"
)

// isToken takes a string as one token, so that no guard goes inside it.
func isToken(n *python.Node) bool { return len(n.Children) == 0 || n.Is("string") }

func isExpression(n *python.Node) bool {
	switch n.Kind {
	case "identifier", "integer", "float", "true", "false", "none", "ellipsis", "string", "concatenated_string",
		"attribute", "subscript", "call", "list", "tuple", "set", "dictionary", "expression_list", "parenthesized_expression",
		"list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression",
		"unary_operator", "binary_operator", "not_operator", "boolean_operator", "comparison_operator",
		"conditional_expression", "named_expression":
		return true
	case "await", "yield", "lambda": // Their keywords have the same kind.
		return len(n.Children) > 0
	}
	return false
}

// swappable reports whether a node is a value that a conditional expression can stand in for.
func swappable(n *python.Node) bool {
	if !isExpression(n) || n.Field == "arguments" || n.Parent.Is("concatenated_string") || misgrouped(n) {
		return false
	}
	inCall := false
	for ; !n.Parent.Is("block", "module"); n = n.Parent {
		parent := n.Parent
		switch {
		case n.Field == "name", n.Field == "attribute", n.Field == "alias",
			n.Field == "left" && parent.Is("assignment", "augmented_assignment", "for_statement", "for_in_clause"),
			parent.Is("type", "case_pattern", "dotted_name", "as_pattern_target", "type_parameter"),
			parent.Is("except_clause", "except_group_clause") && afterAs(n),
			parent.Is("parameters", "lambda_parameters") && !n.Is("default_parameter", "typed_default_parameter"),
			parent.Is("decorator") && !inCall: // Before Python 3.9, a decorator cannot be any expression.
			return false
		}
		inCall = inCall || n.Is("argument_list")
	}
	return !n.IsDocstring() && (n.IsCompound() || n.Is("expression_statement", "return_statement", "raise_statement", "assert_statement"))
}

func afterAs(n *python.Node) bool {
	return slices.ContainsFunc(n.Parent.Children, func(sibling *python.Node) bool { return sibling.Is("as") && sibling.Start < n.Start })
}

// misgrouped spots the places where tree-sitter's grouping may not be Python's.
func misgrouped(n *python.Node) bool {
	first := n
	for !isToken(first) {
		first = first.Children[0]
	}
	walrusFirst := func(n *python.Node) bool {
		return n.Is("conditional_expression") && n.Children[0].Is("named_expression")
	}
	return first.Is("*", "**") && !n.Is("expression_list") || n.Contains("as_pattern") ||
		n.Is("named_expression") && walrusFirst(n.Parent) ||
		n.Is("binary_operator") && (n.Parent.Is("await") || isBitwise(n) && isBitwise(n.Parent))
}

func isBitwise(n *python.Node) bool {
	return n.Is("binary_operator") && n.Child("operator").Is("&", "^")
}

// oneLine writes an expression without line breaks or comments.
func oneLine(tree *python.Tree, n *python.Node) (string, bool) {
	var line strings.Builder
	ok, end := true, n.Start
	n.Walk(func(token *python.Node) bool {
		if !isToken(token) {
			return true
		}
		if token.Start > end {
			line.WriteByte(' ')
		}
		text := tree.Text(token)
		if bytes.ContainsRune(text, '\n') {
			raw := bytes.ContainsAny(tree.Text(token.Children[0]), "rR")
			ok = ok && !raw && !token.Contains("interpolation")
			text = lineBreakOrEscape.ReplaceAllFunc(text, escapeLineBreak)
		}
		line.Write(text)
		end = token.End
		return false
	})
	return "(" + line.String() + ")", ok
}

var lineBreakOrEscape = regexp.MustCompile(`\\?\r?\n|\\\\`)

func escapeLineBreak(match []byte) []byte {
	switch {
	case string(match) == `\\`:
		return match
	case match[0] == '\\':
		return nil
	}
	return []byte(`\n`)
}

func isBareExpression(statement *python.Node) bool {
	return statement.Is("expression_statement") && !statement.Children[0].Is("assignment", "augmented_assignment")
}

// asExpression writes statements as a tuple that does what they do, or as "" if they do nothing.
func asExpression(tree *python.Tree, statements []*python.Node) (string, bool) {
	var parts []string
	for _, statement := range statements {
		switch {
		case statement.Is("pass_statement"):
		case isBareExpression(statement):
			text, ok := oneLine(tree, statement)
			if !ok {
				return "", false
			}
			parts = append(parts, text)
		case statement.Is("raise_statement"):
			var arguments []string
			for _, child := range statement.Children {
				if text, ok := oneLine(tree, child); !ok {
					return "", false
				} else if !child.Is("raise", "from") {
					arguments = append(arguments, text)
				}
			}
			parts = append(parts, probe.Throw+"("+strings.Join(arguments, ", ")+")")
		default:
			return "", false
		}
	}
	if len(parts) == 0 {
		return "", true
	}
	return "(" + strings.Join(parts, ", ") + ",)", true
}
