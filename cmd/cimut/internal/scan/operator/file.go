package operator

import (
	"slices"
	"strings"
	"unicode/utf8"

	"cimut/cmd/cimut/internal/python"
)

// MaxOriginal is the most bytes that one mutant replaces. It keeps a scan's output linear in its input.
const MaxOriginal = 4096

// File is a file being walked, with what has been found in it.
type File struct {
	tree   *python.Tree
	source string
	// pinned holds the offsets of what cannot go without changing how the rest compiles: yield, :=, global and the like.
	pinned []int
	// definitions holds the functions by name; nil for a name that several have.
	definitions map[string]*python.Node
	// valueUsed says, for each private name that is mentioned, whether anything more is done than calling it.
	valueUsed map[string]bool

	scope *scope
	rank  int
	found []ranked
}

type ranked struct {
	Mutant
	rank int
}

func newFile(tree *python.Tree) *File {
	f := &File{tree: tree, source: string(tree.Source), definitions: map[string]*python.Node{}, valueUsed: map[string]bool{}}
	tree.Root.Walk(f.index)
	f.scope = f.newScope(tree.Root, nil)
	return f
}

func (f *File) index(n *python.Node) bool {
	switch n.Kind {
	case "yield", "named_expression", "global_statement", "nonlocal_statement", "import_statement", "import_from_statement":
		f.pinned = append(f.pinned, n.Start)
	case "function_definition":
		name := f.text(n.Child("name"))
		if _, taken := f.definitions[name]; taken {
			n = nil
		}
		f.definitions[name] = n
	case "identifier":
		if name := f.text(n); strings.HasPrefix(name, "_") && n.Field != "name" {
			if n.Field == "attribute" {
				n = n.Parent
			}
			f.valueUsed[name] = f.valueUsed[name] || n.Field != "function" || !n.Parent.Parent.Is("expression_statement")
		}
	}
	return true
}

func (f *File) text(n *python.Node) string { return f.source[n.Start:n.End] }

func (f *File) holdsPinned(start, end int) bool {
	at, _ := slices.BinarySearch(f.pinned, start)
	return at < len(f.pinned) && f.pinned[at] < end
}

// emit records an edit, with a space where it would otherwise run into a neighbouring word.
func (f *File) emit(start, end int, text string) {
	if end-start > MaxOriginal || text == f.source[start:end] {
		return
	}
	if text != "" && start > f.tree.Root.Children[0].Start && isWordByte(f.source[start-1]) && isWordByte(text[0]) {
		text = " " + text
	}
	if text != "" && end < len(f.source) && isWordByte(f.source[end]) && isWordByte(text[len(text)-1]) {
		text += " "
	}
	f.found = append(f.found, ranked{Mutant{Function: f.scope.name, Start: start, End: end, Text: text}, f.rank})
}

func isWordByte(b byte) bool {
	return b == '_' || b >= utf8.RuneSelf || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// Padding returns the line breaks that text lacks to be as long as old.
func Padding(old, text string) string {
	return strings.Repeat("\n", max(0, strings.Count(old, "\n")-strings.Count(text, "\n")))
}

// rewrite puts text, which keeps all that is pinned, in place of an expression.
func (f *File) rewrite(n *python.Node, text string) {
	padding := Padding(f.text(n), text)
	if padding != "" && !n.Parent.Is("argument_list", "keyword_argument", "parenthesized_expression") {
		text, padding = "("+text, padding+")"
	}
	f.emit(n.Start, n.End, text+padding)
}

// replace puts unrelated text in place of an expression.
func (f *File) replace(n *python.Node, text string) {
	if !f.holdsPinned(n.Start, n.End) {
		f.rewrite(n, text)
	}
}

// replaceRun puts one simple statement in place of those from first to last.
func (f *File) replaceRun(first, last *python.Node, text string) {
	if f.holdsPinned(first.Start, last.End) || f.holdsOnlyBinding(first.Start, last.End) {
		return
	}
	padding := Padding(f.source[first.Start:last.End], text)
	rest := strings.TrimLeft(f.source[last.End:], " \t\f")
	if padding == "" || rest == "" || rest[0] != ';' && rest[0] != '\\' {
		f.emit(first.Start, last.End, text+padding)
	}
}

func (f *File) remove(statement *python.Node) { f.replaceRun(statement, statement, "pass") }

// precede puts a simple statement before another, on its line.
func (f *File) precede(statement *python.Node, text string) {
	head, _, _ := strings.Cut(f.text(statement), "\n")
	head = strings.TrimRight(head, " \t\r")
	f.emit(statement.Start, statement.Start+len(head), text+"; "+head)
}
