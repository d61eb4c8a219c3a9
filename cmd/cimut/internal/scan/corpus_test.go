package scan

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cimut/cmd/cimut/internal/instrument"
	"cimut/pkg/campaign"
	"cimut/pkg/fault"
	"cimut/pkg/plan"
)

// planOf locates every fault, which must be on its line and leave as many lines as it takes.
func planOf(t *testing.T, root string, faults []fault.Fault) (*plan.Plan, map[string][]byte) {
	p, contents, indexes := &plan.Plan{Sources: map[string]plan.Source{}}, map[string][]byte{}, map[string]*fault.Source{}
	for _, f := range faults {
		path := filepath.Join(root, f.File)
		if indexes[path] == nil {
			content, err := os.ReadFile(path)
			must(t, err)
			contents[path], indexes[path], p.Sources[path] = content, fault.Index(content), plan.Source{}
		}
		match, err := indexes[path].Locate(f.Edit)
		if err != nil || match.Drift != "" {
			t.Fatalf("%+v: %v %s", f, err, match.Drift)
		}
		old := contents[path][match.Splice.Start:match.Splice.End]
		for _, ending := range []string{"\n", "\r\n"} {
			if bytes.Count(old, []byte(ending)) != bytes.Count(match.Splice.Text, []byte(ending)) {
				t.Errorf("%+v changes the lines", f)
			}
		}
		p.Faults = append(p.Faults, plan.Fault{Fault: f, Changes: plan.Changes{path: {match.Splice}}})
	}
	return p, contents
}

func checkWithCPython(t *testing.T, root string, result *Result) {
	if len(result.Faults) == 0 || len(distinct(result.Faults, id)) != len(result.Faults) {
		t.Fatalf("%d faults have %d ids", len(result.Faults), len(distinct(result.Faults, id)))
	}
	if read := readBack(t, result, "yaml"); !cmp.Equal(read, result.Faults) {
		t.Error("the fault file reads back differently")
	}
	p, _ := planOf(t, root, result.Faults)
	var mutants []map[string]any
	for _, f := range p.Faults {
		for path, splices := range f.Changes {
			mutants = append(mutants, map[string]any{"path": path, "id": f.ID, "start": splices[0].Start, "end": splices[0].End, "text": splices[0].Text})
		}
	}
	input, err := json.Marshal(mutants)
	must(t, err)
	command := exec.Command("python3", "testdata/compiles.py")
	command.Stdin = bytes.NewReader(input)
	if output, err := command.CombinedOutput(); err != nil || len(output) > 0 {
		t.Errorf("%v\n%s", err, output)
	}
	t.Logf("checked %d of %d faults from %d files; skipped: %q", len(mutants), result.Population, result.Files, result.Notes)
}

func TestFaultsInRealCodeCompile(t *testing.T) {
	root, paths := corpus(t, "asyncio/tasks.py", "asyncio/streams.py", "json", "http")
	settings := campaign.Scan{Sample: 300, Spread: true, Seed: 1}
	if size, err := strconv.Atoi(os.Getenv("SCAN_SAMPLE")); err == nil {
		settings.Sample = size
	}
	checkWithCPython(t, root, scanDir(t, settings, root, paths...))
}

const awkwardSource = `café = 'é'
def größe(é, b):
	if é and \
	   b or(é):  # comment
		é.write('''à
	''',  # first
			mode=b +
			é, size=2,
		)
	elif(é)is not b: return(é,
		b)
	try: x = db.get(é); x.close(); x.ñ = 'ü'
	except OSError: undo(
		); raise
	def inner():
		nonlocal x
		x = yield
	while not \
	  x: x -= 1
	db.put(inner,
	  x)`

func TestEncodingsAndLayouts(t *testing.T) {
	latin1 := []byte("# coding: latin-1\n")
	for _, r := range awkwardSource {
		latin1 = append(latin1, byte(r))
	}
	files := map[string]string{
		"tabs.py": awkwardSource, "crlf.py": strings.ReplaceAll(awkwardSource, "\n", "\r\n"), "bom.py": "\ufeff" + awkwardSource, "latin-é.py": string(latin1),
	}
	root := saveTree(t, files)
	result := scanDir(t, campaign.Scan{}, root, ".")
	checkWithCPython(t, root, result)
	want := len(faultsOf(t, campaign.Scan{}, "m.py", awkwardSource))
	for name, source := range files {
		if got := len(faultsOf(t, campaign.Scan{Functions: []string{"größe"}}, name, source)); got != want-2 {
			t.Errorf("%s has %d faults in its function, not %d", name, got, want-2)
		}
	}
}

func TestFaultsInFunctionsCanBeSwitched(t *testing.T) {
	root, paths := corpus(t, "json", "queue.py", "socketserver.py")
	p, contents := planOf(t, root, scanDir(t, campaign.Scan{}, root, paths...).Faults)
	must(t, instrument.Prepare(t.Context(), p, contents, nil))
	inFunctions, others := 0, map[string]int{}
	for _, f := range p.Faults {
		if f.Probe == nil || !f.Probe.AtImport {
			if inFunctions++; f.Probe == nil || !f.Probe.Switchable || !f.Probe.Local {
				others[f.Operator]++
			}
		}
	}
	missed := 0
	for _, count := range others {
		missed += count
	}
	encoded, err := json.Marshal(p)
	must(t, err)
	if t.Logf("%d of %d cannot be switched: %v; the plan has %d bytes", missed, inFunctions, others, len(encoded)); inFunctions == 0 || missed*50 > inFunctions {
		t.Fail()
	}
}
