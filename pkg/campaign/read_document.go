package campaign

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"cimut/pkg/textfile"
)

// The limits on what a campaign and its fault files may hold.
const (
	MaxFileSize = 48 << 20
	MaxFaults   = 100_000
	maxNesting  = 32
	// maxSeparators stands in for the number of values, which parsing finds out only with seconds and gigabytes.
	maxSeparators = 2_000_000
	// maxAliasedSize bounds what aliases add to a file, counting each value as its length plus valueSize.
	maxAliasedSize = 16 << 20
	valueSize      = 16
)

func fileProblem(path string, line int, format string, args ...any) Problems {
	return Problems{{Place{path, line}, Problem{Cause: fmt.Sprintf(format, args...)}}}
}

// readText returns a file without its byte order mark, in UTF-8 if it had one.
func readText(path string) ([]byte, Problems) {
	text, err := textfile.Read(path, MaxFileSize)
	if err != nil {
		return nil, fileProblem(path, 0, "cannot be read: %v", errors.Unwrap(err))
	}
	return text, nil
}

// readDocument parses a YAML or JSON file within the limits. An empty one has no root.
func readDocument(path string) (*yaml.Node, Problems) {
	text, problems := readText(path)
	if problems != nil {
		return nil, problems
	}
	if bytes.Count(text, []byte("\n"))+bytes.Count(text, []byte(",")) > maxSeparators {
		return nil, fileProblem(path, 0, "more lines and commas than the limit of %d: a campaign takes at most %d faults", maxSeparators, MaxFaults)
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) {
			return nil, fileProblem(path, number, "this line is not UTF-8: save the file as UTF-8")
		}
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	if strings.EqualFold(filepath.Ext(path), ".json") || json.Valid(text) {
		return parseJSON(path, text)
	}
	return parseYAML(path, text)
}

var yamlErrorPrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func parseYAML(path string, text []byte) (*yaml.Node, Problems) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, nil
		case errors.Is(err, io.EOF):
			return root, checkLimits(path, root)
		case err != nil:
			return nil, yamlProblem(path, text, err)
		case isBlank(document.Content[0]):
		case root != nil:
			return nil, fileProblem(path, document.Line, "a second YAML document starts here: a file holds only one")
		default:
			root = document.Content[0]
		}
	}
}

// yamlProblem adds the likeliest cause to the parser's words.
func yamlProblem(path string, text []byte, err error) Problems {
	line, _ := strconv.Atoi(yamlErrorPrefix.ReplaceAllString(yamlErrorPrefix.FindString(err.Error()), "$1"))
	said, advice := yamlErrorPrefix.ReplaceAllString(err.Error(), ""), "indent with spaces, and quote text that holds any of : # { [ * @"
	switch before, _, noBreak := bytes.Cut(text, []byte("\u00a0")); {
	case strings.HasPrefix(said, "exceeded max depth"):
		return tooDeep(path, line)
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")):
		advice = "remove the lines of ``` around it"
	case noBreak:
		advice = fmt.Sprintf("line %d has a no-break space, which YAML does not take for a space", 1+bytes.Count(before, []byte("\n")))
	}
	return fileProblem(path, line, "not valid YAML: %s (%s)", said, advice)
}

func tooDeep(path string, line int) Problems {
	return fileProblem(path, line, "nested deeper than the limit of %d levels", maxNesting)
}

// checkLimits walks the document as decoding will, through its aliases, and so also ends an alias that holds itself.
func checkLimits(path string, root *yaml.Node) Problems {
	aliased := 0
	var walk func(node *yaml.Node, depth int, via *yaml.Node) Problems
	walk = func(node *yaml.Node, depth int, via *yaml.Node) Problems {
		if depth > maxNesting {
			return tooDeep(path, node.Line)
		}
		if node.Kind == yaml.AliasNode {
			via, node = node, node.Alias
		}
		if via != nil {
			if aliased += valueSize + len(node.Value); aliased > maxAliasedSize {
				return fileProblem(path, via.Line, "aliases expand to more than the limit of %d MiB", maxAliasedSize>>20)
			}
		}
		for _, child := range node.Content {
			if problems := walk(child, depth+1, via); problems != nil {
				return problems
			}
		}
		return nil
	}
	return walk(root, 0, nil)
}

// parseJSON exists because YAML parsers refuse some JSON, such as escaped surrogate pairs.
func parseJSON(path string, text []byte) (*yaml.Node, Problems) {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return nil, fileProblem(path, 1+bytes.Count(text[:syntax.Offset], []byte("\n")), "not valid JSON: %v", syntax)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	line, counted := 1, int64(0)
	var next func() *yaml.Node
	next = func() *yaml.Node {
		token, _ := decoder.Token() // The text is valid.
		line += bytes.Count(text[counted:decoder.InputOffset()], []byte("\n"))
		counted = decoder.InputOffset()
		node := &yaml.Node{Kind: yaml.ScalarNode, Line: line}
		switch token := token.(type) {
		case nil:
		case string:
			node.Value, node.Style = token, yaml.DoubleQuotedStyle
		case json.Delim:
			if node.Kind = yaml.SequenceNode; token == '{' {
				node.Kind = yaml.MappingNode
			}
			for decoder.More() {
				node.Content = append(node.Content, next())
			}
			_, _ = decoder.Token()
		default:
			node.Value = fmt.Sprint(token)
		}
		return node
	}
	root := next()
	return root, checkLimits(path, root)
}

// isBlank reports whether nothing at all was written for a value.
func isBlank(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Value == "" && node.Style == 0
}
