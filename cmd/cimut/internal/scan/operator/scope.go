package operator

import (
	"slices"
	"strings"

	"cimut/cmd/cimut/internal/python"
)

// scope is what is known of the names of a module, a class or a function.
type scope struct {
	node  *python.Node
	outer *scope
	// name is dotted, such as Manager.start.
	name       string
	isFunction bool
	parameters []string
	variables  map[string]*variable
	// bindings lists every binding of a name, in source order.
	bindings []binding
	// attributes holds, in a class, where each attribute of self is first assigned.
	attributes map[string]int
}

type variable struct {
	bound                     bool
	firstBinding, lastBinding int
	// firstUse and lastUse cover reads in nested functions too; those can come at any time, which captured says.
	used, captured    bool
	firstUse, lastUse int
	// shared is set by global and nonlocal.
	shared, deleted bool
}

type binding struct {
	offset int
	*variable
}

func (f *File) newScope(n *python.Node, outer *scope) *scope {
	s := &scope{node: n, outer: outer, isFunction: n.Is("function_definition"), variables: map[string]*variable{}}
	if outer == nil {
		f.collect(s, n, false)
		return s
	}
	s.name = strings.TrimPrefix(outer.name+"."+f.text(n.Child("name")), ".")
	if s.isFunction {
		for _, parameter := range n.Child("parameters").Children {
			if name := parameterName(parameter); name != nil {
				s.parameters = append(s.parameters, f.text(name))
				f.bind(s, name)
			}
		}
	} else {
		s.attributes = map[string]int{}
	}
	f.collect(s, n.Child("body"), false)
	return s
}

func parameterName(n *python.Node) *python.Node {
	for len(n.Children) > 0 {
		if n.Is("list_splat_pattern", "dictionary_splat_pattern") {
			n = last(n.Children)
		} else {
			n = n.Children[0]
		}
	}
	if n.Is("identifier") {
		return n
	}
	return nil
}

func (s *scope) variable(name string) *variable {
	v := s.variables[name]
	if v == nil {
		v = &variable{}
		s.variables[name] = v
	}
	return v
}

func (f *File) bind(s *scope, name *python.Node) {
	v := s.variable(f.text(name))
	if !v.bound {
		v.bound, v.firstBinding = true, name.Start
	}
	v.lastBinding = name.Start
	s.bindings = append(s.bindings, binding{name.Start, v})
}

func (f *File) collect(s *scope, n *python.Node, nested bool) {
	switch n.Kind {
	case "identifier":
		f.collectName(s, n, nested)
	case "function_definition", "class_definition":
		if !nested {
			f.bind(s, n.Child("name"))
		}
		// Outside functions, every name counts as read by someone.
		if nested = true; !s.isFunction {
			return
		}
	}
	for _, child := range n.Children {
		f.collect(s, child, nested)
	}
}

func (f *File) collectName(s *scope, n *python.Node, nested bool) {
	if n.Field == "attribute" || n.Field == "name" && !n.Parent.Is("named_expression") {
		return
	}
	if !nested && isTarget(n) {
		f.bind(s, n)
		return
	}
	v := s.variable(f.text(n))
	if !v.used {
		v.used, v.firstUse = true, n.Start
	}
	v.lastUse, v.captured = n.Start, v.captured || nested
	v.shared = v.shared || !nested && n.Parent.Is("global_statement", "nonlocal_statement")
	v.deleted = v.deleted || n.Parent.Is("delete_statement") || n.Parent.Parent.Is("delete_statement")
}

func isTarget(n *python.Node) bool {
	for n.Parent.Is("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern") {
		n = n.Parent
	}
	return n.Field == "left" && n.Parent.Is("assignment", "for_statement", "for_in_clause") || n.Field == "name" ||
		n.Parent.Is("as_pattern_target") || n.Parent.Parent.Is("as_pattern_target") && n.Parent.Is("tuple")
}

// holdsOnlyBinding reports whether some local that is used outside [start, end) is bound only inside.
func (f *File) holdsOnlyBinding(start, end int) bool {
	bindings := f.scope.bindings
	at, _ := slices.BinarySearchFunc(bindings, start, func(b binding, offset int) int { return b.offset - offset })
	for ; f.scope.isFunction && at < len(bindings) && bindings[at].offset < end; at++ {
		v := bindings[at]
		if !v.shared && v.firstBinding >= start && v.lastBinding < end && v.used && (v.firstUse < start || v.lastUse >= end) {
			return true
		}
	}
	return false
}

// local returns the function's own variable that a node names, or nil.
func (f *File) local(n *python.Node) *variable {
	if f.scope.isFunction && n.Is("identifier") {
		if v := f.scope.variables[f.text(n)]; v != nil && v.bound && !v.shared {
			return v
		}
	}
	return nil
}

func (s *scope) shadows(name string) bool {
	return s != nil && (s.variables[name] != nil && s.variables[name].bound || s.outer.shadows(name))
}

// function returns the innermost function's own name.
func (s *scope) function() string { return s.name[strings.LastIndexByte(s.name, '.')+1:] }
