package chart

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Timeline is bands and lines over one axis of seconds, from 0 to End.
type Timeline struct {
	End    float64
	Marks  []Mark
	Bands  []Bands
	Panels []Panel
}

// Mark is a moment, drawn through every part. Marks come in order of time.
type Mark struct {
	Name string
	At   float64
}

// Bands is a titled block of rows.
type Bands struct {
	Title string
	Rows  []Band
}

// Band is one row of spans.
type Band struct {
	Name  string
	Spans []Span
}

// Span is a stretch of time. A Quiet one is drawn thin, so that the others stand out by shape.
type Span struct {
	From, To float64
	Style    Style
	Quiet    bool
}

// Panel is lines of one quantity.
type Panel struct {
	Title string
	Lines []Line
}

// Line has seconds for X.
type Line struct {
	Name   string
	Points plotter.XYs
}

const (
	gutter      = 200
	bandHeight  = 20
	panelHeight = 140
	lineTones   = 6
)

var dashPatterns = [][]vg.Length{nil, {7, 3}, {2, 2}, {10, 3, 2, 3}, {4, 5}}

// Draw makes the chart. Parts without data are left out.
func (t Timeline) Draw(frame Frame) Chart {
	t.Bands = slices.DeleteFunc(t.Bands, func(b Bands) bool { return len(b.Rows) == 0 })
	t.Panels = slices.DeleteFunc(t.Panels, func(p Panel) bool { return len(p.Lines) == 0 })
	s := &sheet{frame: frame}
	axis := scaleTo(t.End, 12, 0.01, " s")
	if frame.Half {
		axis = scaleTo(t.End, 6, 0.01, " s")
	}
	left := vg.Length(gutter)
	if len(t.Bands) == 0 {
		left = 44
	}
	right := frame.width() - 24
	x := func(seconds float64) vg.Length {
		return left + (right-left)*vg.Length(min(max(seconds/axis.end, 0), 1))
	}
	t.labelMarks(s, x)
	part := func(title string, keys []key, height vg.Length, p *plot.Plot) {
		if len(t.Bands)+len(t.Panels) > 1 {
			s.add(0, func(c draw.Canvas) { write(c, "heading", draw.XLeft, vg.Point{Y: c.Max.Y - legendLine/2}, title) })
		}
		s.legend(left, keys)
		axis.apply(&p.X)
		p.Add(painter(func(c draw.Canvas, _, _ func(float64) vg.Length) {
			for _, mark := range t.Marks {
				c.StrokeLine2(markLine, x(mark.At), c.Min.Y, x(mark.At), c.Max.Y)
			}
		}))
		s.add(height+axisHeight+8, func(c draw.Canvas) {
			c = draw.Crop(c, 0, 0, 6, -2)
			data := p.DataCanvas(c)
			p.Draw(draw.Crop(c, left-data.Min.X, right-data.Max.X, 0, 0))
		})
	}
	for _, bands := range t.Bands {
		p, keys := bands.plot(x)
		part(bands.Title, keys, bandHeight*vg.Length(len(bands.Rows)), p)
	}
	for _, panel := range t.Panels {
		p, keys := panel.plot()
		part(panel.Title, keys, panelHeight, p)
	}
	return s.finish(t.table())
}

var markLine = draw.LineStyle{Color: ink{tone: "mark"}, Width: 1, Dashes: []vg.Length{3, 3}}

// labelMarks gives each label the lowest line on which it crosses neither another label nor its stem.
func (t Timeline) labelMarks(s *sheet, x func(float64) vg.Length) {
	const line = 17
	type label struct {
		Mark
		from, to vg.Length
		level    int
	}
	var labels []label
	levels := 0
	for _, mark := range slices.Backward(t.Marks) {
		width := pen("").Width(mark.Name) + 8
		l := label{Mark: mark, from: x(mark.At)}
		if l.from+width > s.frame.width() {
			l.from -= width
		}
		l.to = l.from + width
		for _, other := range labels {
			if l.from < other.to && other.from < l.to {
				l.level = max(l.level, other.level+1)
			}
		}
		labels, levels = append(labels, l), max(levels, l.level+1)
	}
	s.add(line*vg.Length(levels)+4, func(c draw.Canvas) {
		for _, l := range labels {
			y := c.Min.Y + line*vg.Length(l.level) + 11
			c.StrokeLine2(draw.LineStyle{Color: markLine.Color, Width: 1.5}, x(l.At), c.Min.Y, x(l.At), y+7)
			write(c, "mark", draw.XLeft, vg.Point{X: l.from + 4, Y: y}, l.Name)
		}
	})
}

func (b Bands) plot(x func(float64) vg.Length) (*plot.Plot, []key) {
	var names []string
	var styles []Style
	for _, row := range b.Rows {
		names = append(names, row.Name)
		for _, span := range row.Spans {
			if !slices.Contains(styles, span.Style) {
				styles = append(styles, span.Style)
			}
		}
	}
	p := rowPlot(names, 30)
	p.Add(painter(func(c draw.Canvas, _, y func(float64) vg.Length) {
		for i, row := range b.Rows {
			for _, span := range row.Spans {
				paint := ink{tone: span.Style.Tone, tip: fmt.Sprintf("%s: %s from %.2f s to %.2f s", row.Name, span.Style.Name, span.From, span.To)}
				if span.Quiet {
					fillBox(c, spanBox(x(span.From), x(span.To), y(-float64(i)), 5), paint)
				} else {
					box := spanBox(x(span.From), max(x(span.To), x(span.From)+7), y(-float64(i)), 17)
					fillBox(c, box, paint, span.Style.Glyph+" "+span.Style.Name, span.Style.Glyph)
				}
			}
		}
	}))
	return p, swatches(styles)
}

func (panel Panel) plot() (*plot.Plot, []key) {
	p := newPlot()
	p.Add(grid(true))
	var keys []key
	for i, line := range panel.Lines {
		style := draw.LineStyle{
			Color: ink{tone: fmt.Sprint("series-", i%lineTones), tip: line.Name}, Width: 1.75, Dashes: dashPatterns[i%len(dashPatterns)],
		}
		p.Add(&plotter.Line{XYs: line.Points, LineStyle: style})
		keys = append(keys, key{shorten(line.Name, 30), func(c draw.Canvas, box vg.Rectangle) {
			middle := (box.Min.Y + box.Max.Y) / 2
			c.StrokeLine2(style, box.Min.X, middle, box.Max.X, middle)
		}})
	}
	scaleTo(p.Y.Max, 4, 1, "").roundedUp().apply(&p.Y)
	return p, keys
}

func (t Timeline) table() [][]string {
	table := [][]string{{"part", "name", "from_seconds", "to_seconds", "value"}}
	for _, mark := range t.Marks {
		table = append(table, []string{"Mark", mark.Name, number(mark.At), "", ""})
	}
	for _, bands := range t.Bands {
		for _, row := range bands.Rows {
			for _, span := range row.Spans {
				table = append(table, []string{bands.Title, row.Name, number(span.From), number(span.To), span.Style.Name})
			}
		}
	}
	for _, panel := range t.Panels {
		for _, line := range panel.Lines {
			for _, point := range line.Points {
				table = append(table, []string{panel.Title, line.Name, number(point.X), "", number(point.Y)})
			}
		}
	}
	return table
}
