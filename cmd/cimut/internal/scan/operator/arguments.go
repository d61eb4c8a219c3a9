package operator

import (
	"slices"

	"cimut/cmd/cimut/internal/python"
)

// introspection lists callees whose arguments are types, so that a wrong one only raises TypeError.
var introspection = set("super isinstance issubclass cast")

func (f *File) dataArguments(call *python.Node) []*python.Node {
	if _, name := f.callee(call); introspection[name] {
		return nil
	}
	return arguments(call)
}

func wrongArgument(f *File, call *python.Node) {
	for _, argument := range f.dataArguments(call) {
		if value := valueOf(argument); !unwrap(value).Is("none") && !f.isMessage(value) {
			f.replace(value, "None")
		}
	}
}

func wrongVariableArgument(f *File, call *python.Node) {
	var passed []*python.Node
	for _, argument := range f.dataArguments(call) {
		if value := valueOf(argument); f.local(value) != nil && !isSelf(f.text(value)) {
			passed = append(passed, value)
		}
	}
	for i, value := range passed {
		other := f.text(passed[(i+1)%len(passed)])
		if other == f.text(value) {
			other = f.otherLocal(value)
		}
		if other != "" {
			f.replace(value, other)
		}
	}
}

func isSelf(name string) bool { return name == "self" || name == "cls" }

// otherLocal returns a variable that is surely bound where n is: one assigned just before, or else a parameter.
func (f *File) otherLocal(n *python.Node) string {
	const lookBack = 8
	fits := func(name string) bool { return name != f.text(n) && !isSelf(name) && !f.scope.variable(name).deleted }
	statement := n
	for !statement.Parent.Is("block") {
		statement = statement.Parent
	}
	for range lookBack {
		if statement = neighbour(statement, -1); statement == nil {
			break
		}
		if target, _ := assigned(statement); f.local(target) != nil && fits(f.text(target)) {
			return f.text(target)
		}
	}
	if at := slices.IndexFunc(f.scope.parameters, fits); at >= 0 {
		return f.scope.parameters[at]
	}
	return ""
}

var wrongArithmetic = map[string]string{"+": "-", "-": "+", "*": "//", "/": "*", "//": "*", "%": "//"}

func wrongArithmeticArgument(f *File, call *python.Node) {
	for _, argument := range arguments(call) {
		if value := valueOf(argument); value.End-value.Start <= MaxOriginal && !f.isSequence(value) {
			f.swapArithmetic(value)
		}
	}
}

func (f *File) swapArithmetic(n *python.Node) {
	if n = unwrap(n); !n.Is("binary_operator") {
		return
	}
	left, operator, right := n.Children[0], n.Children[1].Kind, last(n.Children)
	neutral := "1"
	if operator == "+" || operator == "-" {
		neutral = "0"
	}
	isNeutral := f.text(right) == neutral || f.text(left) == neutral && (operator == "+" || operator == "*")
	mayFormat := operator == "%" && !right.Is("integer")
	if wrong := wrongArithmetic[operator]; wrong != "" && !isNeutral && !mayFormat {
		f.swapOperator(n, wrong)
	}
	f.swapArithmetic(left)
	f.swapArithmetic(right)
}

var sequenceMakers = set("str repr list tuple bytes join format encode decode")

// isSequence reports whether an expression visibly works on text or lists, not on numbers.
func (f *File) isSequence(n *python.Node) bool {
	switch n = unwrap(n); n.Kind {
	case "binary_operator":
		return f.isSequence(n.Children[0]) || f.isSequence(last(n.Children))
	case "call":
		_, name := f.callee(n)
		return sequenceMakers[name] || translators[name]
	}
	return n.Is("string", "concatenated_string", "list", "tuple", "list_comprehension")
}

func missingArgument(f *File, call *python.Node) {
	for _, argument := range arguments(call) {
		if !argument.Is("keyword_argument") || f.holdsPinned(argument.Start, argument.End) || f.isMessage(valueOf(argument)) || !f.isOptional(call, argument) {
			continue
		}
		at, siblings := position(argument), argument.Parent.Children
		start, end := argument.Start, argument.End
		if before := siblings[at-1]; before.Is(",") && Padding(f.source[before.Start:start], "") == "" {
			start = before.Start
		} else if after := siblings[at+1]; after.Is(",") {
			end = after.End
		}
		f.emit(start, end, Padding(f.source[start:end], ""))
	}
}

// isOptional goes by the callee's definition where the file has it. Otherwise a keyword argument is taken as optional.
func (f *File) isOptional(call, argument *python.Node) bool {
	receiver, name := f.callee(call)
	definition := f.definitions[name]
	if definition == nil || receiver != "" && !isSelf(receiver) {
		return true
	}
	for _, parameter := range definition.Child("parameters").Children {
		if name := parameterName(parameter); name != nil && f.same(name, argument.Children[0]) {
			preset := parameter.Child("value")
			return preset != nil && !f.same(preset, valueOf(argument))
		}
	}
	return true
}
