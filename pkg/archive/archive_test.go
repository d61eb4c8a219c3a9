package archive_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cimut/pkg/archive"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

var detail = evidence.Detail{Series: []evidence.Series{{
	Host: "h", Name: "api",
	Seconds: []float64{1}, Status: []evidence.Status{evidence.Active}, CPU: []*float64{nil}, Memory: []*int64{new(int64(5))},
}}}

func contents(run string) archive.Contents {
	record := &evidence.Record{
		Experiment:  evidence.Experiment{Key: evidence.Key{Run: run, Experiment: "e1", Attempt: 1}},
		Observation: &evidence.Observation{Logs: []evidence.LogGroup{{Example: strings.Repeat("long\n", 300_000)}}},
	}
	return archive.Contents{
		Plan: &plan.Plan{Run: run}, Records: []*evidence.Record{record},
		Detail: func(evidence.Key) (evidence.Detail, error) { return detail, nil },
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnExportReplacesOnlyItsOwnFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "export")
	notes := filepath.Join(dir, "notes.txt")
	must(t, archive.Write(dir, contents("r1")))
	must(t, os.WriteFile(notes, nil, 0o600))
	want := contents("r2")
	must(t, archive.Write(dir, want))
	failing := contents("r3")
	failing.Detail = func(evidence.Key) (evidence.Detail, error) { return detail, errors.New("lost") }
	if archive.Write(dir, failing) == nil {
		t.Error("a failure went unnoticed")
	}

	p, records, err := archive.Read(dir)
	must(t, err)
	details, err := archive.ReadDetails(dir)
	must(t, err)
	if diff := cmp.Diff([]any{want.Plan, want.Records, detail}, []any{p, records, details[records[0].Experiment.Key]}); diff != "" {
		t.Error(diff)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 5 {
		t.Errorf("want four files and the notes, got %v", entries)
	}
}

func TestUnrelatedFilesAreNotClobbered(t *testing.T) {
	for _, name := range []string{"plan.json", "manifest.json"} {
		file := filepath.Join(t.TempDir(), name)
		must(t, os.WriteFile(file, []byte("{}"), 0o600))
		for _, place := range []string{filepath.Dir(file), file} {
			if err := archive.Write(place, contents("r1")); !errors.Is(err, archive.ErrOccupied) {
				t.Errorf("%s: %v", place, err)
			}
		}
		if content, _ := os.ReadFile(file); string(content) != "{}" {
			t.Errorf("%s now holds %s", name, content)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"manifest.json", `{"format": "cimut-export", "version": 2}`, "version 2"},
		{"manifest.json", `[`, "not a cimut export"},
		{"plan.json", `{"run": "r0"}`, `plan.json: it is of run "r0"`},
		{"records.jsonl", "\n{\"experiment\":", "records.jsonl:2:"},
		{"records.jsonl", "null", "records.jsonl:1:"},
		{"records.jsonl", "", "holds 0 records"},
	} {
		dir := t.TempDir()
		must(t, archive.Write(dir, contents("r1")))
		must(t, os.WriteFile(filepath.Join(dir, c.file), []byte(c.content), 0o600))
		if _, _, err := archive.Read(dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s = %q: got %v, want %q", c.file, c.content, err, c.want)
		}
	}
}

func TestAnExportOfAnotherVersionIsNotWrittenOver(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "manifest.json"), []byte(`{"format": "cimut-export", "version": 2}`), 0o600))
	if err := archive.Write(dir, contents("r1")); !errors.Is(err, archive.ErrOccupied) || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("got %v", err)
	}
}

func TestAnExportThatAWindowsEditorSavedIsRead(t *testing.T) {
	dir, want := t.TempDir(), contents("r1")
	must(t, archive.Write(dir, want))
	for _, name := range []string{"manifest.json", "plan.json", "records.jsonl"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("\ufeff"+strings.ReplaceAll(string(content), "\n", "\r\n")), 0o600))
	}
	p, records, err := archive.Read(dir)
	must(t, err)
	if diff := cmp.Diff([]any{want.Plan, want.Records}, []any{p, records}); diff != "" {
		t.Error(diff)
	}
}
