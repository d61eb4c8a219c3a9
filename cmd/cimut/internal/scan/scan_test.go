package scan

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"cimut/pkg/campaign"
	"cimut/pkg/fault"
)

func distinct(faults []fault.Fault, field func(fault.Fault) string) (values []string) {
	for _, f := range faults {
		values = append(values, field(f))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func id(f fault.Fault) string { return f.ID }

func TestIDsSurviveMovesAndTellIdenticalLinesApart(t *testing.T) {
	const body = "    ping(a)\n    ping(a)\n"
	before := faultsOf(t, campaign.Scan{}, "m.py", "def f(a):\n"+body)
	after := faultsOf(t, campaign.Scan{}, "m.py", "def g(a):\n"+body+"\ndef f(a):\n    other(a)\n"+body)
	if len(before) != 4 || len(distinct(after, id)) != len(after) {
		t.Fatalf("got %v and %v", before, after)
	}
	for _, f := range before {
		if f.Line += 5; !slices.ContainsFunc(after, func(moved fault.Fault) bool { return cmp.Equal(moved, f) }) {
			t.Errorf("%+v is gone", f)
		}
	}
}

func TestSelection(t *testing.T) {
	const code = "class A:\n  def f(self): go()\n  def g(self): go()\n"
	root := saveTree(t, map[string]string{
		"app/a.py": code, "app/tests/b.py": code, "app/test_c.py": code, "app/db/migrations/d.py": code, "app/.venv/e.py": code,
		"app/notes.txt": code, "app/broken.py": "x = 1\ndef (:\n", "app/empty.py": "", "app/nul.py": "\x00",
	})
	result := scanDir(t, campaign.Scan{}, root, "app", filepath.Join(root, "app/a.py"), "app/test_c.py")
	if files := distinct(result.Faults, func(f fault.Fault) string { return f.File }); fmt.Sprint(files) != "[app/a.py app/test_c.py]" || result.Population != 4 {
		t.Errorf("%d faults in %v", result.Population, files)
	}
	if len(result.Notes) != 2 || !strings.Contains(result.Notes[0], "app/broken.py: it cannot be parsed as Python (near line 2)") {
		t.Errorf("skipped %q", result.Notes)
	}
	for glob, want := range map[string]int{"A": 2, "f": 1, "A.g": 1, "A.*": 2, "B.*": 0} {
		if got := len(faultsOf(t, campaign.Scan{Functions: []string{glob}}, "m.py", code)); got != want {
			t.Errorf("%s selects %d", glob, got)
		}
	}
	_, err := New(campaign.Scan{Operators: []string{"missing-cal"}})
	wantError(t, err, `did you mean "missing-call"`)
	_, err = (&Scanner{}).Local(root, []string{"nowhere"})
	wantError(t, err, "no file or directory nowhere")
}

func TestSamples(t *testing.T) {
	root := saveTree(t, map[string]string{"m.py": "def big():\n" + strings.Repeat("  go(1)\n", 200) + "def small():\n  go(1)\n  return 1\n"})
	draw := func(seed uint64, spread bool) *Result {
		return scanDir(t, campaign.Scan{Sample: 7, Seed: seed, Spread: spread}, root, ".")
	}
	first := draw(1, false)
	if len(first.Faults) != 7 || first.Population != 602 || !cmp.Equal(first, draw(1, false)) || cmp.Equal(first.Faults, draw(2, false).Faults) {
		t.Errorf("got %+v", first)
	}
	if kinds := distinct(draw(1, true).Faults, func(f fault.Fault) string { return f.Operator + " " + f.Function }); len(kinds) != 6 {
		t.Errorf("a spread sample has only %v", kinds)
	}
}

func TestWhatIsWrittenIsReadBackExactly(t *testing.T) {
	awkward := rapid.SampledFrom([]string{"\n", "\n", " ", "a", "b(c)", ": ", " #", "- ", "\t", "\r", "null", "No", "1", "'", `"`, `\`, "é", "\u2028", "\ufeff", "${X}", "---"})
	text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(awkward), func(parts []string) string { return strings.Join(parts, "") }))
	rapid.Check(t, func(r *rapid.T) {
		edit := fault.Edit{File: "a b.py", Line: 1, Column: 2, Original: text.Draw(r, "original"), Mutated: text.Draw(r, "mutated")}
		if edit.Original == "" || edit.Original == edit.Mutated {
			return
		}
		result := Result{Faults: []fault.Fault{{ID: "1", Edits: []fault.Edit{edit, edit}}, {ID: "b", Operator: "o", Function: "null", Edit: edit}}}
		for _, format := range Formats {
			if read := readBack(t, &result, format); !cmp.Equal(read, result.Faults) {
				r.Fatalf("%s: %s", format, cmp.Diff(result.Faults, read))
			}
		}
	})
}

func readBack(t *testing.T, result *Result, format string) []fault.Fault {
	var written bytes.Buffer
	must(t, result.Write(&written, format))
	name := "faults." + format
	read, err := campaign.ReadFaults(filepath.Join(saveTree(t, map[string]string{name: written.String()}), name))
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, &written)
	}
	return read
}

func BenchmarkScan(b *testing.B) {
	root, paths := corpus(b, "asyncio", "email", "http", "logging", "multiprocessing", "xml")
	b.ReportAllocs()
	for b.Loop() {
		result := scanDir(b, campaign.Scan{}, root, paths...)
		must(b, result.Write(io.Discard, "yaml"))
		b.ReportMetric(float64(result.Population), "faults")
	}
}
