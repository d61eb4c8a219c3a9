package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"cimut/pkg/display"
)

// document is a report for people, before it is laid out for a terminal or as Markdown. All of it is plain text.
type document struct {
	title  string
	tables []section
	notes  []string
}

type section struct {
	title  string
	header []string
	rows   [][]string
	// omitted counts the rows that were left out for length.
	omitted int
}

func (s *section) add(cells ...string) { s.rows = append(s.rows, cells) }

func (s section) first(n int) section {
	if len(s.rows) > n {
		s.rows, s.omitted = s.rows[:n], len(s.rows)-n
	}
	return s
}

func (s section) omission() string {
	return fmt.Sprintf("%d more; --format json has them all.", s.omitted)
}

func writeText(w io.Writer, d document) error {
	style := table.StyleLight
	style.Options = table.Options{SeparateHeader: true}
	return buffered(w, func(out *bufio.Writer) {
		fmt.Fprintln(out, display.Line(d.title))
		for _, s := range d.tables {
			if len(s.rows) == 0 {
				continue
			}
			t := table.NewWriter()
			t.SetStyle(style)
			t.SuppressTrailingSpaces()
			t.AppendHeader(printableRow(s.header))
			for _, row := range s.rows {
				t.AppendRow(printableRow(row))
			}
			fmt.Fprintf(out, "\n%s\n%s\n", display.Line(s.title), t.Render())
			if s.omitted > 0 {
				fmt.Fprintln(out, " "+s.omission())
			}
		}
		fmt.Fprintln(out)
		for _, note := range d.notes {
			fmt.Fprintln(out, display.Line(note))
		}
	})
}

func printableRow(cells []string) table.Row {
	row := make(table.Row, len(cells))
	for i, cell := range cells {
		row[i] = display.Line(cell)
	}
	return row
}

func writeMarkdown(w io.Writer, d document) error {
	return buffered(w, func(out *bufio.Writer) {
		fmt.Fprintf(out, "# %s\n\n", markdownText(d.title))
		for _, note := range d.notes {
			fmt.Fprintf(out, "- %s\n", markdownText(note))
		}
		for _, s := range d.tables {
			if len(s.rows) == 0 {
				continue
			}
			fmt.Fprintf(out, "\n## %s\n\n", markdownText(s.title))
			markdownRow(out, s.header)
			fmt.Fprintf(out, "|%s\n", strings.Repeat("---|", len(s.header)))
			for _, row := range s.rows {
				markdownRow(out, row)
			}
			if s.omitted > 0 {
				fmt.Fprintf(out, "\n%s\n", s.omission())
			}
		}
	})
}

func markdownRow(out io.Writer, cells []string) {
	for _, cell := range cells {
		fmt.Fprintf(out, "| %s ", markdownText(cell))
	}
	fmt.Fprintln(out, "|")
}

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`, "#", `\#`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;",
)

func markdownText(text string) string { return markdownEscapes.Replace(display.Line(text)) }
