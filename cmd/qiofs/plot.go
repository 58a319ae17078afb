package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/qiofs/qiofs/records/report/plain"
	"github.com/qiofs/qiofs/records/survey"
)

// A picture is what --plot asks for. With no path there is none.
type picture struct {
	path, format string
	perSlice     bool
	column       statsColumn // unless perSlice
}

// picture returns the first error of all the flags. It finds a mistyped name before an ensemble is measured, not after.
func (r *flagReader) picture() (picture, error) {
	p := picture{path: r.c.String("plot"), perSlice: r.c.Bool("per-t")}
	p.format = strings.ToLower(strings.TrimPrefix(filepath.Ext(p.path), "."))
	key := observables()[r.choice("observable", observables()...)]
	p.column = statsColumns[slices.IndexFunc(statsColumns, func(c statsColumn) bool { return c.key == key })]
	switch {
	case r.c.IsSet("plot") && !slices.Contains([]string{"svg", "png", "pdf"}, p.format):
		r.fail("--plot: expected a name that ends in .svg, .png or .pdf, found %q", p.path)
	case r.c.IsSet("observable") && (p.path == "" || p.perSlice):
		r.fail("--observable goes with --plot, and not with --per-t")
	}
	if r.err != nil || p.path == "" {
		return p, r.err
	}
	if info, err := os.Stat(filepath.Dir(p.path)); err != nil || !info.IsDir() {
		return p, cmp.Or(survey.CheckWritable(p.path), fmt.Errorf("--plot %s: there is no directory %s", p.path, filepath.Dir(p.path)))
	}
	return p, nil
}

func (pic picture) draw(rows []statsRow) error {
	p := plot.New()
	var curves []curve
	if pic.perSlice {
		curves = normCurves(rows)
		p.Title.Text, p.X.Label.Text, p.Y.Label.Text = "Norm of each time slice", "t", "squared norm"
	} else {
		curves, p.X.Label.Text = historyCurves(rows, pic.column)
		p.Title.Text, p.Y.Label.Text = pic.column.title, pic.column.key
	}
	switch {
	case len(curves) == 0 && pic.perSlice:
		return fmt.Errorf("%s: nothing is drawn, as no time slice has a norm above zero", pic.path)
	case len(curves) == 0:
		return fmt.Errorf("%s: nothing is drawn, as no record has a %s; --per-t draws the norms of other fields", pic.path, pic.column.key)
	}
	if err := addCurves(p, curves); err != nil {
		return err
	}
	frameAxes(p, pic.perSlice)
	// The picture is finished in memory, so that a failure leaves an older one as it was.
	var finished bytes.Buffer
	if err := render(&finished, p, pic.format); err != nil {
		return err
	}
	return os.WriteFile(pic.path, finished.Bytes(), 0o666)
}

func addCurves(p *plot.Plot, curves []curve) error {
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = gridColor, gridColor
	p.Add(grid)
	for i, c := range curves {
		line, points, err := plotter.NewLinePoints(c.points)
		if err != nil {
			return err
		}
		line.Color = curveColors[i%len(curveColors)]
		points.GlyphStyle = draw.GlyphStyle{Color: line.Color, Radius: vg.Points(2), Shape: curveShapes[i/len(curveColors)%len(curveShapes)]}
		p.Add(line, points)
		if len(curves) > 1 && len(curves) <= len(curveColors)*len(curveShapes) {
			p.Legend.Add(shortLabel(c.name), line, points)
		}
	}
	if len(curves) == 1 {
		p.Title.Text += " of " + shortLabel(curves[0].name)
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
