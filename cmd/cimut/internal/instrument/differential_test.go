package instrument

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cimut/pkg/fault"
	"cimut/pkg/plan"
	"cimut/pkg/probe"
)

type run struct {
	Source []byte
	Slot   int
}

type outcome struct {
	Behaviour string
	Tripped   bool
	Hits      []int
}

func drive(t fataler, board string, slots int, runs []run) (outcomes []outcome) {
	t.Helper()
	driver := exec.Command("python3", "testdata/driver.py")
	driver.Stdin = bytes.NewReader(must(json.Marshal(map[string]any{"Board": board, "Slots": slots, "Runs": runs})))
	var stderr bytes.Buffer
	driver.Stderr = &stderr
	output, err := driver.Output()
	if err != nil || json.Unmarshal(output, &outcomes) != nil {
		t.Fatalf("the driver failed: %v\n%s", err, &stderr)
	}
	return outcomes
}

// compare runs the original, the guarded form and every real edit under CPython, and checks each claim of each probe.
func compare(t fataler, board string, source []byte, all []mutant) *plan.Plan {
	t.Helper()
	var edits [][]fault.Splice
	for _, m := range all {
		edits = append(edits, m.edit)
	}
	p := prepare(t, planOf("generated", edits...), source, nil)
	bound := func(splices []fault.Splice) []byte {
		return must(fault.Apply(source, probe.BindTo(board, p.Slots, splices)))
	}
	guarded := bound(p.Sources[subjectPath].Guards)
	if p.Slots == 0 || bytes.Count(guarded, []byte("\n")) != bytes.Count(source, []byte("\n")) {
		t.Fatalf("the guards are missing or move lines:\n%s", guarded)
	}
	runs := []run{{Source: source}, {Source: guarded}}
	for slot := range all {
		runs = append(runs, run{Slot: slot})
	}
	for i, m := range all {
		if p.Faults[i].Probe == nil || p.Faults[i].Probe.Changes == nil && len(m.edit) == 1 {
			t.Fatalf("no probe for %s", describe(source, m.edit))
		}
		probed := p.Faults[i].Probe.Changes[subjectPath]
		runs = append(runs, run{Source: bound(m.edit)}, run{Source: bound(probed)}, run{Source: bound(m.tripwire)})
	}
	outcomes := drive(t, board, p.Slots, runs)
	original, off := outcomes[0], outcomes[1]
	if off.Behaviour != original.Behaviour || !strings.Contains(original.Behaviour, "Kept too") {
		t.Fatalf("with every switch off:\n%s\nwant:\n%s\nfrom:\n%s", off.Behaviour, original.Behaviour, guarded)
	}
	for slot, m := range all {
		on, rest := outcomes[2+slot], outcomes[2+len(all)+3*slot:]
		edited, probed, wired := rest[0], rest[1], rest[2]
		claims, hit := p.Faults[slot].Probe, slices.Contains(off.Hits, slot)
		for problem, found := range map[string]bool{
			"the edit does not compile":       edited.Behaviour == "syntax",
			"the switch is not the edit":      claims.Switchable && (on.Behaviour != edited.Behaviour || slices.Contains(on.Hits, slot) != hit),
			"an unswitchable fault switched":  !claims.Switchable && on.Behaviour != original.Behaviour,
			"the probe changes the edit":      claims.Changes != nil && probed.Behaviour != edited.Behaviour,
			"the probed edit's hit is wrong":  claims.Changes != nil && claims.Local && !claims.AtImport && slices.Contains(probed.Hits, slot) != hit,
			"hit and reached differ":          m.tripwire != nil && hit != wired.Tripped,
			"a local edit mattered unreached": claims.Local && !hit && edited.Behaviour != original.Behaviour,
		} {
			if found {
				t.Fatalf("%s: %s", problem, describe(source, m.edit))
			}
		}
	}
	return p
}

func describe(source []byte, edits []fault.Splice) (text string) {
	for _, edit := range edits {
		text += fmt.Sprintf("line %d: %q -> %q; ", 1+bytes.Count(source[:edit.Start], []byte("\n")), source[edit.Start:edit.End], edit.Text)
	}
	return text
}

func TestEveryShapeOfEditAtOnce(t *testing.T) {
	source := must(os.ReadFile("testdata/subject.txt"))
	all := mutants(source)
	p := compare(t, t.TempDir(), source, all)
	inFunctions, switched := 0, 0
	for _, f := range p.Faults {
		if f.Probe.Switchable {
			switched++
		} else if !f.Probe.AtImport {
			t.Logf("not switched (local: %v): %s", f.Probe.Local, describe(source, f.Changes[subjectPath]))
		}
		if !f.Probe.AtImport {
			inFunctions++
		}
	}
	if switched < 300 || switched*100 < inFunctions*90 {
		t.Errorf("%d of %d faults in functions are switched", switched, inFunctions)
	}
}

func TestAnyMixOfEditsInAnyEncoding(t *testing.T) {
	for name, value := range map[string]string{"rapid.checks": "15", "rapid.seed": "1"} {
		if setting := flag.Lookup(name); setting.Value.String() == setting.DefValue {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	subject := string(must(os.ReadFile("testdata/subject.txt")))
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.SampledFrom([]string{
			subject,
			"\xef\xbb\xbf" + subject,
			"# coding: latin-1\n" + strings.NewReplacer("é", "\xe9", "note", "n\xf6te").Replace(subject),
			strings.ReplaceAll(subject, "note", "nöte"),
		}).Draw(r, "encoding")
		text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(r, "newline"))
		text = strings.ReplaceAll(text, "    ", rapid.SampledFrom([]string{"    ", "\t"}).Draw(r, "indent"))
		source := []byte(text)
		all := mutants(source)
		var chosen []mutant
		for range 25 {
			first := rapid.IntRange(0, len(all)-1).Draw(r, "edit")
			m, other := all[first], all[(first+rapid.IntRange(0, 30).Draw(r, "second edit"))%len(all)]
			if m.edit[0].End < other.edit[0].Start {
				m = mutant{edit: slices.Concat(m.edit, other.edit)}
			}
			chosen = append(chosen, m)
		}
		compare(r, t.TempDir(), source, chosen)
	})
}
