package instrument

import (
	"bytes"
	"regexp"
	"slices"

	"cimut/cmd/cimut/internal/python"
	"cimut/pkg/fault"
)

// loaderPlace is where a file has room for the statement that defines the guard, without moving a line.
type loaderPlace struct {
	offset        int
	before, after string
	// settled is the offset past which no edit can take the room away.
	settled int
	// late says that code before the loader may call the functions before it, which therefore get no guards.
	late bool
}

// add puts the loader among other splices: after one that ends a statement at its offset, before one that begins it.
func (l loaderPlace) add(loader string, others []fault.Splice) []fault.Splice {
	own := []fault.Splice{{Start: l.offset, End: l.offset, Text: []byte(l.before + loader + l.after)}}
	if l.before != "" {
		return slices.Concat(others, own)
	}
	return slices.Concat(own, others)
}

var interpreterComment = regexp.MustCompile(`(?m)\A#!|^[ \t\f]*#.*coding[:=]`)

// placeLoader finds the first room after the docstring and the __future__ imports.
func placeLoader(tree *python.Tree) loaderPlace {
	var previous *python.Node
	late := false
	for _, statement := range tree.Root.Statements() {
		if statement.IsDocstring() || statement.Is("future_import_statement") {
			previous = statement
			continue
		}
		settled := tree.LineEnd(statement.End)
		if !statement.IsCompound() {
			return loaderPlace{offset: statement.Start, after: "; ", settled: settled, late: late}
		}
		if previous != nil && !previous.IsCompound() {
			return loaderPlace{offset: previous.End, before: "; ", settled: statement.Start}
		}
		if line, spare := spareLineAbove(tree, statement, previous); spare {
			return loaderPlace{offset: line, settled: statement.Start, late: late}
		}
		previous, late = statement, late || callsAtImport(statement)
	}
	end := loaderPlace{offset: len(tree.Source), after: "\n", settled: len(tree.Source), late: late}
	if !bytes.HasSuffix(tree.Source, []byte("\n")) {
		end.before = "\n"
	}
	return end
}

// spareLineAbove finds a blank line or a comment that the interpreter does not read.
func spareLineAbove(tree *python.Tree, statement, previous *python.Node) (start int, spare bool) {
	own := tree.LineStart(statement.Start)
	if bytes.IndexByte(tree.Source[:own], '\n') < 0 {
		return 0, false
	}
	start = tree.LineStart(own - 1)
	return start, (previous == nil || start > previous.End) && !interpreterComment.Match(tree.Source[start:own])
}

func callsAtImport(statement *python.Node) (calls bool) {
	statement.Walk(func(n *python.Node) bool {
		calls = calls || n.Is("call", "decorator") || n.Field == "superclasses"
		return n.Field != "body" || !n.Parent.Is("function_definition")
	})
	return calls
}
