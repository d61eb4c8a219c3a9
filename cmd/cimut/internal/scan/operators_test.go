package scan

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cimut/pkg/campaign"
)

// inMethod makes a method of a body in which " / " stands for a line break.
func inMethod(body string) string {
	return "class C:\n limit = 3\n def known(self, a, b=1): use(a, b)\n def run(self, src, dst):\n  " + strings.ReplaceAll(body, " / ", "\n  ") + "\n"
}

// mutatedBodies returns what an operator makes of a method's body.
func mutatedBodies(t *testing.T, operator, body string) (bodies []string) {
	t.Helper()
	head := strings.TrimSuffix(inMethod(""), "\n")
	for _, mutant := range mutantsOf(t, campaign.Scan{Operators: []string{operator}, Functions: []string{"run"}}, "m.py", inMethod(body)) {
		bodies = append(bodies, strings.ReplaceAll(strings.TrimSuffix(mutant[len(head):], "\n"), "\n  ", " / "))
	}
	return bodies
}

func TestEachOperatorDoesWhatTheManualShows(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/scan.md")
	must(t, err)
	var shown []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\| `(.+?)` \\| `(.+?)` \\|").FindAllStringSubmatch(string(page), -1) {
		if shown = append(shown, row[1]); !slices.Contains(mutatedBodies(t, row[1], row[2]), row[3]) {
			t.Errorf("%s makes %q of %q, not %q", row[1], mutatedBodies(t, row[1], row[2]), row[2], row[3])
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(shown)), slices.Sorted(slices.Values(OperatorNames()))) {
		t.Errorf("the manual shows %v", shown)
	}
}

func TestExclusions(t *testing.T) {
	for operator, bodies := range map[string][]string{
		"missing-call":                {"x = f()", "len(src)", "lock.release()", "f((yield))", "f(x := 1) / return x", "f( / ); return"},
		"missing-guard":               {"if 1: f()", "if (n := src): f() / return n", "if src: f() / else: g()"},
		"missing-if-block":            {"if src: pass / return", "if src: a(); b(); c(); d(); e(); f()", "if src: x = 1 / return x"},
		"missing-if-branch":           {"if src: a() / else: a( )", "for x in src: a() / else: b()"},
		"missing-and-clause":          {"if src and src: f()", "x = src and dst", "if (a := src) and True: f(a)"},
		"missing-or-clause":           {"if f(src or dst): g()", "return src or dst"},
		"missing-statements":          {"a(); b()", "a(); return; b()", "x = 1; b(); return x", "a(); LOG.info('x'); b()"},
		"missing-initialization":      {"x = 0 / return x", "self.limit = 3", "src.state = 1"},
		"missing-assignment":          {"x = 1 / f(x) / x = 2", "x = 1 / x = 1 / return x"},
		"missing-computed-assignment": {"x = f() / return x", "x = 0 / f(x) / x += 1"},
		"wrong-value":                 {"msg = 'oops' / return msg", "x = 'no such thing' / return x", "x = 1 / x = 2", "x = f'{src}' / return x"},
		"wrong-variable-argument":     {"f(self)", "f(CONSTANT)", "f(src) / del dst"},
		"wrong-arithmetic-argument":   {"f('%s' % src)", "f(src + 'x' + dst)", "f(src + 0, 1 * dst)", "x = src + dst", "f(src % dst)"},
		"wrong-condition":             {"while True: f()", "if sys.version_info < (3,): f()", "if src: a() / else: a()"},
		"raise-exception":             {"src.append(1)", "db.put(1) / raise OSError()", "OSError = 1 / db.put(1)"},
		"wrong-return":                {"return", "return None", "return (yield)"},
		"wrong-argument":              {"f(None, k=None)", "f(*src.a, **dst)", "f(_('x') % src)", "isinstance(src, int)"},
		"missing-argument":            {"self.known(a=1)", "self.known(1, b=1)", "f(src)"},
		"delay":                       {"compute(src)"},
		"hang":                        {"def handle_signal(): db.put(1) / return", "def stop(): db.put(1) / return"},
		"swallow-exception":           {"try: f() / except E: LOG.error('x')", "try: f() / except ImportError: g()", "try: f() / except E: yield g()"},
		"resource-leak":               {"with open(src) as f: f.close()", "src.close(); sys.exit(1)"},
	} {
		for _, body := range bodies {
			if made := mutatedBodies(t, operator, body); made != nil {
				t.Errorf("%s makes %q of %q", operator, made, body)
			}
		}
	}
}

func TestFinerCases(t *testing.T) {
	for _, c := range [][3]string{
		{"missing-guard", "if(src): f()", "if(True): f()"},
		{"missing-guard", "if'a'in src: f()", "if True: f()"},
		{"missing-guard", "if src: f() / elif dst: g()", "if src: f() / elif True: g()"},
		{"missing-and-clause", "if a and b and c: f()", "if a and c: f()"},
		{"missing-call", "async def g(): await f() / return g", "async def g(): pass / return g"},
		{"delay", "async def g(): await db.put() / return g", "async def g(): await __import__('asyncio').sleep(5); await db.put() / return g"},
		{"raise-exception", "x = db.get() / return x", "raise OSError(); x = db.get() / return x"},
		{"missing-argument", "f(a=1, b=2)", "f( b=2)"},
		{"missing-assignment", "x = 0 / while f(x): x = 1", "x = 0 / while f(x): pass"},
		{"wrong-value", "self.on = True", "self.on = False"},
		{"wrong-value", "self.n = 0x10", "self.n = 17"},
		{"wrong-value", "self.n = 0.25", "self.n = 1.25"},
		{"wrong-value", "self.n = b'x'", "self.n = b''"},
		{"wrong-condition", "if src not in dst: f()", "if src in dst: f()"},
		{"wrong-condition", "while a or b: f()", "while not (a or b): f()"},
	} {
		if made := mutatedBodies(t, c[0], c[1]); !slices.Contains(made, c[2]) {
			t.Errorf("%s makes %q of %q, not %q", c[0], made, c[1], c[2])
		}
	}
}

func TestWhatIsNeverMutated(t *testing.T) {
	const source = `"""Doc."""
import os
__all__ = ['a']
__all__.append('b')
__version__ = '1'
if TYPE_CHECKING:
    setup(1)
class A(Base(1)):
    size: Field(3)
    def __repr__(self): return name(self)
    @abc.abstractmethod
    def a(self): return 1
    def b(self): raise NotImplementedError('b')
    @route('/x')
    def c(self, x: T(1) = make(2)):
        LOG.debug('%s', size(x))
        if x: self._logger.info(x)
        warnings.warn(x)
        raise _('no %s')
if __name__ == '__main__':
    main(1)
`
	if faults := faultsOf(t, campaign.Scan{}, "m.py", source); len(faults) > 0 {
		t.Errorf("got %+v", faults)
	}
}

func TestAResultThatNobodyUsesIsNotMadeWrong(t *testing.T) {
	faults := faultsOf(t, campaign.Scan{Operators: []string{"wrong-return"}}, "m.py", "def _a(): return 1\ndef _b(): return 1\n_a()\nx = _b()\n")
	if len(faults) != 1 || faults[0].Function != "_b" {
		t.Errorf("got %+v", faults)
	}
}
