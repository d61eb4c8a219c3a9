package instrument

import (
	"cimut/cmd/cimut/internal/python"
	"cimut/pkg/probe"
)

// switcher gathers the guards that make the original code act as a site's edit while a slot is on.
type switcher struct {
	file   *file
	site   site
	on     string
	guards []guard
}

func (f *file) switches(s site, slot int) ([]guard, bool) {
	w := &switcher{file: f, site: s, on: isOn(slot)}
	ok := w.swap()
	return w.guards, ok
}

func (w *switcher) swap() bool {
	s := w.site
	if s.isExpression {
		text, ok := oneLine(s.edited, s.added[0])
		return ok && w.replace(s.at, text)
	}
	if len(s.removed) == 1 && len(s.added) == 1 && s.at.Is("return_statement") && len(s.at.Children) == 2 &&
		s.added[0].Is("return_statement") && len(s.added[0].Children) == 1 {
		return w.replace(s.at.Children[1], "None")
	}
	action, ok := asExpression(s.edited, s.added)
	if !ok || action != "" && s.at.IsCompound() {
		return false
	}
	if action != "" {
		w.guards = append(w.guards, guard{node: s.at, test: w.on + " and " + action + " and 0"})
	}
	return w.skipAll(s.removed) && len(w.guards) > 0
}

func (w *switcher) replace(n *python.Node, instead string) bool {
	w.guards = append(w.guards, guard{node: n, test: w.on, instead: instead})
	return true
}

func (w *switcher) skipAll(nodes []*python.Node) bool {
	for _, n := range nodes {
		if !w.skip(n) {
			return false
		}
	}
	return true
}

// skip makes a statement or a clause do nothing. A compound statement cannot take an `if` in front,
// so it is emptied from within.
func (w *switcher) skip(n *python.Node) bool {
	switch n.Kind {
	case "block":
		return w.skipAll(n.Statements())
	case "else_clause", "finally_clause":
		return w.skip(n.Children[len(n.Children)-1])
	case "if_statement", "elif_clause", "while_statement":
		return w.replace(n.Child("condition"), "0") && w.skipClauses(n)
	case "for_statement":
		return !n.Children[0].Is("async") && w.replace(n.Child("right"), "()") && w.skipClauses(n)
	case "try_statement":
		return w.skip(n.Child("body")) && w.skipClauses(n)
	case "with_statement":
		for _, item := range withItems(n) {
			manager, target := withItem(item)
			if !swappable(manager) || target != nil && !w.usedOnlyWithin(target, n) {
				return false
			}
			w.replace(manager, probe.Nothing)
		}
		return w.skip(n.Child("body"))
	}
	w.guards = append(w.guards, guard{node: n, test: w.on, skips: true})
	return !n.IsCompound() && (aloneOnLine(w.file.Tree, n) || isBareExpression(n))
}

// skipClauses leaves out exception handlers, which nothing can now reach.
func (w *switcher) skipClauses(statement *python.Node) bool {
	for _, child := range statement.Children {
		if child.Is("elif_clause", "else_clause", "finally_clause") && !w.skip(child) {
			return false
		}
	}
	return true
}

// usedOnlyWithin reports whether binding the target of a skipped `with` can do no harm.
func (w *switcher) usedOnlyWithin(target, statement *python.Node) bool {
	mentions := w.file.namesOf(statement.Scope()).mentions[string(w.file.Text(target))]
	return len(mentions) > 0 && mentions[0] >= statement.Start && mentions[len(mentions)-1] < statement.End
}
