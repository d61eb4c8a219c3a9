package operator

import (
	"slices"
	"strings"

	"cimut/cmd/cimut/internal/python"
)

var (
	pureFunctions = set("abs all any bool dict float format hash id int isinstance len list max min repr set sorted str sum tuple type")
	releases      = set("close aclose release unlock disconnect free dispose putconn release_conn checkin")
	exits         = set("exit _exit")
)

func missingCall(f *File, statement *python.Node) {
	if call := WholeCall(statement); call != nil {
		if receiver, name := f.callee(call); receiver != "" || !pureFunctions[name] {
			f.remove(statement)
		}
	}
}

func resourceLeak(f *File, statement *python.Node) {
	call := WholeCall(statement)
	if call == nil {
		return
	}
	receiver, name := f.callee(call)
	verb, _, _ := strings.Cut(strings.TrimLeft(name, "_"), "_")
	if !releases[verb] && !releases[name] || f.scope.function() == "__del__" || f.isManaged(statement, receiver) {
		return
	}
	if next := WholeCall(neighbour(statement, 1)); next != nil {
		if _, name := f.callee(next); exits[name] {
			return
		}
	}
	f.remove(statement)
}

// isManaged reports whether a with around the statement frees the resource anyway.
func (f *File) isManaged(statement *python.Node, resource string) (managed bool) {
	for with := statement.Ancestor("with_statement"); with != nil; with = with.Ancestor("with_statement") {
		with.Walk(func(n *python.Node) bool {
			managed = managed || n.Parent.Is("with_item", "as_pattern") && f.text(n) == resource
			return !n.Is("block")
		})
	}
	return managed
}

// swallowException keeps the logging at either end of the handler.
func swallowException(f *File, handler *python.Node) {
	body := last(handler.Children)
	caught := f.source[handler.Start:body.Start]
	if strings.Contains(caught, "ImportError") || strings.Contains(caught, "ModuleNotFoundError") {
		return
	}
	active := slices.DeleteFunc(slices.Clone(body.Children), f.isIdle)
	if slices.ContainsFunc(active, func(s *python.Node) bool { return s.Contains("raise_statement", "call") }) {
		f.replaceRun(active[0], last(active), "pass")
	}
}

// missingStatements drops each pair of adjacent calls and assignments.
func missingStatements(f *File, block *python.Node) {
	all := block.Statements()
	if len(all) > 0 && all[0].IsDocstring() {
		all = all[1:]
	}
	plain := func(s *python.Node) bool {
		if _, value := assigned(s); value != nil {
			return !f.isMessage(value)
		}
		return s.Is("expression_statement") && !f.isIdle(s) && (WholeCall(s) != nil || s.Children[0].Is("augmented_assignment"))
	}
	for i := 1; f.scope.isFunction && len(all) > 2 && i < len(all); i++ {
		if plain(all[i-1]) && plain(all[i]) {
			f.replaceRun(all[i-1], all[i], "pass")
		}
	}
}

func wrongReturn(f *File, statement *python.Node) {
	name := f.scope.function()
	used, mentioned := f.valueUsed[name]
	ignored := mentioned && !used && !strings.HasSuffix(name, "__")
	if len(statement.Children) < 2 || name == "__init__" || ignored {
		return
	}
	if value := statement.Children[1]; !unwrap(value).Is("none") && !f.isMessage(value) {
		f.replaceRun(statement, statement, "return None")
	}
}
