package campaign

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"cimut/pkg/fault"
)

var (
	// formulaError is what a spreadsheet saves for text that it took for a formula, such as -x or == 0.
	formulaError = regexp.MustCompile(`^(#(NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!|N/A|ERROR!)|Err:\d+)$`)
	// pythonBooleans holds Python's spelling of what a spreadsheet saves in capitals.
	pythonBooleans = map[string]string{"TRUE": "True", "FALSE": "False"}
)

// addRow looks out for source text that a spreadsheet has rewritten, which would run as another fault than the one meant.
func (l *faultList) addRow(header, row []string, place Place) {
	f, err := faultOfRow(header, row)
	if err != nil {
		l.problems.add(place, FaultPath(f.ID), "%v", err)
		return
	}
	for _, cell := range []*string{&f.Original, &f.Mutated} {
		if formulaError.MatchString(*cell) {
			l.problems.add(place, FaultPath(f.ID), "a spreadsheet seems to have turned the source text into %s: format the column as text and type it again, "+
				"or add a neighbouring character to original and mutated if it is meant", *cell)
			return
		}
		if meant := pythonBooleans[*cell]; meant != "" && strings.HasSuffix(f.File, ".py") {
			l.note(place, f.ID, fmt.Sprintf("%s is taken for Python's %s, which a spreadsheet saves in capitals", *cell, meant))
			*cell = meant
		}
	}
	l.add(f, place)
}

func faultOfRow(header, row []string) (fault.Fault, error) {
	var f fault.Fault
	if len(row) <= slices.Index(header, "mutated") {
		return f, fmt.Errorf("the row has %d of the header's %d cells, and none for mutated", len(row), len(header))
	}
	for i, cell := range row {
		name := ""
		if i < len(header) {
			name = header[i]
		}
		if err := setCell(&f, name, cell); err != nil {
			return f, fmt.Errorf("cell %d: %w", i+1, err)
		}
	}
	return f, nil
}

func setCell(f *fault.Fault, column, cell string) (err error) {
	value := strings.TrimSpace(cell)
	items := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(",; \n", r) })
	switch {
	case column == "original":
		f.Original = cell
	case column == "mutated":
		f.Mutated = cell
	case value == "":
	case column == "":
		return errors.New("its column has no name; a cell that holds the separator needs quotes")
	case column == "id":
		f.ID = value
	case column == "file":
		f.File = value
	case column == "line":
		f.Line, err = wholeNumber(value)
	case column == "column":
		f.Column, err = wholeNumber(value)
	case column == "hosts":
		f.Hosts = items
	case column == "expect":
		f.Expect = items
	case column == "operator":
		f.Operator = value
	case column == "function":
		f.Function = value
	case f.Labels == nil:
		f.Labels = map[string]string{column: value}
	default:
		f.Labels[column] = value
	}
	return err
}
