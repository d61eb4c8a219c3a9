package instrument

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cimut/cmd/cimut/internal/python"
	"cimut/pkg/fault"
	"cimut/pkg/probe"
)

// file is a Python file that can carry probes.
type file struct {
	*python.Tree
	path   string
	loader loaderPlace
	// scopes caches the names of each function.
	scopes sync.Map
}

func parseFile(path string, source []byte) *file {
	if !python.IsSource(path, source) || python.HasLoneCR(source) {
		return nil
	}
	tree := python.Parse(source)
	if !tree.Valid() {
		return nil
	}
	return &file{Tree: tree, path: path, loader: placeLoader(tree)}
}

// watch is how one fault is seen in one file.
type watch struct {
	// onLoad says that loading the file is the hit. There are then no guards.
	onLoad, atImport, local bool
	// The guarded file gets switches or else marks. switches is nil where they would not equal the edit.
	marks, switches []guard
	probedEdit      []fault.Splice
}

// watch returns nil for an edit whose running cannot be seen.
func (f *file) watch(splices []fault.Splice, slot int) *watch {
	if len(splices) == 0 {
		return nil
	}
	changed := regions(f.Tree, splices)
	var sites []site
	for _, r := range changed {
		sites = append(sites, r.sites()...)
	}
	w := &watch{onLoad: len(sites) == 0}
	for _, s := range sites {
		mark, ok := markValue(s.at, slot), true
		if !s.isExpression {
			mark, ok = markEntry(s.at, slot)
		}
		atImport, early := !s.at.InFunction() || s.at.IsDocstring(), s.at.Start < f.loader.offset
		switch {
		case early && f.loader.late, !ok && !atImport:
			return nil
		case atImport && (early || !ok):
			w.onLoad = true
		}
		w.atImport, w.marks = w.atImport || atImport, append(w.marks, mark)
	}
	if w.onLoad {
		return &watch{onLoad: true, atImport: true, local: true, probedEdit: f.withLoader(splices, []int{slot})}
	}
	var switchable bool
	if w.local, switchable = f.scopeEffects(sites); switchable && !w.atImport {
		w.switches = f.allSwitches(sites, slot)
	}
	if marked := markEdits(changed, sites, slot); marked != nil {
		w.probedEdit = f.withLoader(marked, nil)
	}
	return w
}

func (f *file) allSwitches(sites []site, slot int) (all []guard) {
	for _, s := range sites {
		guards, ok := f.switches(s, slot)
		if !ok {
			return nil
		}
		all = append(all, guards...)
	}
	return all
}

// markEdits returns the real edits with a mark at each site, or nil if a site has no room for one.
func markEdits(changed []*region, sites []site, slot int) (edits []fault.Splice) {
	for _, r := range changed {
		own := slices.DeleteFunc(slices.Clone(sites), func(s site) bool { return s.region != r })
		if len(own) == 1 && len(own[0].added) == 0 {
			edits = append(edits, markDeletion(own[0], slot))
			continue
		}
		var marks []guard
		for _, s := range own {
			if len(s.added) == 0 {
				return nil
			}
			mark, ok := markValue(s.added[0], slot), true
			if !s.isExpression {
				mark, ok = markEntry(s.added[0], slot)
			}
			if !ok {
				return nil
			}
			marks = append(marks, mark)
		}
		edit, err := r.splice(render(r.edited, marks))
		if err != nil {
			return nil
		}
		edits = append(edits, edit)
	}
	return edits
}

// markDeletion puts a mark where the statements were, on as many lines as the edit leaves there.
func markDeletion(s site, slot int) fault.Splice {
	lines := func(text []byte) int { return bytes.Count(text, []byte("\n")) }
	source, edited := s.original.Source, s.edited.Source
	start, end := s.at.Start, s.removed[len(s.removed)-1].End
	left := lines(source[start:end]) + lines(edited[s.head:len(edited)-s.tail]) - lines(source[s.start:s.end])
	return fault.Splice{Start: start, End: end, Text: fmt.Appendf(nil, "%s(%d%s)", probe.Guard, slot, strings.Repeat("\n", max(left, 0)))}
}

// withLoader adds the loader to edits. Those at the very top of a file may move its place.
func (f *file) withLoader(edits []fault.Splice, hit []int) []fault.Splice {
	loader := probe.Loader(f.path, hit)
	if !slices.ContainsFunc(edits, func(edit fault.Splice) bool { return edit.Start <= f.loader.settled }) {
		return f.loader.add(loader, edits)
	}
	edited, err := fault.Apply(f.Source, edits)
	if err != nil {
		return nil
	}
	tree := python.Parse(edited)
	place := placeLoader(tree)
	if tree.HasError || place.late || usesGuardAtImport(tree, place.offset) {
		return nil
	}
	if edited, err = fault.Apply(edited, place.add(loader, nil)); err != nil {
		return nil
	}
	whole := trim(f.Source, fault.Splice{End: len(f.Source), Text: edited})
	// Bind looks for the loader in one piece, which trimming may have cut.
	if !bytes.Contains(whole.Text, []byte(loader)) {
		whole = fault.Splice{End: len(f.Source), Text: edited}
	}
	whole.Text = slices.Clone(whole.Text)
	return []fault.Splice{whole}
}

func usesGuardAtImport(tree *python.Tree, before int) (uses bool) {
	tree.Root.Walk(func(n *python.Node) bool {
		uses = uses || n.Start < before && n.Is("identifier") && string(tree.Text(n)) == probe.Guard && !n.InFunction()
		return n.Start < before
	})
	return uses
}
