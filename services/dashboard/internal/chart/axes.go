package chart

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var gridLine = draw.LineStyle{Color: ink{tone: "grid"}, Width: 1}

// scale is an axis that starts at 0.
type scale struct {
	end, step float64
	unit      string
}

// scaleTo has about as many round steps as asked for, and none smaller than finest.
func scaleTo(end float64, steps int, finest float64, unit string) scale {
	end = max(end, finest)
	wanted := max(end/float64(steps), finest)
	magnitude := math.Pow(10, math.Floor(math.Log10(wanted)))
	step := 10 * magnitude
	for _, factor := range []float64{5, 2, 1} {
		if factor*magnitude >= wanted {
			step = factor * magnitude
		}
	}
	return scale{end, step, unit}
}

func (s scale) roundedUp() scale {
	s.end = math.Ceil(s.end/s.step-1e-9) * s.step
	return s
}

func (s scale) apply(axis *plot.Axis) {
	var ticks plot.ConstantTicks
	for i := 0.0; i*s.step <= s.end*(1+1e-9); i++ {
		ticks = append(ticks, plot.Tick{Value: min(i*s.step, s.end), Label: number(i*s.step) + s.unit})
	}
	axis.Min, axis.Max, axis.Tick.Marker = 0, s.end, ticks
}

func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Width, axis.Tick.Width, axis.Tick.Length, axis.Padding = 0, 0, 0, 6
		axis.Tick.Label.Color, axis.Tick.Label.Font = ink{tone: "muted"}, pen("").Font
	}
	return p
}

func grid(horizontal bool) *plotter.Grid {
	g := &plotter.Grid{Vertical: gridLine}
	if horizontal {
		g.Horizontal = gridLine
	}
	return g
}

// rowPlot has one named row for each name. Row i is at y = -i, so that the first is on top.
func rowPlot(names []string, limit int) *plot.Plot {
	p := newPlot()
	var ticks plot.ConstantTicks
	for i, name := range names {
		ticks = append(ticks, plot.Tick{Value: -float64(i), Label: shorten(name, limit)})
	}
	p.Y.Tick.Marker, p.Y.Tick.Label.Color = ticks, ink{tone: "ink"}
	p.Y.Min, p.Y.Max = 0.5-float64(max(1, len(names))), 0.5
	p.Add(grid(false))
	return p
}

// painter lets a function draw in a plot's data area.
type painter func(c draw.Canvas, x, y func(float64) vg.Length)

func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	paint(c, x, y)
}

// spanBox leaves a gap after each span, and keeps the shortest visible.
func spanBox(from, to, middle, thickness vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: from, Y: middle - thickness/2}, Max: vg.Point{X: max(to-1, from+2), Y: middle + thickness/2}}
}
