// Package chart draws the dashboard's charts as SVG with gonum/plot, each with its data as CSV.
package chart

import (
	"fmt"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"cimut/pkg/report"
)

// Chart is a finished chart.
type Chart struct {
	Frame
	SVG string `json:"svg"`
	CSV string `json:"csv"`
}

// Frame is what surrounds a chart.
type Frame struct {
	Title string `json:"title"`
	Note  string `json:"note,omitempty"`
	// Half makes it fit beside another.
	Half bool `json:"half,omitempty"`
}

// Style is the look of one kind of thing. Tone is a class of the style sheet; Glyph says the same without colour.
type Style struct {
	Name  string `json:"name"`
	Tone  string `json:"tone"`
	Glyph string `json:"glyph"`
}

const (
	fullWidth, halfWidth = 1130, 534
	legendLine           = 24
	axisHeight           = 26
)

func (f Frame) width() vg.Length {
	if f.Half {
		return halfWidth
	}
	return fullWidth
}

// sheet is filled from the top down.
type sheet struct {
	frame  Frame
	blocks []block
}

type block struct {
	height vg.Length
	draw   func(draw.Canvas)
}

func (s *sheet) add(height vg.Length, paint func(draw.Canvas)) {
	s.blocks = append(s.blocks, block{height, paint})
}

func (s *sheet) finish(table [][]string) Chart {
	canvas := &svgCanvas{}
	for _, b := range s.blocks {
		canvas.height += b.height
	}
	fmt.Fprintf(&canvas.out, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %g %g" role="img" aria-label="%s" font-family="Arial,'Liberation Sans',Helvetica,sans-serif">`,
		s.frame.width(), canvas.height, escape(s.frame.Title))
	top := canvas.height
	for _, b := range s.blocks {
		b.draw(draw.Canvas{Canvas: canvas, Min: vg.Point{Y: top - b.height}, Max: vg.Point{X: s.frame.width() - 2, Y: top}})
		top -= b.height
	}
	var csv strings.Builder
	_ = report.WriteCSV(&csv, table) // a builder never fails
	return Chart{Frame: s.frame, SVG: canvas.out.String() + "</svg>", CSV: csv.String()}
}

// key is one entry of a legend. Its sample is drawn in a box as wide as sampleWidth.
type key struct {
	name   string
	sample func(draw.Canvas, vg.Rectangle)
}

const sampleWidth = 20

func (s *sheet) legend(left vg.Length, keys []key) {
	for len(keys) > 0 {
		starts := []vg.Length{left}
		for _, k := range keys {
			end := starts[len(starts)-1] + sampleWidth + 6 + pen("ink").Width(k.name) + 12
			if end > s.frame.width()+12 && len(starts) > 1 {
				break
			}
			starts = append(starts, end)
		}
		line := keys[:len(starts)-1]
		keys = keys[len(line):]
		s.add(legendLine, func(c draw.Canvas) {
			y := c.Center().Y
			for i, k := range line {
				k.sample(c, vg.Rectangle{Min: vg.Point{X: starts[i], Y: y - 8}, Max: vg.Point{X: starts[i] + sampleWidth, Y: y + 8}})
				write(c, "ink", draw.XLeft, vg.Point{X: starts[i] + sampleWidth + 6, Y: y}, k.name)
			}
		})
	}
}

func swatches(styles []Style) (keys []key) {
	for _, style := range styles {
		keys = append(keys, key{style.Name, func(c draw.Canvas, box vg.Rectangle) { fillBox(c, box, ink{tone: style.Tone}, style.Glyph) }})
	}
	return keys
}

// fillBox writes the first of the labels that fits.
func fillBox(c draw.Canvas, box vg.Rectangle, paint ink, labels ...string) {
	c.SetColor(paint)
	c.Fill(box.Path())
	for _, label := range labels {
		if label != "" && pen("ink").Width(label)+5 <= box.Size().X {
			write(c, "on-tone", draw.XCenter, box.Min.Add(box.Max).Scale(0.5), label)
			return
		}
	}
}

// pen measures with Liberation Sans, which has the widths of Arial.
func pen(tone string) draw.TextStyle {
	return draw.TextStyle{
		Color: ink{tone: tone}, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: 12.5}, Handler: plot.DefaultTextHandler,
	}
}

// write centres a line of text on the point's height.
func write(c draw.Canvas, tone string, align draw.XAlignment, at vg.Point, text string) {
	style := pen(tone)
	style.XAlign = align
	c.FillText(style, vg.Point{X: at.X, Y: at.Y - 5.5}, text)
}

// shorten makes one line of at most limit characters. It cuts the middle, since names differ at either end.
func shorten(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit/2]) + "…" + string(runes[len(runes)-(limit-1)/2:])
}

// number writes up to three decimals.
func number(value float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(value, 'f', 3, 64), "0"), ".")
}

// rounded is a number as a label shows it.
func rounded(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0")
}
