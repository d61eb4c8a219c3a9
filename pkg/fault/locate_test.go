package fault

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

func TestLocateChangesOnlyTheEditedBytes(t *testing.T) {
	for name, c := range map[string]struct {
		source      string
		edit        Edit
		want, drift string
	}{
		"line picks among copies": {"a\na\n", Edit{Line: 2, Original: "a", Mutated: "b"}, "a\nb\n", ""},
		"drift":                   {"x\na\n", Edit{Line: 9, Original: "a", Mutated: "b"}, "x\nb\n", "found on line 2, not on line 9"},
		"no line":                 {"x\na", Edit{Original: "a"}, "x\n", ""},
		"column":                  {"a+a\n", Edit{Line: 1, Column: 3, Original: "a", Mutated: "b"}, "a+b\n", ""},
		"CRLF file":               {"a\r\nb\r\n", Edit{Line: 1, Original: "a\nb", Mutated: "c\nd"}, "c\r\nd\r\n", ""},
		"CRLF fault":              {"a\nb\n", Edit{Line: 1, Original: "a\r\nb", Mutated: "c\r\nd"}, "c\nd\n", ""},
		"leading newline":         {"a\r\nb", Edit{Line: 1, Original: "\nb", Mutated: "\nc"}, "a\r\nc", ""},
		"last line of CRLF":       {"a\r\nb", Edit{Line: 2, Original: "b", Mutated: "c\nd"}, "a\r\nc\r\nd", ""},
		"BOM":                     {"\ufeffé=é\n", Edit{Line: 1, Column: 1, Original: "é", Mutated: "ü"}, "\ufeffü=é\n", ""},
		"coding line":             {"#!x\n# coding: latin-1\ne\n", Edit{Line: 3, Original: "e", Mutated: "é"}, "#!x\n# coding: latin-1\n\xe9\n", ""},
		"cp1252":                  {"# coding=cp1252\n\x80\n", Edit{Line: 2, Original: "€", Mutated: "é"}, "# coding=cp1252\n\xe9\n", ""},
		"undeclared Latin-1":      {"caf\xe9\n", Edit{Line: 1, Original: "café", Mutated: "thé"}, "th\xe9\n", ""},
	} {
		match, err := Locate([]byte(c.source), c.edit)
		got, _ := Apply([]byte(c.source), []Splice{match.Splice})
		if err != nil || string(got) != c.want || match.Drift != c.drift {
			t.Errorf("%s: got %q, drift %q, error %v; want %q", name, got, match.Drift, err, c.want)
		}
	}
}

func TestLocateRefusesWithTheCandidates(t *testing.T) {
	const source = "# coding: latin-1\nx = f(a, a)\ny = 1\n\ty = 1\nif  b:\n"
	for want, edit := range map[string]Edit{
		"set column to one of 7, 10":       {Line: 2, Original: "a"},
		"set line to one of 3, 4":          {Line: 2, Original: "y = 1"},
		"is at column 2 of line 4":         {Line: 4, Column: 1, Original: "y = 1"},
		`line 3 reads "y = 1"`:             {Line: 3, Original: "z"},
		"has only 5 lines":                 {Line: 30, Original: "z"},
		"line 5 differs from it only in w": {Line: 1, Original: "if b:"},
		"only in white space; line 3":      {Line: 3, Original: "y\u00a0=\u00a01"},
		"encoding":                         {Line: 2, Original: "x", Mutated: "日"},
		"original is empty":                {Line: 2},
	} {
		if _, err := Locate([]byte(source), edit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", edit, err, want)
		}
	}
}

func TestAnyTextIsFoundByItsLineAndColumn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, original := rapid.StringMatching(`[ab\n]{0,30}`).Draw(t, "before"), rapid.StringMatching(`[ab\n]{1,6}`).Draw(t, "original")
		after, mutated := rapid.StringMatching(`[ab\n]{0,30}\n`).Draw(t, "after"), rapid.StringMatching(`[c\n]{0,4}`).Draw(t, "mutated")
		endings := strings.NewReplacer("\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending"))
		source := []byte(endings.Replace(before + original + after))
		match, err := Locate(source, Edit{
			Line: 1 + strings.Count(before, "\n"), Column: len(before) - strings.LastIndex(before, "\n"), Original: original, Mutated: mutated,
		})
		got, _ := Apply(source, []Splice{match.Splice})
		if want := endings.Replace(before + mutated + after); err != nil || string(got) != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func numberedLines(count int) string {
	var text strings.Builder
	for line := 1; line <= count; line++ {
		fmt.Fprintf(&text, "        value = compute(context, instance, %d)\n", line)
	}
	return text.String()
}

func TestDiffOfAWindowEqualsThatOfTheWholeFile(t *testing.T) {
	source := numberedLines(40)
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.IntRange(0, len(source)-1).Draw(t, "start")
		splices := []Splice{{Start: start, End: min(len(source), start+rapid.IntRange(0, 90).Draw(t, "length")), Text: []byte("X")}}
		mutated, _ := Apply([]byte(source), splices)
		got, err := Diff("/f.py", []byte(source), splices)
		if want := udiff.Unified("a/f.py", "b/f.py", source, string(mutated)); err != nil || got != want {
			t.Fatalf("got %v\n%s\nwant\n%s", err, got, want)
		}
	})
}

func BenchmarkTenThousandFaultsInOneFile(b *testing.B) {
	content := []byte(numberedLines(10_000))
	for b.Loop() {
		source := Index(content)
		for line := 1; line <= source.Lines(); line++ {
			match, err := source.Locate(Edit{Line: line, Original: "instance", Mutated: "None"})
			if err == nil {
				_, err = source.Diff("f.py", []Splice{match.Splice})
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	}
}
