package scan

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cimut/cmd/cimut/internal/python"
	"cimut/cmd/cimut/internal/scan/operator"
	"cimut/pkg/campaign"
	"cimut/pkg/fault"
)

// wholeMatch names the text that a pattern replaces.
const wholeMatch = "match"

// pattern is a user's operator, ready for use.
type pattern struct {
	campaign.Pattern
	matcher
}

// matcher finds a pattern's places.
type matcher struct {
	// parts lists the names that a template may use.
	parts []string
	// find gets a nil tree for a file that is not Python.
	find func(content []byte, tree *python.Tree) []match
}

// match holds the span of each part.
type match map[string][2]int

var placeholder = regexp.MustCompile(`\$\$\{|\$\{([\w.-]+)\}`)

func compilePattern(written campaign.Pattern) (p *pattern, err error) {
	p = &pattern{Pattern: written}
	switch {
	case p.Call != "":
		p.matcher = callMatcher(p.Call)
	case p.Query != "":
		p.matcher, err = queryMatcher(p.Query)
	default:
		p.matcher, err = textMatcher(cmp.Or(p.Regex, regexp.QuoteMeta(p.Text)))
	}
	if err != nil {
		return nil, err
	}
	for _, use := range placeholder.FindAllStringSubmatch(*p.Replace, -1) {
		if use[1] != "" && !slices.Contains(p.parts, use[1]) {
			return nil, fmt.Errorf("replace uses the unknown part %s%s (write $${ for a literal ${)", use[0], strings.TrimSuffix(campaign.Suggest(use[1], p.parts), "?"))
		}
	}
	return p, nil
}

// covers takes a glob to match the end of a file's name, from any directory on.
func (p *pattern) covers(name string, content []byte) bool {
	if len(p.Files) == 0 {
		return python.IsSource(name, content)
	}
	return slices.ContainsFunc(p.Files, func(glob string) bool {
		return doublestar.MatchUnvalidated(path.Join("**", glob), strings.TrimPrefix(name, "/"))
	})
}

func (p *pattern) mutants(content []byte, index *fault.Source, tree *python.Tree) (mutants []operator.Mutant) {
	template, ok := inEncodingOf(index, *p.Replace)
	if !ok {
		return nil
	}
	seen := map[operator.Mutant]bool{}
	for _, found := range p.find(content, tree) {
		m := operator.Mutant{Operator: p.Name, Start: found[wholeMatch][0], End: found[wholeMatch][1]}
		if m.Start == m.End {
			continue
		}
		m.Text = placeholder.ReplaceAllStringFunc(template, func(use string) string {
			if use == "$${" {
				return "${"
			}
			span := found[use[2:len(use)-1]]
			return string(content[span[0]:span[1]])
		})
		if tree != nil {
			m.Function = tree.Function(m.Start)
			if m, ok = fitted(tree, m); !ok {
				continue
			}
		}
		if !seen[m] {
			seen[m], mutants = true, append(mutants, m)
		}
	}
	return mutants
}

// inEncodingOf returns a user's text as the file would hold it, and whether it can.
func inEncodingOf(index *fault.Source, text string) (string, bool) {
	first, _ := index.Line(1)
	located, err := index.Locate(fault.Edit{Line: 1, Column: 1, Original: cmp.Or(first, "\n"), Mutated: text})
	return string(located.Splice.Text), err == nil
}

// fitted returns the first way of writing a mutant that parses: on the same lines, and with a raise turned into an expression if need be.
func fitted(tree *python.Tree, m operator.Mutant) (operator.Mutant, bool) {
	padding := operator.Padding(string(tree.Source[m.Start:m.End]), m.Text)
	forms := []string{m.Text + padding, "(" + m.Text + padding + ")"}
	if strings.TrimSpace(m.Text) == "" {
		forms = []string{m.Text + padding, "pass" + padding}
	}
	isStatement := tree.Root.Covering(m.Start, m.End).Parent.Is("expression_statement", "block", "module")
	if exception, raises := strings.CutPrefix(m.Text, "raise "); raises && !isStatement {
		forms = []string{"(_ for _ in ()).throw(" + exception + padding + ")"}
	}
	for _, m.Text = range forms {
		if stillParses(tree, m) {
			return m, true
		}
	}
	return m, false
}

// stillParses parses only the function, or else the top-level statement, around the edit.
func stillParses(tree *python.Tree, m operator.Mutant) bool {
	around := tree.Root.Covering(m.Start, m.End)
	for around.Parent != nil && (!around.Parent.Is("module") && !around.Is("function_definition") || around.Start == m.Start && around.IsCompound()) {
		around = around.Parent
	}
	start, end := tree.LineStart(around.Start), max(m.End, tree.LineEnd(around.End))
	text := slices.Concat(tree.Source[min(start, m.Start):m.Start], []byte(m.Text), tree.Source[m.End:end], []byte("\n"))
	if around.Parent != nil && !around.Parent.Is("module") && bytes.ContainsAny(text[:1], " \t") {
		text = append([]byte("if 1:\n"), text...)
	}
	edited := python.Parse(text)
	return edited.Valid() && !edited.Root.Contains("print_statement", "exec_statement") && !usesKeywordAsName(edited)
}

var keywords = strings.Fields("and as assert break class continue def del elif else except finally for from global if import in is " +
	"lambda nonlocal not or pass raise return try while with yield")

// usesKeywordAsName catches what tree-sitter lets pass: it reads a keyword that is out of place as a name.
func usesKeywordAsName(tree *python.Tree) (uses bool) {
	tree.Root.Walk(func(n *python.Node) bool {
		uses = uses || n.Is("identifier") && slices.Contains(keywords, string(tree.Text(n)))
		return !uses
	})
	return uses
}
