package operator

import (
	"slices"
	"strings"

	"cimut/cmd/cimut/internal/python"
)

var (
	translators = set("_ _LC _LE _LI _LW N_ gettext ngettext ugettext pgettext gettext_lazy")
	loggers     = set("log logger logging warnings syslog")
	logMethods  = set("debug info warn warning error exception critical fatal log trace audit")
	logHelpers  = set("warn getLogger isEnabledFor report_deprecated_feature print_exc")
	metadata    = set("__all__ __version__")
)

// offLimits reports whether nothing in a node may be mutated. Parameters and base classes are never visited.
func (f *File) offLimits(n *python.Node) bool {
	switch n.Kind {
	case "string", "type", "decorator", "import_statement", "import_from_statement", "type_alias_statement", "case_pattern":
		return true
	case "call":
		return f.isLogging(n) || f.isMessage(n)
	case "expression_statement":
		return f.logs(n) || f.setsMetadata(n)
	case "function_definition":
		return f.text(n.Child("name")) == "__repr__" || f.isAbstract(n)
	case "if_statement":
		test := f.text(n.Child("condition"))
		return strings.Contains(test, "__name__") && strings.Contains(test, "__main__") || f.onlyLogs(n)
	case "block":
		return n.Field == "consequence" && n.Parent.Is("if_statement") && f.isTypeChecking(n.Parent.Child("condition"))
	}
	return false
}

func (f *File) isTypeChecking(test *python.Node) bool {
	return test.Is("identifier", "attribute") && strings.HasSuffix(f.text(test), "TYPE_CHECKING")
}

func (f *File) isLogging(call *python.Node) bool {
	receiver, name := f.callee(call)
	if logHelpers[name] {
		return true
	}
	owner := receiver[strings.LastIndexByte(receiver, '.')+1:]
	if logMethods[name] {
		return strings.HasPrefix(owner, "getLogger(") || loggers[strings.ToLower(owner[strings.LastIndexByte(owner, '_')+1:])]
	}
	return owner == "LOG" || owner == "logging" || owner == "warnings"
}

// isMessage spots translated text, filled in or not.
func (f *File) isMessage(n *python.Node) bool {
	if n = unwrap(n); n.Is("binary_operator") {
		n = n.Children[0]
	}
	if !n.Is("call") {
		return false
	}
	_, name := f.callee(n)
	return translators[name] || name == "format" && n.Children[0].Is("attribute") && f.isMessage(n.Children[0].Children[0])
}

func (f *File) logs(statement *python.Node) bool {
	call := WholeCall(statement)
	return call != nil && (f.isLogging(call) || f.isMessage(call))
}

// isIdle reports whether a statement does nothing but log, if that.
func (f *File) isIdle(statement *python.Node) bool {
	return statement.Is("pass_statement", ";") || f.logs(statement) || statement.Is("if_statement") && f.onlyLogs(statement) ||
		statement.Is("expression_statement") && statement.Children[0].Is("string", "concatenated_string", "ellipsis")
}

// onlyLogs reports whether every branch of an if is idle.
func (f *File) onlyLogs(n *python.Node) bool {
	for _, child := range n.Children {
		switch {
		case child.Is("block") && slices.ContainsFunc(child.Children, func(s *python.Node) bool { return !f.isIdle(s) }),
			child.Is("elif_clause", "else_clause") && !f.onlyLogs(child):
			return false
		}
	}
	return true
}

func (f *File) setsMetadata(statement *python.Node) bool {
	n := statement
	for len(n.Children) > 0 {
		n = n.Children[0]
	}
	return f.source[n.Start] == '_' && metadata[f.text(n)]
}

func (f *File) isAbstract(function *python.Node) bool {
	if function.Parent.Is("decorated_definition") {
		decorators := f.source[function.Parent.Start:function.Start]
		if strings.Contains(decorators, "abstract") || strings.Contains(decorators, "overload") {
			return true
		}
	}
	return !slices.ContainsFunc(function.Child("body").Children, func(s *python.Node) bool {
		return !f.isIdle(s) && !strings.HasPrefix(f.text(s), "raise NotImplemented")
	})
}
