package campaign

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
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
	rows, header, problems := findHeader(path, text)
	if problems != nil {
		l.problems = append(l.problems, problems...)
		return
	}
	lines := bytes.Split(text, []byte("\n"))
	headerLine, _ := rows.FieldPos(0)
	// A header with wider gaps lines its columns up, and then no leading space is a cell's own.
	spaced := rows.TrimLeadingSpace && !bytes.Contains(lines[headerLine-1], []byte(string(rows.Comma)+"  "))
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
		if spaced {
			keepOwnSpaces(rows, row, lines)
		}
		l.addRow(header, row, Place{path, line})
	}
}

// keepOwnSpaces gives unquoted cells back the spaces beyond the one that follows each separator.
func keepOwnSpaces(rows *csv.Reader, row []string, lines [][]byte) {
	for i := 1; i < len(row); i++ {
		line, column := rows.FieldPos(i)
		before, cell := lines[line-1][:column-1], lines[line-1][column-1:]
		if spaces := len(before) - len(bytes.TrimRight(before, " ")); row[i] != "" && spaces > 1 && cell[0] != '"' {
			row[i] = strings.Repeat(" ", spaces-1) + row[i]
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
