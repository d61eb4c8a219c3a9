package instrument

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"cimut/cmd/cimut/internal/python"
	"cimut/pkg/fault"
)

// region is whole lines of one block, before and after the edits within them.
type region struct {
	original   *python.Tree
	start, end int
	old        []*python.Node
	// edited is the edited lines alone, between a head and a tail of these lengths that make them a module.
	edited     *python.Tree
	head, tail int
	new        []*python.Node
}

// trim drops what a splice leaves as it is, at both ends.
func trim(source []byte, s fault.Splice) fault.Splice {
	for s.Start < s.End && len(s.Text) > 0 && source[s.Start] == s.Text[0] {
		s.Start, s.Text = s.Start+1, s.Text[1:]
	}
	for s.Start < s.End && len(s.Text) > 0 && source[s.End-1] == s.Text[len(s.Text)-1] {
		s.End, s.Text = s.End-1, s.Text[:len(s.Text)-1]
	}
	return s
}

// regions returns a region for each edit, or one for all where they depend on each other, or none if that fails too.
func regions(tree *python.Tree, splices []fault.Splice) []*region {
	edits := make([]fault.Splice, len(splices))
	for i, splice := range splices {
		edits[i] = trim(tree.Source, splice)
	}
	slices.SortStableFunc(edits, func(a, b fault.Splice) int { return cmp.Compare(a.Start, b.Start) })
	var found []*region
	for i := range edits {
		r := smallestRegion(tree, tree.Root, edits[i:i+1])
		if r == nil || i > 0 && r.start <= found[i-1].end {
			if r = smallestRegion(tree, tree.Root, edits); r == nil {
				return nil
			}
			return []*region{r}
		}
		found = append(found, r)
	}
	return found
}

// smallestRegion looks in the innermost block first, and widens until the edited lines parse on their own.
func smallestRegion(tree *python.Tree, block *python.Node, edits []fault.Splice) *region {
	start, end := edits[0].Start, edits[len(edits)-1].End
	run := touched(tree, block.Statements(), start, end)
	if len(run) == 0 {
		return nil
	}
	for _, statement := range run {
		for _, inner := range blocks(statement) {
			if tree.LineStart(inner.Start) <= start && tree.LineStart(max(start, end-1)) <= inner.End {
				if r := smallestRegion(tree, inner, edits); r != nil {
					return r
				}
			}
		}
	}
	r := &region{original: tree, old: run, start: tree.LineStart(min(start, run[0].Start)), end: tree.LineEnd(run[len(run)-1].End)}
	if end > r.end {
		if r.end = end; tree.LineStart(end) != end {
			r.end = tree.LineEnd(end)
		}
	}
	if !r.parse(edits) {
		return nil
	}
	return r
}

// touched returns the statements on the lines of [start, end), or those on either side of a gap.
func touched(tree *python.Tree, statements []*python.Node, start, end int) []*python.Node {
	from := sort.Search(len(statements), func(i int) bool { return tree.LineEnd(statements[i].End) >= start })
	to := sort.Search(len(statements), func(i int) bool { return tree.LineStart(statements[i].Start) >= max(end, start+1) })
	if from >= to {
		from, to = max(to-1, 0), min(from+1, len(statements))
	}
	for from > 0 && !beginsLine(tree, statements[from]) {
		from--
	}
	for to < len(statements) && !beginsLine(tree, statements[to]) {
		to++
	}
	return statements[from:to]
}

func beginsLine(tree *python.Tree, statement *python.Node) bool {
	_, begins := tree.Indent(statement)
	return begins
}

// blocks returns a statement's own blocks, those of its clauses included.
func blocks(statement *python.Node) (found []*python.Node) {
	if statement.IsCompound() {
		statement.Walk(func(n *python.Node) bool {
			if n.Is("block") {
				found = append(found, n)
			}
			return !n.Is("block") && !isExpression(n)
		})
	}
	return found
}

// parse puts a pass above and below the edited lines. An edit that reaches beyond them moves one of the two, or fails to parse.
func (r *region) parse(edits []fault.Splice) bool {
	indent, begins := r.original.Indent(r.old[0])
	if !begins || r.old[0].Is("case_clause") {
		return false
	}
	local := slices.Clone(edits)
	for i := range local {
		local[i].Start, local[i].End = local[i].Start-r.start, local[i].End-r.start
	}
	lines := r.original.Source[r.start:r.end]
	text, err := fault.Apply(lines, local)
	newline := []byte("\n")
	if err != nil || bytes.HasSuffix(lines, newline) && len(text) > 0 && !bytes.HasSuffix(text, newline) {
		return false
	}
	head, tail := string(indent)+"pass\n", "\n"+string(indent)+"pass\n"
	if len(indent) > 0 {
		head = "if 1:\n" + head
	}
	r.edited, r.head, r.tail = python.Parse(slices.Concat([]byte(head), text, []byte(tail))), len(head), len(tail)
	if !r.edited.Valid() {
		return false
	}
	block := r.edited.Root
	if len(indent) > 0 {
		block = block.Children[0].Child("consequence")
	}
	statements := block.Statements()
	last := statements[len(statements)-1]
	if len(statements) < 2 || last.Start != len(r.edited.Source)-len("pass\n") {
		return false
	}
	r.new = statements[1 : len(statements)-1]
	return true
}

// splice returns the region's edit, with further splices made to the edited lines.
func (r *region) splice(additions []fault.Splice) (fault.Splice, error) {
	text, err := fault.Apply(r.edited.Source, additions)
	if err != nil {
		return fault.Splice{}, err
	}
	edit := trim(r.original.Source, fault.Splice{Start: r.start, End: r.end, Text: text[r.head : len(text)-r.tail]})
	edit.Text = slices.Clone(edit.Text)
	return edit, nil
}
