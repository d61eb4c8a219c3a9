package campaign

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"cimut/pkg/fault"
)

const (
	// maxTitleRows bounds the rows above the header.
	maxTitleRows = 20
	maxBadRows   = 1000
)

var (
	requiredColumns = []string{"id", "file", "original", "mutated"}
	// columnSynonyms maps other usual headers, as columnName spells them, to a fault's keys.
	columnSynonyms = map[string]string{
		"fault_id": "id", "path": "file", "file_path": "file", "line_number": "line",
		"original_code": "original", "mutated_code": "mutated",
	}
)

// readTable reads one fault a row. Columns that are not a fault's keys become labels.
func (l *faultList) readTable(path string) {
	text, problems := readText(path)
	if problems != nil {
		l.problems = append(l.problems, problems...)
		return
	}
	if !utf8.Valid(text) {
		// Excel's plain "CSV" format. Every byte decodes.
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text)
	}
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	rows, header, problems := findHeader(path, text)
	if problems != nil {
		l.problems = append(l.problems, problems...)
		return
	}
	for before := len(l.problems); !l.full; {
		if len(l.problems)-before >= maxBadRows {
			l.problems.add(Place{File: path}, "", "the table was not read beyond its first %d problems", maxBadRows)
			return
		}
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			l.problems.add(Place{path, malformed.StartLine}, "", "%v: put the whole cell in quotes, and double the quotes inside it", malformed.Err)
			continue
		}
		if strings.TrimSpace(strings.Join(row, "")) == "" || slices.Equal(columnNames(row), header) {
			continue
		}
		line, _ := rows.FieldPos(0)
		if f, err := faultOfRow(header, row); err != nil {
			l.problems.add(Place{path, line}, FaultPath(f.ID), "%v", err)
		} else {
			l.add(f, Place{path, line})
		}
	}
}

// findHeader returns the column names and a reader of the rows below them. The header also tells the separator.
func findHeader(path string, text []byte) (*csv.Reader, []string, Problems) {
	missing, nearest := requiredColumns, 0
	for _, separator := range ",;\t|" {
		rows := csv.NewReader(bytes.NewReader(text))
		rows.Comma, rows.FieldsPerRecord = separator, -1
		for range maxTitleRows {
			row, err := rows.Read()
			if err != nil {
				continue
			}
			header := columnNames(row)
			line, _ := rows.FieldPos(0)
			lacks := slices.DeleteFunc(slices.Clone(requiredColumns), func(name string) bool { return slices.Contains(header, name) })
			if len(lacks) == 0 {
				// A header typed as "id, file, line" says that such spaces are not part of the cells.
				rows.TrimLeadingSpace = separator != '\t' && !slices.ContainsFunc(row[1:], func(cell string) bool {
					return cell != "" && cell[0] != ' '
				})
				return rows, header, repeatedColumn(path, line, header)
			}
			if len(lacks) < len(missing) {
				missing, nearest = lacks, line
			}
		}
	}
	return nil, nil, fileProblem(path, nearest, "the table needs a header row with the columns %s; missing: %s",
		strings.Join(requiredColumns, ", "), strings.Join(missing, ", "))
}

func repeatedColumn(path string, line int, header []string) Problems {
	seen := map[string]bool{}
	for _, name := range header {
		if name != "" && seen[name] {
			return fileProblem(path, line, "two columns are named %q", name)
		}
		seen[name] = true
	}
	return nil
}

func columnNames(row []string) []string {
	names := make([]string, len(row))
	for i, cell := range row {
		names[i] = strings.Join(strings.Fields(strings.ToLower(cell)), "_")
		if key, ok := columnSynonyms[names[i]]; ok {
			names[i] = key
		}
	}
	return names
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
	return f, rewrittenCell(f.Edit)
}

// formulaError is what a spreadsheet saves for text that it took for a formula, such as -x or == 0.
var formulaError = regexp.MustCompile(`^(#(NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!|N/A|ERROR!)|Err:\d+)$`)

// rewrittenCell finds source text that a spreadsheet has changed. As mutated, it would run as another fault than the one meant.
func rewrittenCell(edit fault.Edit) error {
	for _, cell := range []string{edit.Original, edit.Mutated} {
		if formulaError.MatchString(cell) || strings.HasSuffix(edit.File, ".py") && (cell == "TRUE" || cell == "FALSE") {
			return fmt.Errorf("a spreadsheet seems to have turned the source text into %s: format the column as text and type it again, "+
				"or add a neighbouring character to original and mutated if it is meant", cell)
		}
	}
	return nil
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
