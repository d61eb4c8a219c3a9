package scan

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"
	sitter "github.com/tree-sitter/go-tree-sitter"

	"cimut/cmd/cimut/internal/python"
)

func callMatcher(glob string) matcher {
	return matcher{[]string{wholeMatch, "callee", "arguments"}, func(_ []byte, tree *python.Tree) (found []match) {
		if tree == nil {
			return nil
		}
		tree.Root.Walk(func(n *python.Node) bool {
			if n.Is("call") && doublestar.MatchUnvalidated(glob, dottedName(tree, n.Children[0])) {
				callee, list := n.Children[0], n.Child("arguments")
				found = append(found, match{wholeMatch: {n.Start, n.End}, "callee": {callee.Start, callee.End}, "arguments": {list.Start + 1, list.End - 1}})
			}
			return !n.Is("string")
		})
		return found
	}}
}

// dottedName returns a name such as self.api.get, however it is laid out. Any part that is not a name reads ().
func dottedName(tree *python.Tree, n *python.Node) string {
	switch n.Kind {
	case "identifier":
		return string(tree.Text(n))
	case "attribute":
		return dottedName(tree, n.Child("object")) + "." + string(tree.Text(n.Child("attribute")))
	}
	return "()"
}

func queryMatcher(text string) (matcher, error) {
	query, problem := sitter.NewQuery(python.Language, text)
	if problem != nil {
		return matcher{}, fmt.Errorf("query: %w", *problem)
	}
	names := query.CaptureNames()
	if !slices.Contains(names, wholeMatch) {
		return matcher{}, fmt.Errorf("query: capture what is to be replaced as @%s", wholeMatch)
	}
	return matcher{names, func(content []byte, tree *python.Tree) (found []match) {
		if tree == nil {
			return nil
		}
		raw, cursor := python.ParseRaw(content), sitter.NewQueryCursor()
		defer raw.Close()
		defer cursor.Close()
		matches := cursor.Matches(query, raw.RootNode(), content)
		for next := matches.Next(); next != nil; next = matches.Next() {
			parts := match{}
			for _, capture := range next.Captures {
				// A repeated capture spans all its nodes.
				span, repeated := parts[names[capture.Index]]
				if !repeated {
					span[0] = int(capture.Node.StartByte())
				}
				span[1] = int(capture.Node.EndByte())
				parts[names[capture.Index]] = span
			}
			found = append(found, parts)
		}
		return found
	}}, nil
}

func textMatcher(expression string) (matcher, error) {
	compiled, err := regexp.Compile("(?m)" + expression)
	if err != nil {
		return matcher{}, fmt.Errorf("regex: %w", err)
	}
	groups := map[string]int{}
	parts := []string{wholeMatch}
	for group, name := range compiled.SubexpNames()[1:] {
		for _, part := range []string{strconv.Itoa(group + 1), name} {
			if part != "" {
				groups[part], parts = group+1, append(parts, part)
			}
		}
	}
	return matcher{parts, func(content []byte, _ *python.Tree) (found []match) {
		text, offsetOf := withoutMarks(content)
		for _, offsets := range compiled.FindAllSubmatchIndex(text, -1) {
			spans := match{}
			for _, part := range parts {
				if at := 2 * groups[part]; offsets[at] >= 0 {
					spans[part] = [2]int{offsetOf(offsets[at]), offsetOf(offsets[at+1])}
				}
			}
			found = append(found, spans)
		}
		return found
	}}, nil
}

// withoutMarks drops the BOM and the CR of each CRLF, so that ^ and $ work, and maps offsets back.
func withoutMarks(content []byte) (text []byte, offsetOf func(int) int) {
	body := bytes.TrimPrefix(content, []byte("\ufeff"))
	var dropped []int
	for line := range bytes.Lines(body) {
		if bare, isCRLF := bytes.CutSuffix(line, []byte("\r\n")); isCRLF {
			text = append(append(text, bare...), '\n')
			dropped = append(dropped, len(text)-1)
		} else {
			text = append(text, line...)
		}
	}
	return text, func(offset int) int {
		before, _ := slices.BinarySearch(dropped, offset)
		return offset + before + len(content) - len(body)
	}
}
