package instrument

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cimut/pkg/fault"
	"cimut/pkg/plan"
	"cimut/pkg/probe"
)

func replace(source, old, new string) []fault.Splice {
	start := strings.Index(source, old)
	if start < 0 {
		panic(old)
	}
	return []fault.Splice{{Start: start, End: start + len(old), Text: []byte(new)}}
}

func claims(f plan.Fault) string {
	if f.Probe == nil {
		return "no probe"
	}
	var words []string
	for i, holds := range []bool{f.DoesNotCompile, f.Probe.AtImport, f.Probe.Local, f.Probe.Switchable, f.Probe.Changes != nil} {
		if holds {
			words = append(words, []string{"broken", "import", "local", "switch", "probed"}[i])
		}
	}
	return strings.Join(words, " ")
}

func TestHandWrittenFaults(t *testing.T) {
	const source = `import os
SIZE = 1

class Store:
    @cached(ttl=5)
    def get(self, key, retries=3):
        """Gets."""
        global SIZE
        if key:
            found = look(key)
        else:
            log(key)
        check(key)
        SIZE = 2
        row = fetch(key,
                    fresh=True)
        def inner(n):
            pass
        return found, row, os

    def each(self):
        yield 1
`
	cases := []struct{ old, new, want, function string }{
		{"import os", "import sys", "import local probed", ""},
		{"SIZE = 1", "SIZE = 0", "import local probed", ""},
		{"ttl=5", "ttl=0", "import local probed", "Store.get"},
		{"retries=3", "retries=0", "import local probed", "Store.get"},
		{"    def each(self):", "", "import local probed", "Store.each"},
		{"Gets.", "Puts.", "import local probed", "Store.get"},
		{"class Store:", "let Store:", "broken import local", "Store"},
		{"        check(key)", "\t        check(key)", "broken import local", "Store.get"},
		{"check(key)", "break", "broken import local", "Store.get"},
		{"        check(key)", "", "local switch probed", "Store.get"},
		{"        check(key)\n", "", "local switch probed", "Store.get"},
		{"        check(key)", "        wait()\n        check(key)", "local switch probed", "Store.get"},
		{"        check(key)", "            check(key)", "local probed", "Store.get"},
		{"check(key)", "return None", "local probed", "Store.get"},
		{"check(key)", "os = None", "probed", "Store.get"},
		{"check(key)", "yield key", "probed", "Store.get"},
		{"yield 1", "pass", "probed", "Store.each"},
		{"global SIZE", "pass", "probed", "Store.get"},
		{"SIZE = 2", "pass", "local switch probed", "Store.get"},
		{"found = look(key)", "pass", "probed", "Store.get"},
		{"row = fetch(key,\n                    fresh=True)", "raise OSError", "local switch probed", "Store.get"},
		{"row = fetch(key,\n                    fresh=True)", "pass", "local probed", "Store.get"},
		{"    fresh=True", "\t    fresh=True", "local probed", "Store.get"},
		{"inner(n)", "inner()", "no probe", "Store.get.inner"},
	}
	var edits [][]fault.Splice
	for _, c := range cases {
		edits = append(edits, replace(source, c.old, c.new))
	}
	p := prepare(t, planOf("", edits...), []byte(source), localHost(t))
	for i, c := range cases {
		if got := claims(p.Faults[i]); got != c.want || p.Faults[i].Function != c.function {
			t.Errorf("%q -> %q: %q in %q, want %q in %q", c.old, c.new, got, p.Faults[i].Function, c.want, c.function)
		}
	}
}

func TestEveryOpeningLoadsWithoutABoard(t *testing.T) {
	const function = "def f():\n    return 'old'\n"
	missing := filepath.Join(t.TempDir(), `no "such" böard\`)
	for _, source := range []string{
		function,
		strings.TrimSpace(function),
		"\xef\xbb\xbf" + function,
		"#!/usr/bin/python3\n# coding: latin-1\n" + function + "f.note = '\xe9'\n",
		"# A comment\n" + function,
		"'doc'  # comment\n" + function + "assert __doc__ == 'doc'\n",
		"'doc'\nfrom __future__ import (\n    annotations)\n" + function,
		"try:\n    import os\nexcept ImportError:\n    pass\n\n" + function + "f()\n",
	} {
		p := prepare(t, planOf("", replace(source, "old", "new")), []byte(source), nil)
		if got := claims(p.Faults[0]); got != "local switch probed" {
			t.Errorf("%q: %s", source, got)
			continue
		}
		for want, splices := range map[string][]fault.Splice{"old": p.Sources[subjectPath].Guards, "new": p.Faults[0].Probe.Changes[subjectPath]} {
			python := exec.Command("python3", "-c", "import sys; exec(sys.stdin.buffer.read()); print(f(), f.__code__.co_firstlineno)")
			python.Stdin = strings.NewReader(string(must(fault.Apply([]byte(source), probe.BindTo(missing, p.Slots, splices)))))
			line := 1 + strings.Count(source[:strings.Index(source, "def f")], "\n")
			if output, _ := python.CombinedOutput(); string(output) != fmt.Sprintln(want, line) {
				t.Errorf("%q printed %s, want %s %d", source, output, want, line)
			}
		}
	}
}

func TestWhatGetsNoProbes(t *testing.T) {
	const source = "import os\ndef f():\n    g(1)\n"
	host := localHost(t)
	t.Run("survey skipped", func(t *testing.T) {
		p := planOf("", replace(source, "g(1)", "g(1"))
		p.Campaign.Survey.Skip = true
		if prepare(t, p, []byte(source), host); !p.Faults[0].DoesNotCompile || p.Faults[0].Probe != nil || p.Slots != 0 {
			t.Errorf("%+v", p)
		}
	})
	t.Run("not Python", func(t *testing.T) {
		p := planOf("", replace(source, "1", "2"))
		p.Faults[0].Changes["/etc/a.conf"] = replace("[a]", "]", "")
		err := Prepare(t.Context(), p, map[string][]byte{subjectPath: []byte(source), "/etc/a.conf": []byte("[a]")}, host)
		if err != nil || p.Faults[0].DoesNotCompile || p.Faults[0].Probe != nil {
			t.Errorf("%v, %+v", err, p.Faults[0])
		}
	})
	t.Run("guards that do not compile", func(t *testing.T) {
		p := prepare(t, planOf("generated", replace(source, "1", "await x")), []byte(source), host)
		if p.Faults[0].Probe != nil || p.Sources[subjectPath].Guards != nil || p.Slots != 0 {
			t.Errorf("%+v", p)
		}
	})
	t.Run("code that runs before the loader has room", func(t *testing.T) {
		const crowded = "def f():\n    g(1)\nif f():\n    pass\n"
		if p := prepare(t, planOf("", replace(crowded, "1", "2")), []byte(crowded), host); p.Faults[0].Probe != nil {
			t.Errorf("%+v", p.Faults[0].Probe)
		}
	})
}

func TestWithoutPythonTreeSitterSaysWhatCompiles(t *testing.T) {
	const source = "def f():\n    a()\n    b()\n"
	p := prepare(t, planOf("", replace(source, "f()", "f"), replace(source, "    b", "\t    b"), replace(source, "b()", "c()")), []byte(source), nil)
	if !p.Faults[0].DoesNotCompile || !p.Faults[1].DoesNotCompile || p.Faults[2].DoesNotCompile {
		t.Errorf("%+v", p.Faults)
	}
}

func TestManyFaultsInOneLargeFile(t *testing.T) {
	source := []byte("import os\nclass A:\n" + strings.Repeat("    def f(self, a):\n        if a:\n            g(a, 1)\n        return a\n", 2000))
	var edits [][]fault.Splice
	for _, m := range mutants(source) {
		edits = append(edits, m.edit)
	}
	began := time.Now()
	p := prepare(t, planOf("generated", edits...), source, nil)
	t.Logf("%d faults in %v", len(edits), time.Since(began))
	for _, f := range p.Faults {
		if f.Probe == nil || !f.Probe.Switchable {
			t.Fatalf("%s is not switched", describe(source, f.Changes[subjectPath]))
		}
	}
}
