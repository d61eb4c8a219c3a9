package instrument

import (
	"bytes"
	"slices"

	"cimut/cmd/cimut/internal/python"
)

// site is one difference: an expression for another, or a run of statements for another.
type site struct {
	*region
	isExpression bool
	// Either run of statements may be empty.
	removed, added []*python.Node
	// at is the first node removed or, for an insertion, the statement that follows.
	at *python.Node
}

func (r *region) sites() []site {
	if found := r.diffStatements(r.old, r.new); len(found) > 0 {
		return found
	}
	// Only layout or comments differ. The fault has run when its statement has.
	return []site{{region: r, removed: r.old, added: r.new, at: r.old[0]}}
}

func (r *region) same(old, new *python.Node) bool {
	if old.Kind != new.Kind {
		return false
	}
	if isToken(old) {
		return isToken(new) && bytes.Equal(r.original.Text(old), r.edited.Text(new))
	}
	return slices.EqualFunc(old.Children, new.Children, r.same)
}

func (r *region) diffStatements(old, new []*python.Node) []site {
	shorter := min(len(old), len(new))
	prefix, suffix := 0, 0
	for suffix < shorter && r.same(old[len(old)-1-suffix], new[len(new)-1-suffix]) {
		suffix++
	}
	for prefix+suffix < shorter && r.same(old[prefix], new[prefix]) {
		prefix++
	}
	if prefix == len(old) && len(new) > len(old) {
		prefix-- // Nothing follows these new statements, so they go with the one before.
	}
	removed, added := old[prefix:len(old)-suffix], new[prefix:len(new)-suffix]
	if len(removed) != len(added) {
		return []site{{region: r, removed: removed, added: added, at: old[prefix]}}
	}
	var found []site
	for i := range removed {
		within, ok := r.diff(removed[i], added[i])
		if !ok {
			within = []site{{region: r, removed: removed[i : i+1], added: added[i : i+1], at: removed[i]}}
		}
		found = append(found, within...)
	}
	return found
}

// diff returns the smallest sites within two nodes. It fails if only something larger can be swapped.
func (r *region) diff(old, new *python.Node) ([]site, bool) {
	switch {
	case r.same(old, new):
		return nil, true
	case old.Is("block") && new.Is("block") && !old.Parent.Is("match_statement"):
		return r.diffStatements(old.Statements(), new.Statements()), true
	}
	if found, ok := r.diffChildren(old, new); ok {
		return found, true
	}
	if swappable(old) && swappable(new) {
		return []site{{region: r, isExpression: true, removed: []*python.Node{old}, added: []*python.Node{new}, at: old}}, true
	}
	return nil, false
}

func (r *region) diffChildren(old, new *python.Node) (found []site, ok bool) {
	if old.Kind != new.Kind || isToken(old) || len(old.Children) != len(new.Children) {
		return nil, false
	}
	for i, child := range old.Children {
		within, ok := r.diff(child, new.Children[i])
		if !ok {
			return nil, false
		}
		found = append(found, within...)
	}
	return found, true
}
