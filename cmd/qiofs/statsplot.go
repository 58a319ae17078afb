package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/chart"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/records/survey"
)

// A picture is what --plot asks for. With no path there is none.
type picture struct {
	path     string
	perSlice bool
	column   statsColumn // unless perSlice
}

// picture returns the first error of all the flags. It finds a mistyped name before an ensemble is measured, not after.
func (r *flagReader) picture() (picture, error) {
	p := picture{path: r.c.String("plot"), perSlice: r.c.Bool("per-t")}
	key := observables()[r.choice("observable", observables()...)]
	p.column = statsColumns[slices.IndexFunc(statsColumns, func(c statsColumn) bool { return c.key == key })]
	switch {
	case r.c.IsSet("plot") && chart.FormatOf(p.path) == "":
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

func (p picture) draw(rows []statsRow) error {
	if p.perSlice {
		c := chart.Chart{Title: "Norm of each time slice", XLabel: "t", YLabel: "squared norm", Logarithmic: true, Curves: normCurves(rows)}
		if len(c.Curves) == 0 {
			return fmt.Errorf("%s: nothing is drawn, as no time slice has a norm above zero", p.path)
		}
		return c.Save(p.path)
	}
	c := chart.Chart{Title: p.column.title, YLabel: p.column.key}
	if c.Curves, c.XLabel = historyCurves(rows, p.column); len(c.Curves) == 0 {
		return fmt.Errorf("%s: nothing is drawn, as no record has a %s; --per-t draws the norms of other fields", p.path, p.column.key)
	}
	return c.Save(p.path)
}

// Beyond these a number is garbage, and would overflow the arithmetic of the axes.
const leastDrawn, mostDrawn = 1e-300, 1e300

// normCurves has a curve for each record.
func normCurves(rows []statsRow) (curves []chart.Curve) {
	left := 0
	for _, s := range rows {
		c := chart.Curve{Name: fmt.Sprintf("%s, record %d", s.File, s.Record)}
		for i, norm := range s.SliceNorms {
			if norm >= leastDrawn && norm <= mostDrawn {
				c.Add(float64(s.FirstSlice+i), norm)
			}
		}
		left += len(s.SliceNorms) - len(c.Points)
		if len(c.Points) > 0 {
			curves = append(curves, c)
		}
	}
	if left > 0 {
		console.Notef("the plot leaves out %s: a log scale has no place for zero or infinity", count(left, "time slice"))
	}
	return curves
}

// historyCurves has a curve of one column for each Markov chain. It also says what the x axis is.
func historyCurves(rows []statsRow, column statsColumn) (curves []chart.Curve, xLabel string) {
	const most = 1e15 // more is garbage, and would flatten all the rest
	drawn := slices.DeleteFunc(slices.Clone(rows), func(s statsRow) bool { return column.of(s) == nil || !(math.Abs(*column.of(s)) < most) })
	if len(drawn) == 0 {
		return nil, ""
	} else if left := len(rows) - len(drawn); left > 0 {
		console.Notef("the plot leaves out %s with no %s to draw", count(left, "record"), column.key)
	}
	if !slices.ContainsFunc(drawn, func(s statsRow) bool { return s.Number != nil }) {
		console.Notef("%s has no configuration number, so the plot counts the rows instead", drawn[0].File)
		all := chart.Curve{Name: count(len(drawn), "record")}
		for i, s := range drawn {
			all.Add(float64(i+1), *column.of(s))
		}
		return []chart.Curve{all}, "row of the table"
	}
	return chainCurves(drawn, column), "configuration number"
}

func chainCurves(rows []statsRow, column statsColumn) (curves []chart.Curve) {
	var strays []string
	anySure := slices.ContainsFunc(rows, statsRow.IsSure)
	byName := map[string]int{}
	for _, s := range rows {
		if s.Number == nil || anySure && !s.IsSure() {
			strays = append(strays, s.File)
			continue
		}
		name := s.Chain
		if s.Record > 0 {
			name += fmt.Sprintf(", record %d", s.Record)
		}
		if _, known := byName[name]; !known {
			byName[name], curves = len(curves), append(curves, chart.Curve{Name: name})
		}
		c := &curves[byName[name]]
		c.Add(float64(*s.Number), *column.of(s))
	}
	if len(strays) > 0 {
		console.Notef("the plot leaves out what has no configuration number: %s", survey.Few(strays))
	}
	for _, c := range curves {
		slices.SortStableFunc(c.Points, func(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) })
	}
	return curves
}
