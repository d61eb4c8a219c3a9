package operator

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"cimut/cmd/cimut/internal/python"
)

// assigned returns the two sides of a statement such as a = b, or nils.
func assigned(statement *python.Node) (target, value *python.Node) {
	if statement.Is("expression_statement") && statement.Children[0].Is("assignment") {
		n := statement.Children[0]
		if target, value = n.Children[0], n.Child("right"); value != nil && target.Is("identifier", "attribute", "subscript") && !value.Is("assignment") {
			return target, value
		}
	}
	return nil, nil
}

func missingInitialization(f *File, statement *python.Node) {
	target, value := assigned(statement)
	if target != nil && isLiteral(value) && f.isFirst(target) && f.local(target) == nil && !f.isClassDefault(target, value) {
		f.remove(statement)
	}
}

func missingAssignment(f *File, statement *python.Node) {
	target, value := assigned(statement)
	if target == nil || !isLiteral(value) || f.isFirst(target) || f.isUnread(statement, target) {
		return
	}
	if previous := neighbour(statement, -1); previous == nil || !f.same(previous, statement) {
		f.remove(statement)
	}
}

func missingComputedAssignment(f *File, statement *python.Node) {
	target, value := assigned(statement)
	if n := statement.Children[0]; n.Is("augmented_assignment") {
		// This may change in place an object that the caller passed.
		if target = n.Children[0]; slices.Contains(f.scope.parameters, f.text(target)) || !f.isUnread(statement, target) {
			f.remove(statement)
		}
	} else if target != nil && !isLiteral(value) && !f.isFirst(target) && !f.isMessage(value) && !f.isUnread(statement, target) {
		f.remove(statement)
	}
}

var messageNames = set("msg message reason description help")

func wrongValue(f *File, statement *python.Node) {
	target, value := assigned(statement)
	if target == nil || !isLiteral(value) || f.isUnread(statement, target) {
		return
	}
	text, name := f.text(value), strings.ToLower(f.text(target))
	switch value.Kind {
	case "true":
		f.replace(value, "False")
	case "false", "none":
		f.replace(value, "True")
	case "integer", "float", "unary_operator":
		if whole, ok := new(big.Int).SetString(text, 0); ok {
			f.replace(value, whole.Add(whole, big.NewInt(1)).String())
		} else if number, err := strconv.ParseFloat(text, 64); err == nil && number+1 != number {
			f.replace(value, strconv.FormatFloat(number+1, 'f', max(1, len(text)-strings.IndexByte(text, '.')-1), 64))
		}
	case "string":
		opening, closing := f.text(value.Children[0]), f.text(last(value.Children))
		switch {
		case strings.ContainsAny(text, " \n") || messageNames[name[strings.LastIndexAny(name, "._")+1:]]:
		case text == opening+closing:
			f.replace(value, opening+"x"+closing)
		default:
			f.replace(value, opening+closing)
		}
	}
}

// isFirst reports whether an assignment brings its target into being. What belongs to another object was there before.
func (f *File) isFirst(target *python.Node) bool {
	if target.Is("identifier") {
		v := f.scope.variable(f.text(target))
		return v.firstBinding == target.Start && !v.shared
	}
	if !target.Is("attribute") || f.text(target.Children[0]) != "self" || f.scope.outer == nil {
		return false
	}
	owner := f.scope.outer
	if owner.attributes == nil {
		owner = f.scope
	}
	if len(owner.attributes) == 0 {
		owner.attributes = f.firstAssignments(owner.node)
	}
	return owner.attributes[f.text(target)] == target.Start
}

// firstAssignments finds where a class first assigns each attribute. Its __init__ runs first, wherever it is written.
func (f *File) firstAssignments(class *python.Node) map[string]int {
	first := map[string]int{}
	note := func(n *python.Node) bool {
		if n.Field == "left" && n.Is("attribute") && n.Parent.Is("assignment") && first[f.text(n)] == 0 {
			first[f.text(n)] = n.Start
		}
		return !n.Is("call")
	}
	for _, member := range class.Child("body").Children {
		if member.Is("function_definition") && f.text(member.Child("name")) == "__init__" {
			member.Walk(note)
		}
	}
	class.Walk(note)
	return first
}

func (f *File) isClassDefault(target, value *python.Node) bool {
	if !target.Is("attribute") {
		return false
	}
	class := f.scope.outer
	v := class.variables[f.text(last(target.Children))]
	if v == nil || !v.bound || !class.node.Is("class_definition") {
		return false
	}
	_, preset := assigned(class.node.Covering(v.lastBinding, v.lastBinding+1).Parent.Parent)
	return preset != nil && f.same(preset, value)
}

// isUnread reports whether what a statement assigns to a name is overwritten at once, or never read.
func (f *File) isUnread(statement, target *python.Node) bool {
	if next, value := assigned(neighbour(statement, 1)); next != nil && f.same(next, target) &&
		(isLiteral(value) || target.Is("identifier") && !strings.Contains(f.text(value), f.text(target))) {
		return true
	}
	v := f.local(target)
	if v == nil || v.captured || v.lastUse >= statement.End {
		return false
	}
	for loop := statement.Parent; loop != f.scope.node; loop = loop.Parent {
		if loop.Is("for_statement", "while_statement") && v.used && v.lastUse >= loop.Start {
			return false
		}
	}
	return true
}
