package scan

import (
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
