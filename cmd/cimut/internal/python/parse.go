// Package python parses Python source with tree-sitter into a tree of plain Go values.
package python

import (
	"bytes"
	"path"
	"runtime"
	"slices"
	"sync"
	"unicode/utf8"

	sitter "github.com/tree-sitter/go-tree-sitter"
	grammar "github.com/tree-sitter/tree-sitter-python/bindings/go"
)

// Tree is a parsed file. It needs no closing and may be read concurrently.
type Tree struct {
	// Source is the file as given: every offset refers to it.
	Source []byte
	Root   *Node
	// HasError says that tree-sitter could not parse some part. See also Valid.
	HasError bool
}

// Language is the grammar, for callers that run tree-sitter queries.
var Language = sitter.NewLanguage(grammar.Language())

// The binding copies whatever it is handed each time the lexer seeks, so it gets the source in pieces.
const chunkBytes = 4096

var (
	byteOrderMark = []byte("\xef\xbb\xbf")
	kindNames     = namesByID(Language.NodeKindCount(), Language.NodeKindForId)
	fieldNames    = namesByID(Language.FieldCount()+1, Language.FieldNameForId)
	parsers       = sync.Pool{New: newParser}
)

type pooledParser struct{ *sitter.Parser }

func newParser() any {
	parser := &pooledParser{sitter.NewParser()}
	if err := parser.SetLanguage(Language); err != nil {
		panic(err) // The grammar and the library are linked in together.
	}
	runtime.AddCleanup(parser, (*sitter.Parser).Close, parser.Parser)
	return parser
}

func namesByID(count uint32, name func(uint16) string) []string {
	names := make([]string, count)
	for id := range names {
		names[id] = name(uint16(id))
	}
	return names
}

// IsSource reports whether a file holds Python, by its name or its #! line.
func IsSource(name string, content []byte) bool {
	if extension := path.Ext(name); extension == ".py" || extension == ".wsgi" {
		return true
	}
	first, _, _ := bytes.Cut(content, []byte("\n"))
	return bytes.HasPrefix(first, []byte("#!")) && bytes.Contains(first, []byte("python"))
}

// Parse accepts UTF-8, with or without a BOM, and one-byte encodings such as Latin-1, with LF or CRLF.
func Parse(source []byte) *Tree {
	raw := ParseRaw(source)
	defer raw.Close()
	root := raw.RootNode()
	flat := flatten(root)
	b := builder{flat: flat, nodes: make([]Node, 0, len(flat)), links: make([]*Node, 0, len(flat))}
	tree := &Tree{Source: source, Root: b.build(nil), HasError: root.HasError()}
	tree.Root.Start, tree.Root.End = 0, len(source)
	return tree
}

// ParseRaw returns tree-sitter's own tree, with offsets into source. The caller closes it.
func ParseRaw(source []byte) *sitter.Tree {
	text := source
	if !utf8.Valid(source) {
		// A letter in place of each high byte keeps names whole and offsets right.
		text = slices.Clone(source)
		for i, b := range text {
			if b >= utf8.RuneSelf {
				text[i] = 'x'
			}
		}
	}
	parser := parsers.Get().(*pooledParser)
	defer parsers.Put(parser)
	return parser.ParseWithOptions(func(offset int, _ sitter.Point) []byte {
		return text[min(offset, len(text)):min(offset+chunkBytes, len(text))]
	}, nil, nil)
}
