package operator

import (
	"slices"
	"strings"

	"cimut/cmd/cimut/internal/python"
)

// A branch fault changes the test and leaves the blocks in place, so that it can be switched at run time.

const longestMissingBlock = 5

var platformChecks = []string{"sys.version", "sys.platform", "sys.hexversion", "os.name", "platform.", "PY2", "PY3", "TYPE_CHECKING"}

// test returns the condition of a branch or a loop, or nil if changing it is pointless.
func (f *File) test(branch *python.Node) *python.Node {
	test := unwrap(branch.Child("condition"))
	text := f.text(test)
	if isLiteral(test) || len(text) > MaxOriginal || slices.ContainsFunc(platformChecks, func(check string) bool { return strings.Contains(text, check) }) {
		return nil
	}
	if branch.Is("while_statement") {
		return test
	}
	other := alternative(branch)
	if other == nil && f.onlyLogs(branch) || other.Is("else_clause") && f.same(branch.Child("consequence"), other.Child("body")) {
		return nil
	}
	return test
}

// alternative returns the elif or else that follows a branch, or nil.
func alternative(branch *python.Node) *python.Node {
	if branch.Is("if_statement") {
		return branch.Child("alternative")
	}
	return neighbour(branch, 1)
}

func missingGuard(f *File, branch *python.Node) {
	if test := f.test(branch); test != nil && alternative(branch) == nil {
		f.replace(test, "True")
	}
}

func missingIfBlock(f *File, branch *python.Node) {
	test, body := f.test(branch), branch.Child("consequence")
	if test != nil && alternative(branch) == nil && len(body.Statements()) <= longestMissingBlock && !f.holdsOnlyBinding(body.Start, body.End) {
		f.replace(test, "False")
	}
}

func missingIfBranch(f *File, branch *python.Node) {
	if test := f.test(branch); test != nil && alternative(branch) != nil {
		f.replace(test, "False")
	}
}

func missingClause(operator string) func(*File, *python.Node) {
	return func(f *File, branch *python.Node) {
		if test := f.test(branch); test != nil {
			f.dropOperands(test, operator)
		}
	}
}

// dropOperands goes down through and, or and not only: anything deeper is a value.
func (f *File) dropOperands(n *python.Node, operator string) {
	switch n = unwrap(n); {
	case n.Is("not_operator"):
		f.dropOperands(last(n.Children), operator)
	case n.Is("boolean_operator"):
		left, right := n.Children[0], last(n.Children)
		if n.Children[1].Is(operator) {
			all := operands(n, operator)
			if f.isDroppable(right, all) {
				f.rewrite(n, f.text(left))
			}
			if left == all[0] && f.isDroppable(left, all) {
				f.rewrite(n, f.text(right))
			}
		}
		f.dropOperands(left, operator)
		f.dropOperands(right, operator)
	}
}

// operands returns all of the chain, such as a and b and c, that n is a link of.
func operands(n *python.Node, operator string) (all []*python.Node) {
	isLink := func(n *python.Node) bool { return n.Is("boolean_operator") && n.Children[1].Is(operator) }
	for isLink(n.Parent) {
		n = n.Parent
	}
	n.Walk(func(n *python.Node) bool {
		if !isLink(n) && !n.Is(operator) {
			all = append(all, n)
		}
		return isLink(n)
	})
	return all
}

func (f *File) isDroppable(operand *python.Node, all []*python.Node) bool {
	return !isLiteral(operand) && !f.holdsPinned(operand.Start, operand.End) &&
		!slices.ContainsFunc(all, func(other *python.Node) bool { return other != operand && f.same(other, operand) })
}

var opposites = map[string]string{
	"<": ">=", ">=": "<", ">": "<=", "<=": ">", "==": "!=", "!=": "==", "is": "is not", "is not": "is", "in": "not in", "not in": "in",
}

func wrongCondition(f *File, branch *python.Node) {
	switch test := f.test(branch); {
	case test == nil:
	case test.Is("not_operator"):
		f.rewrite(test, f.text(last(test.Children)))
	case test.Is("comparison_operator") && len(test.Children) == 3 && opposites[f.text(test.Children[1])] != "":
		f.swapOperator(test, opposites[f.text(test.Children[1])])
	case test.Is("identifier", "attribute", "call", "subscript"):
		f.rewrite(test, "not "+f.text(test))
	default:
		f.rewrite(test, "not ("+f.text(test)+")")
	}
}

func (f *File) swapOperator(n *python.Node, operator string) {
	old := n.Children[1]
	f.emit(n.Start, n.End, f.source[n.Start:old.Start]+operator+f.source[old.End:n.End])
}
