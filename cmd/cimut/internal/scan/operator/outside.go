package operator

import (
	"strings"

	"cimut/cmd/cimut/internal/python"
)

// Calls that leave the process are known only by their names: a word of the receiver, or the verb.
var (
	components = set(`api rpc rpcapi client cctxt db database driver conn connection session cursor sock socket requests http
		urllib subprocess processutils privsep shutil store backend broker proxy notifier objects reportclient guest`)
	ioVerbs = set(`open urlopen read readline readlines write flush send sendall recv connect execute commit query request fetch
		put post publish call save refresh destroy download upload unlink mkdir makedirs rmtree fsync`)
	inMemory  = set("append extend add items keys values pop setdefault format join split strip startswith endswith lower upper copy")
	lastRites = set("signal sigterm sigint sighup shutdown atexit exit stop del")
)

func hasWord(name string, words map[string]bool) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if words[word] {
			return true
		}
	}
	return false
}

// callsOutside reports whether a statement in a function is, assigns or returns a call to another component or to I/O.
func (f *File) callsOutside(statement *python.Node) bool {
	value := last(statement.Children)
	if value.Is("assignment", "augmented_assignment") {
		value = last(value.Children)
	}
	call := asCall(value)
	if call == nil || !f.scope.isFunction || f.isLogging(call) {
		return false
	}
	receiver, name := f.callee(call)
	if name == "" || inMemory[name] || 'A' <= name[0] && name[0] <= 'Z' {
		return false
	}
	verb, _, _ := strings.Cut(strings.TrimLeft(name, "_"), "_")
	return ioVerbs[verb] || hasWord(receiver, components)
}

// preempt runs text in place of a call. Where the result is used the call stays behind it, and so do the names it binds.
func (f *File) preempt(statement *python.Node, text string) {
	if WholeCall(statement) != nil {
		f.replaceRun(statement, statement, text)
	} else {
		f.precede(statement, text)
	}
}

func raiseException(f *File, statement *python.Node) {
	if !f.callsOutside(statement) || f.scope.shadows("OSError") {
		return
	}
	if next := neighbour(statement, 1); next == nil || !strings.HasPrefix(f.text(next), "raise OSError") {
		f.preempt(statement, "raise OSError()")
	}
}

// sleep assumes nothing about what the file has imported.
func (f *File) sleep(seconds string) string {
	if f.scope.node.Children[0].Is("async") {
		return "await __import__('asyncio').sleep(" + seconds + ")"
	}
	return "__import__('time').sleep(" + seconds + ")"
}

func delay(f *File, statement *python.Node) {
	if f.callsOutside(statement) {
		f.precede(statement, f.sleep("5"))
	}
}

func hang(f *File, statement *python.Node) {
	if name := f.scope.function(); f.callsOutside(statement) && (!hasWord(name, lastRites) || isRequestToStop(name)) {
		f.preempt(statement, f.sleep("1e6"))
	}
}

// isRequestToStop tells stop_instance, which serves a request, from stop, which ends the service.
func isRequestToStop(name string) bool {
	verb, object, _ := strings.Cut(strings.Trim(name, "_"), "_")
	return (verb == "stop" || verb == "shutdown" || verb == "del") && object != "" && object != "handler"
}
