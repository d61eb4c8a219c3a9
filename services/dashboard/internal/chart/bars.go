package chart

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"cimut/pkg/report"
)

// maxRows is the most rows that a chart of bars draws. Its CSV holds them all.
const maxRows = 30

// Bars is one stacked bar for each row.
type Bars struct {
	// Of names what the rows are. Unit follows each figure; without one the values are counts.
	Of, Unit string
	Styles   []Style
	Rows     []Bar
}

// Bar holds one value for each of the styles.
type Bar struct {
	Name, Link string
	Values     []float64
}

func (b Bar) total() (sum float64) {
	for _, value := range b.Values {
		sum += value
	}
	return sum
}

// Draw makes the chart.
func (b Bars) Draw(frame Frame) Chart {
	table := [][]string{{b.Of}}
	for _, style := range b.Styles {
		table[0] = append(table[0], style.Name)
	}
	for _, row := range b.Rows {
		cells := []string{row.Name}
		for _, value := range row.Values {
			cells = append(cells, number(value))
		}
		table = append(table, cells)
	}
	s, rows := rowSheet(frame, b.Rows)
	var names []string
	var longest float64
	for _, row := range rows {
		names, longest = append(names, row.Name), max(longest, row.total())
	}
	if len(b.Styles) > 1 {
		s.legend(0, swatches(slices.DeleteFunc(slices.Clone(b.Styles), func(style Style) bool {
			index := slices.Index(b.Styles, style)
			return !slices.ContainsFunc(rows, func(row Bar) bool { return row.Values[index] > 0 })
		})))
	}
	p := rowPlot(names, frame.nameLimit())
	scaleTo(max(longest, 3*b.finest()), 5, b.finest(), b.Unit).apply(&p.X)
	p.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		for i, row := range rows {
			b.stack(c, row, x, y(-float64(i)), rowHeight(len(rows))*0.7)
		}
	}))
	s.add(rowHeight(len(rows))*vg.Length(len(rows))+axisHeight+4, func(c draw.Canvas) { p.Draw(draw.Crop(c, 0, -64, 0, -4)) })
	return s.finish(table)
}

func (b Bars) finest() float64 {
	if b.Unit == "" {
		return 1
	}
	return 0.1
}

func (b Bars) stack(c draw.Canvas, row Bar, x func(float64) vg.Length, middle, thickness vg.Length) {
	var from float64
	for i, value := range row.Values {
		if value <= 0 {
			continue
		}
		style := b.Styles[i]
		labels := []string{style.Glyph + " " + rounded(value), style.Glyph}
		if value == row.total() {
			labels = labels[1:]
		}
		paint := ink{tone: style.Tone, link: row.Link, tip: fmt.Sprintf("%s, %s: %s%s", row.Name, style.Name, rounded(value), b.Unit)}
		fillBox(c, spanBox(x(from), x(from+value), middle, thickness), paint, labels...)
		from += value
	}
	write(c, "muted", draw.XLeft, vg.Point{X: x(from) + 6, Y: middle}, rounded(from)+b.Unit)
}

// Interval is a share of faults, drawn as a bar with its confidence interval.
type Interval struct {
	Name, Link string
	Style      Style
	report.Rate
}

// Intervals draws rates on an axis from 0 to 100%. Of names what the rows are.
func Intervals(frame Frame, of string, all []Interval) Chart {
	table := [][]string{{of, "outcome", "count", "faults", "share", "low", "high"}}
	for _, row := range all {
		table = append(table, []string{row.Name, row.Style.Name, number(row.Count), strconv.Itoa(row.Of), number(row.Share), number(row.Low), number(row.High)})
	}
	s, rows := rowSheet(frame, all)
	var names []string
	var styles []Style
	whiskers := &plotter.XErrorBars{Color: ink{tone: "ink"}, Width: 1.25, CapWidth: 8}
	for i, row := range rows {
		if names = append(names, row.Name); i > 0 && rows[i-1].Name == row.Name {
			names[i] = ""
		}
		if row.Name != row.Style.Name && !slices.Contains(styles, row.Style) {
			styles = append(styles, row.Style)
		}
		whiskers.XYs = append(whiskers.XYs, plotter.XY{X: 100 * row.Share, Y: -float64(i)})
		whiskers.XErrors = append(whiskers.XErrors, struct{ Low, High float64 }{100 * (row.Share - row.Low), 100 * (row.High - row.Share)})
	}
	if len(styles) > 1 {
		s.legend(0, swatches(styles))
	}
	p := rowPlot(names, frame.nameLimit())
	scale{100, 25, "%"}.apply(&p.X)
	p.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		for i, row := range rows {
			middle := y(-float64(i))
			if i > 0 && names[i] != "" && names[i-1] == "" {
				border := y(0.5 - float64(i))
				c.StrokeLine2(gridLine, 0, border, frame.width(), border)
			}
			share := fmt.Sprintf("%s %.0f%% of %d", row.Style.Glyph, math.Round(100*row.Share), row.Of)
			paint := ink{tone: row.Style.Tone, link: row.Link, tip: fmt.Sprintf("%s, %s: %s", row.Name, row.Style.Name, row.Rate)}
			if row.Share > 0 {
				fillBox(c, spanBox(x(0), x(100*row.Share), middle, rowHeight(len(rows))*0.7), paint)
			}
			write(c, "ink", draw.XLeft, vg.Point{X: x(100) + 14, Y: middle}, share)
		}
		whiskers.Plot(c, p)
	}))
	s.add(rowHeight(len(rows))*vg.Length(len(rows))+axisHeight+4, func(c draw.Canvas) { p.Draw(draw.Crop(c, 0, -108, 0, -4)) })
	return s.finish(table)
}

// rowSheet returns the rows to draw, on a sheet whose note owns up to the others.
func rowSheet[T any](frame Frame, rows []T) (*sheet, []T) {
	if len(rows) > maxRows {
		frame.Note = strings.TrimSpace(fmt.Sprintf("%s The first %d of %d rows; the CSV has all.", frame.Note, maxRows, len(rows)))
	}
	return &sheet{frame: frame}, rows[:min(len(rows), maxRows)]
}

func rowHeight(rows int) vg.Length {
	if rows > 8 {
		return 24
	}
	return 32
}

func (f Frame) nameLimit() int {
	if f.Half {
		return 28
	}
	return 70
}
