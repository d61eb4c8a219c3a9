package chart

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/color"
	"strconv"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// ink is a colour that the page's style sheet decides, so that one drawing serves both themes.
// Without a tone it draws nothing.
type ink struct {
	color.Gray
	tone, tip, link string
}

// svgCanvas writes inks as classes, with their tooltips and links. gonum's own SVG canvas has none of these,
// and writes style attributes, which the page's security policy forbids.
type svgCanvas struct {
	// Canvas is nil: the charts use no transforms and no images.
	vg.Canvas
	out           bytes.Buffer
	height, width vg.Length
	dashes        []vg.Length
	ink           ink
}

func (c *svgCanvas) SetLineWidth(width vg.Length)                { c.width = width }
func (c *svgCanvas) SetLineDash(dashes []vg.Length, _ vg.Length) { c.dashes = dashes }
func (c *svgCanvas) SetColor(value color.Color)                  { c.ink, _ = value.(ink) }

func (c *svgCanvas) Fill(path vg.Path) { c.path(path, ` fill="currentColor"`) }

func (c *svgCanvas) Stroke(path vg.Path) {
	if c.width <= 0 {
		return
	}
	paint := fmt.Sprintf(` fill="none" stroke="currentColor" stroke-linejoin="round" stroke-width="%g"`, c.width)
	if len(c.dashes) > 0 {
		pattern := fmt.Sprint(c.dashes)
		paint += ` stroke-dasharray="` + pattern[1:len(pattern)-1] + `"`
	}
	c.path(path, paint)
}

func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	if c.ink.tone != "" {
		fmt.Fprintf(&c.out, `<text class="%s" fill="currentColor" font-size="%g" x="%.1f" y="%.1f">%s</text>`,
			c.ink.tone, face.Font.Size, at.X, c.height-at.Y, escape(text))
	}
}

func (c *svgCanvas) path(path vg.Path, paint string) {
	if c.ink.tone == "" {
		return
	}
	var data []byte
	for _, part := range path {
		switch part.Type {
		case vg.CloseComp:
			data = append(data, 'Z')
			continue
		case vg.MoveComp:
			data = append(data, 'M')
		default:
			data = append(data, 'L')
		}
		data = append(appendTenths(data, part.Pos.X), ' ')
		data = appendTenths(data, c.height-part.Pos.Y)
	}
	element := `<path class="` + c.ink.tone + `"` + paint + ` d="` + string(data) + `">`
	if c.ink.tip != "" {
		element += "<title>" + escape(c.ink.tip) + "</title>"
	}
	element += "</path>"
	if c.ink.link != "" {
		element = `<a tabindex="-1" href="` + escape(c.ink.link) + `">` + element + "</a>"
	}
	c.out.WriteString(element)
}

func appendTenths(data []byte, length vg.Length) []byte {
	return strconv.AppendFloat(data, float64(int(length*10))/10, 'f', -1, 32)
}

func escape(text string) string {
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(text)) // a buffer never fails
	return escaped.String()
}
