// Package operator finds the places in a Python file where a realistic bug fits, and says how to write each.
package operator

import (
	"cmp"
	"slices"

	"cimut/cmd/cimut/internal/python"
)

// Mutant replaces the bytes [Start, End) of a file with Text, which is in the file's encoding and has as many lines.
type Mutant struct {
	Operator, Function string
	Start, End         int
	Text               string
}

// Operator is one kind of bug.
type Operator struct {
	Name string
	// Kinds lists the kinds of node that Apply is called for.
	Kinds []string
	Apply func(*File, *python.Node)
}

var (
	statements = []string{"expression_statement"}
	callers    = []string{"expression_statement", "return_statement"}
	branches   = []string{"if_statement", "elif_clause"}
	tests      = []string{"if_statement", "elif_clause", "while_statement"}
	calls      = []string{"call"}
)

// Builtin lists the operators. Where two make the same edit, it counts under the earlier, narrower one.
var Builtin = []Operator{
	{"resource-leak", statements, resourceLeak},
	{"swallow-exception", []string{"except_clause", "except_group_clause"}, swallowException},
	{"missing-call", statements, missingCall},
	{"missing-guard", branches, missingGuard},
	{"missing-if-block", branches, missingIfBlock},
	{"missing-if-branch", branches, missingIfBranch},
	{"missing-and-clause", tests, missingClause("and")},
	{"missing-or-clause", tests, missingClause("or")},
	{"missing-statements", []string{"block"}, missingStatements},
	{"missing-initialization", statements, missingInitialization},
	{"missing-assignment", statements, missingAssignment},
	{"missing-computed-assignment", statements, missingComputedAssignment},
	{"wrong-value", statements, wrongValue},
	{"wrong-variable-argument", calls, wrongVariableArgument},
	{"wrong-arithmetic-argument", calls, wrongArithmeticArgument},
	{"wrong-condition", tests, wrongCondition},
	{"raise-exception", callers, raiseException},
	{"wrong-return", []string{"return_statement"}, wrongReturn},
	{"wrong-argument", calls, wrongArgument},
	{"missing-argument", calls, missingArgument},
	{"delay", callers, delay},
	{"hang", callers, hang},
}

var builtinByKind = func() map[string][]int {
	byKind := map[string][]int{}
	for rank, operator := range Builtin {
		for _, kind := range operator.Kinds {
			byKind[kind] = append(byKind[kind], rank)
		}
	}
	return byKind
}()

// Mutants applies every built-in operator to a valid tree, and returns distinct edits in source order.
func Mutants(tree *python.Tree) []Mutant {
	f := newFile(tree)
	f.visit(tree.Root)
	slices.SortFunc(f.found, func(a, b ranked) int {
		if a.Start != b.Start {
			return a.Start - b.Start
		}
		return cmp.Or(a.End-b.End, cmp.Compare(a.Text, b.Text), a.rank-b.rank)
	})
	mutants := make([]Mutant, 0, len(f.found))
	for i, m := range f.found {
		if i == 0 || m.Start != f.found[i-1].Start || m.End != f.found[i-1].End || m.Text != f.found[i-1].Text {
			m.Operator = Builtin[m.rank].Name
			mutants = append(mutants, m.Mutant)
		}
	}
	return mutants
}

func (f *File) visit(n *python.Node) {
	if len(n.Children) == 0 || f.offLimits(n) {
		return
	}
	if n.Is("function_definition", "class_definition") {
		outer := f.scope
		f.scope = f.newScope(n, outer)
		f.visit(n.Child("body"))
		f.scope = outer
		return
	}
	for _, f.rank = range builtinByKind[n.Kind] {
		Builtin[f.rank].Apply(f, n)
	}
	for _, child := range n.Children {
		f.visit(child)
	}
}
