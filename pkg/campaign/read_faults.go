package campaign

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"cimut/pkg/fault"
)

const maxIDLength = 200

// expectable lists the verdicts that a fault's expect may name.
var expectable = []string{"explicit-error", "functional-impact", "degraded", "not-activated", "no-effect"}

// FaultFile is a fault file in YAML or JSON.
type FaultFile struct {
	Scan   *ScanSummary  `json:"scan,omitempty"`
	Faults []fault.Fault `json:"faults"`
}

// faultList gathers faults from any number of files, and checks each as it comes.
type faultList struct {
	faults   []fault.Fault
	places   map[string]Place
	problems Problems
	notes    []string
	full     bool
}

// ReadFaults reads a fault file: YAML, JSON or a table. The error, if any, is Problems.
func ReadFaults(path string) ([]fault.Fault, error) {
	list := faultList{places: map[string]Place{}}
	list.read(path)
	if err := list.problems.Err(); err != nil {
		return nil, err
	}
	return list.faults, nil
}

func (l *faultList) read(path string) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv", ".tsv", ".txt":
		l.readTable(path)
	case ".xlsx", ".xls", ".ods":
		l.problems.add(Place{File: path}, "", "a workbook cannot be read: save the sheet as CSV")
	default:
		l.readDocument(path)
	}
}

func (l *faultList) readDocument(path string) {
	// An empty file holds no faults: it may be the one that `cimut scan` is being redirected to.
	root, problems := readDocument(path)
	if root == nil || problems != nil {
		l.problems = append(l.problems, problems...)
		return
	}
	if root.Kind == yaml.SequenceNode {
		key := &yaml.Node{Kind: yaml.ScalarNode, Value: "faults", Line: root.Line}
		root = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, root}}
	}
	var file FaultFile
	d := newDecoder(path)
	d.decode(root, reflect.ValueOf(&file).Elem(), "", false)
	l.problems = append(l.problems, d.problems...)
	l.addDecoded(file.Faults, d)
}

// addDecoded adds the faults that d read under the key faults.
func (l *faultList) addDecoded(faults []fault.Fault, d *decoder) {
	for i, f := range faults {
		path := itemPath("faults", i)
		for j, edit := range f.AllEdits() {
			editPath := path
			if len(f.Edits) > 0 {
				editPath = itemPath(path+".edits", j)
			}
			if edit.Original != "" && !d.isSet(editPath+".mutated") {
				l.problems.add(d.place(editPath), FaultPath(f.ID), `mutated is missing or null: put its text in quotes, or write "" to delete the original`)
			}
		}
		l.add(f, d.place(path))
	}
}

func (l *faultList) add(f fault.Fault, place Place) {
	if len(l.faults) == MaxFaults {
		if !l.full {
			l.problems.add(place, "", "more faults than the limit of %d", MaxFaults)
		}
		l.full = true
		return
	}
	for _, cause := range faultCauses(f) {
		l.problems.add(place, FaultPath(f.ID), "%s", cause)
	}
	if first, taken := l.places[f.ID]; taken && f.ID != "" {
		l.problems.add(place, FaultPath(f.ID), "this id is already used at %s", first)
	} else {
		l.places[f.ID] = place
	}
	if slices.ContainsFunc(f.AllEdits(), bringsNoBreakSpace) {
		l.note(place, f.ID, "mutated has a no-break space, which code does not take for a space")
	}
	l.faults = append(l.faults, f)
}

func (l *faultList) note(place Place, id, text string) {
	l.notes = append(l.notes, PlacedProblem{place, Problem{FaultPath(id), text}}.String())
}

// bringsNoBreakSpace finds what text copied from a page or a PDF brings along, and no diff shows.
func bringsNoBreakSpace(e fault.Edit) bool {
	return strings.Contains(e.Mutated, "\u00a0") && !strings.Contains(e.Original, "\u00a0")
}

// FaultPath is how a problem names a fault.
func FaultPath(id string) string {
	if id == "" {
		return "fault"
	}
	return fmt.Sprintf("fault %q", id)
}

func faultCauses(f fault.Fault) []string {
	var causes []string
	check := func(wrong bool, cause string) {
		if wrong {
			causes = append(causes, cause)
		}
	}
	check(f.ID == "", "id is missing")
	check(len(f.ID) > maxIDLength, fmt.Sprintf("an id has at most %d bytes", maxIDLength))
	check(strings.ContainsFunc(f.ID, unicode.IsControl) || strings.Contains(f.ID, ",") || f.ID != strings.TrimSpace(f.ID),
		"an id has no comma or control character, and no space at either end")
	check(len(f.Edits) > 0 && f.Edit != fault.Edit{}, "give either edits, or file, line, original and mutated, but not both")
	for _, edit := range f.AllEdits() {
		check(edit.File == "", "file is missing")
		check(strings.ContainsFunc(edit.File, unicode.IsControl), "file holds a control character")
		check(edit.Original == "", "original is missing: give the text to replace")
		check(edit.Original != "" && edit.Original == edit.Mutated, "mutated is the same as original")
		check(edit.Line < 0 || edit.Column < 0, "line and column count from 1")
		check(edit.Column > 0 && edit.Line == 0, "column needs a line")
	}
	for _, verdict := range f.Expect {
		if !slices.Contains(expectable, verdict) {
			causes = append(causes, fmt.Sprintf("expect names the unknown verdict %q%s", verdict, Suggest(verdict, expectable)))
		}
	}
	return causes
}
