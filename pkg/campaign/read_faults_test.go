package campaign

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"cimut/pkg/fault"
)

func TestFaultFilesAsPeopleSaveThem(t *testing.T) {
	want := []fault.Fault{{
		ID: "01", Labels: map[string]string{"bug_class": "café"},
		File: "a/b.py", Line: 12, Original: "  f(a, \"b\");\n  g()",
	}}
	const cell = "\"  f(a, \"\"b\"\");\n  g()\""
	plain := "id,file,line,original,mutated,bug_class\n01,a/b.py,12," + cell + ",,café\n"
	tabs, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		"id\tfile\tline\toriginal\tmutated\tbug_class\n01\ta/b.py\t12\t" + cell + "\t\tcafé\n")
	for name, text := range map[string]string{
		"plain.csv":   plain,
		"windows.csv": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"spaced.csv":  "id, file, line, original, mutated, bug_class\n01, a/b.py, 12, " + cell + ", , café\n",
		"science.csv": strings.Replace(plain, ",12,", ",1.2E+01,", 1),
		"mac.csv":     strings.ReplaceAll(plain, "\n", "\r"),
		"excel.csv":   strings.ReplaceAll(plain, "é", "\xe9"),
		"utf16.txt":   tabs,
		"titled.CSV":  "Our faults, 2026;;\n;;\n ID ;File;Line;Original;Mutated;Bug Class;\n\n;;;\n01; a/b.py ;12.0;" + cell + ";;café;\n",
		"a.json":      "\ufeff[{\n\t\"id\": \"01\", \"file\": \"a\\/b.py\", \"line\": 12, \"hosts\": null,\n" + `"original": "  f(a, \"b\");\n  g()", "mutated": "", "labels": {"bug_class": "caf\u00e9"}}]`,
		"a.yaml":      "\ufeff---\r\nfaults:\r\n- id: 01\r\n  file: a/b.py\r\n  line: 12\r\n  original: |2-\r\n      f(a, \"b\");\r\n      g()\r\n  mutated: ''\r\n  labels: {bug_class: café}\r\n---\r\n",
	} {
		got, err := ReadFaults(saveFile(t, t.TempDir(), name, text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestCellsKeepTheSourceTextThatWasMeant(t *testing.T) {
	for text, want := range map[string][2]string{
		"id, file, original, mutated\na, x.py,  + 1,   \"- 1\"\n":  {" + 1", "- 1"},
		"id, file, original, mutated\r\na, x.py,     f(),  \r\n":   {"    f()", ""},
		"id,  file,  original, mutated\na,   x.py,  f(),      g()": {"f()", "g()"},
		"id,file,original,mutated\na,x.py,TRUE,FALSE\n":            {"True", "False"},
		"id,file,original,mutated\na,x.c,TRUE,FALSE\n":             {"TRUE", "FALSE"},
	} {
		got, err := ReadFaults(saveFile(t, t.TempDir(), "f.csv", text))
		if err != nil || [2]string{got[0].Original, got[0].Mutated} != want {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestBadTablesNameTheRow(t *testing.T) {
	const header = "id,file,line,original,mutated\n"
	var tooMany strings.Builder
	for i := range MaxFaults + 1 {
		fmt.Fprintf(&tooMany, "%d,a,1,a,b\n", i)
	}
	for want, text := range map[string]string{
		":2: the table needs a header row": "title\nid,file,original\n",
		`:1: two columns are named "file"`: "id,file,path,original,mutated\n",
		"separator needs quotes":           header + "a,x,1,f(a, b),f(a)\n",
		"none for mutated":                 header + "a,x,1,f()\n",
		`"1.200" is not a whole number`:    header + "a,x,1.200,a,b\n",
		":3: bare \"":                      header + "\na,x,1,f(\"a\"),b\n",
		"source text into #NAME?":          header + "a,x.c,1,count,#NAME?\n",
		"beyond its first 1000 problems":   header + strings.Repeat("a,x,y,a,b\n", 2000),
		"more faults than the limit":       header + tooMany.String(),
	} {
		if _, err := ReadFaults(saveFile(t, t.TempDir(), "f.csv", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestALongListIsRefusedBeforeItsFaultsAreRead(t *testing.T) {
	_, err := ReadFaults(saveFile(t, t.TempDir(), "f.yaml", strings.Repeat("- x\n", MaxFaults+1)))
	if want := "f.yaml:100001: faults: more entries than the limit of 100000"; err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %.300v, want %q", err, want)
	}
}

func TestANoBreakSpaceInMutatedIsNoted(t *testing.T) {
	file, err := Load(saveFile(t, t.TempDir(), "c.yaml", `targets: [{hosts: [{ssh: node}]}]
services: {manager: systemd, modules: {shop: api}}
workload: {command: {name: smoke, run: "true"}}
faults:
  - {id: pasted, file: /a.py, original: x, mutated: "not\u00a0x"}
  - {id: meant, file: /a.py, original: "'1\u00a0m'", mutated: "'2\u00a0m'"}
`))
	if err != nil {
		t.Fatal(err)
	}
	if len(file.Notes) != 1 || !strings.Contains(file.Notes[0], `c.yaml:5: fault "pasted": mutated has a no-break space`) {
		t.Errorf("the notes are %q", file.Notes)
	}
}
