// Package chart draws curves in an SVG, PNG or PDF file.
package chart

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/records/report/plain"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Chart is curves on common axes.
type Chart struct {
	Title, XLabel, YLabel string
	Logarithmic           bool // in y
	Curves                []Curve
}

// A Curve is points that belong together.
type Curve struct {
	Name   string
	Points plotter.XYs
}

// Add appends a point.
func (c *Curve) Add(x, y float64) { c.Points = append(c.Points, plotter.XY{X: x, Y: y}) }

// FormatOf returns svg, png or pdf by the ending of a name, or else "".
func FormatOf(path string) string {
	switch ending := strings.ToLower(filepath.Ext(path)); ending {
	case ".svg", ".png", ".pdf":
		return ending[1:]
	}
	return ""
}

// Save finishes the picture in memory, so that a failure leaves an older one as it was.
func (c Chart) Save(path string) error {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = c.Title, c.XLabel, c.YLabel
	if err := addCurves(p, c.Curves); err != nil {
		return err
	}
	frameAxes(p, c.Logarithmic)
	var finished bytes.Buffer
	if err := render(&finished, p, FormatOf(path)); err != nil {
		return err
	}
	return os.WriteFile(path, finished.Bytes(), 0o666)
}

func addCurves(p *plot.Plot, curves []Curve) error {
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = gridColor, gridColor
	p.Add(grid)
	for i, c := range curves {
		line, points, err := plotter.NewLinePoints(c.Points)
		if err != nil {
			return err
		}
		line.Color = curveColors[i%len(curveColors)]
		points.GlyphStyle = draw.GlyphStyle{Color: line.Color, Radius: vg.Points(2), Shape: curveShapes[i/len(curveColors)%len(curveShapes)]}
		p.Add(line, points)
		if len(curves) > 1 && len(curves) <= len(curveColors)*len(curveShapes) {
			p.Legend.Add(shortLabel(c.Name), line, points)
		}
	}
	if len(curves) == 1 {
		p.Title.Text += " of " + shortLabel(curves[0].Name)
	}
	return nil
}

// shortLabel keeps the end of a long path, which is the part that differs.
func shortLabel(name string) string {
	const most = 40
	label := []rune(plain.Line(name))
	if len(label) > most {
		return "..." + string(label[len(label)-most:])
	}
	return string(label)
}

// frameAxes leaves a margin round the points, and whole decades on a log scale.
func frameAxes(p *plot.Plot, logarithmic bool) {
	margin := max(0.5, (p.X.Max-p.X.Min)/50)
	p.X.Min, p.X.Max, p.X.Tick.Marker = p.X.Min-margin, p.X.Max+margin, roundTicks{leastStep: 1}
	if !logarithmic {
		margin = max((p.Y.Max-p.Y.Min)/20, 1e-7*math.Abs(p.Y.Max), 1e-7)
		p.Y.Min, p.Y.Max, p.Y.Tick.Marker = p.Y.Min-margin, p.Y.Max+margin, roundTicks{}
		return
	}
	low, high := int(math.Floor(math.Log10(p.Y.Min)-0.01)), int(math.Ceil(math.Log10(p.Y.Max)+0.01))
	var ticks plot.ConstantTicks
	for decade, step := low, (high-low)/12+1; decade <= high; decade += step {
		ticks = append(ticks, plot.Tick{Value: math.Pow10(decade), Label: "1e" + strconv.Itoa(decade)})
	}
	p.Y.Min, p.Y.Max, p.Y.Scale, p.Y.Tick.Marker = math.Pow10(low), math.Pow10(high), plot.LogScale{}, ticks
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten. The default would label configuration 112.5.
type roundTicks struct{ leastStep float64 }

func (r roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	const most = 8
	power := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	step := power
	for _, factor := range []float64{2, 5, 10} {
		if (high-low)/step > most {
			step = factor * power
		}
	}
	step = max(step, r.leastStep)
	decimals := max(0, -int(math.Floor(math.Log10(step)+0.01)))
	for n := range most + 1 {
		if value := (math.Ceil(low/step) + float64(n)) * step; value <= high {
			ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'f', decimals, 64)})
		}
	}
	return ticks
}
