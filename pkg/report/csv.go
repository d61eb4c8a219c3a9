package report

import (
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cimut/pkg/display"
	"cimut/pkg/evidence"
)

func writeCSV(w io.Writer, r *Report) error {
	named := map[string]string{}
	for i := range r.Faults {
		maps.Copy(named, r.Faults[i].Labels)
	}
	labels := slices.Sorted(maps.Keys(named))
	header := []string{
		"fault", "repeat", "target", "verdict", "failure", "activated", "flags", "services_down", "mode", "reason", "failure_mode",
		"unexpected", "file", "line", "function", "module", "operator", "experiment", "attempt", "seconds",
	}
	for _, name := range timeNames {
		header = append(header, name+"_seconds")
	}
	for _, status := range evidence.Statuses {
		header = append(header, "services_"+string(status))
	}
	for _, label := range labels {
		header = append(header, LabelPrefix+label)
	}
	rows := [][]string{header}
	for i := range r.Experiments {
		rows = append(rows, csvRow(&r.Experiments[i], labels))
	}
	return WriteCSV(w, rows)
}

func csvRow(e *Entry, labels []string) []string {
	var activated string
	if e.Activated != nil {
		activated = strconv.FormatBool(*e.Activated)
	}
	var down []string
	for _, service := range e.ServicesDown {
		down = append(down, service.Host+"/"+service.Name)
	}
	row := []string{
		e.Fault, strconv.Itoa(e.Repeat), e.Target, string(e.Verdict), string(e.Failure), activated, join(e.Flags, " "), join(down, " "),
		string(e.Mode), e.Reason, e.FailureMode, strconv.FormatBool(e.Unexpected), e.File, strconv.Itoa(e.Line), e.Function, e.Module,
		e.Operator, e.Key.Experiment, strconv.Itoa(e.Key.Attempt), decimal(&e.Seconds),
	}
	for _, value := range timesInOrder(e.Times) {
		row = append(row, decimal(value))
	}
	for _, status := range evidence.Statuses {
		if len(e.Statuses) == 0 {
			row = append(row, "")
		} else {
			row = append(row, strconv.Itoa(e.Statuses[status]))
		}
	}
	for _, label := range labels {
		row = append(row, e.Labels[label])
	}
	return row
}

func decimal(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', 3, 64)
}

// WriteCSV writes rows so that a spreadsheet takes no cell for a formula: such a cell gets a leading apostrophe.
func WriteCSV(w io.Writer, rows [][]string) error {
	out := csv.NewWriter(w)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = display.Line(cell)
			if strings.IndexAny(strings.TrimSpace(cells[i]), "=+-@") == 0 {
				cells[i] = "'" + cells[i]
			}
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
