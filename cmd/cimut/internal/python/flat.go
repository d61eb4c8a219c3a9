package python

/*
#include <stdbool.h>
#include <stdint.h>
#include <stddef.h>

// From tree_sitter/api.h, which the binding links in but does not export.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
void ts_set_allocator(void *, void *, void *, void *);

typedef struct { uint16_t kind, field; uint32_t start, end, depth; } flat_node;

static uint32_t flatten(TSTreeCursor *cursor, flat_node *out, uint32_t room) {
	uint32_t count = 0, depth = 0;
	while (count < room) {
		TSNode node = ts_tree_cursor_current_node(cursor);
		out[count++] = (flat_node){ts_node_symbol(node), ts_tree_cursor_current_field_id(cursor), ts_node_start_byte(node), ts_node_end_byte(node), depth};
		if (ts_tree_cursor_goto_first_child(cursor)) {
			depth++;
			continue;
		}
		for (; !ts_tree_cursor_goto_next_sibling(cursor); depth--) {
			if (!ts_tree_cursor_goto_parent(cursor)) return count;
		}
	}
	return count;
}
*/
import "C"

import (
	"slices"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// These do not compile unless the declarations above have the binding's sizes.
var (
	_ [unsafe.Sizeof(sitter.Node{})]byte       = [C.sizeof_TSNode]byte{}
	_ [unsafe.Sizeof(sitter.TreeCursor{})]byte = [C.sizeof_TSTreeCursor]byte{}
)

// The binding sends every malloc and free of the parser through Go and back. This restores C's own.
func init() { C.ts_set_allocator(nil, nil, nil, nil) }

// flatten lists a tree's nodes in source order. It makes one call into C, where a walk from Go makes several for each node.
func flatten(root *sitter.Node) []C.flat_node {
	cursor := root.Walk()
	defer cursor.Close()
	nodes := make([]C.flat_node, root.DescendantCount())
	return nodes[:C.flatten((*C.TSTreeCursor)(unsafe.Pointer(cursor)), &nodes[0], C.uint32_t(len(nodes)))]
}

// builder links flat nodes into a tree, taking them from the front.
type builder struct {
	flat           []C.flat_node
	nodes          []Node
	links, pending []*Node
}

func (b *builder) build(parent *Node) *Node {
	next, kind := b.flat[0], "ERROR"
	if b.flat = b.flat[1:]; int(next.kind) < len(kindNames) {
		kind = kindNames[next.kind]
	}
	b.nodes = append(b.nodes, Node{Kind: kind, Field: fieldNames[next.field], Start: int(next.start), End: int(next.end), Parent: parent})
	node, first := &b.nodes[len(b.nodes)-1], len(b.pending)
	for len(b.flat) > 0 && b.flat[0].depth > next.depth {
		if child := b.build(node); !child.Is("comment", "line_continuation") && !node.Is("identifier", "string_content") {
			b.pending = append(b.pending, child)
		}
	}
	if from := len(b.links); len(b.pending) > first {
		b.links = append(b.links, b.pending[first:]...)
		node.Children, b.pending = slices.Clip(b.links[from:]), b.pending[:first]
		node.Start, node.End = node.Children[0].Start, node.Children[len(node.Children)-1].End
	}
	return node
}
