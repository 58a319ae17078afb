package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/survey"
)

// A curve is points that belong together.
type curve struct {
	name   string
	points plotter.XYs
}

// Beyond these a number is garbage, and would overflow the arithmetic of the axes.
const leastDrawn, mostDrawn = 1e-300, 1e300

// normCurves has a curve for each record.
func normCurves(rows []physics.Stats) (curves []curve) {
	left := 0
	for _, s := range rows {
		c := curve{name: fmt.Sprintf("%s, record %d", s.File, s.Record)}
		for i, norm := range s.SliceNorms {
			if norm >= leastDrawn && norm <= mostDrawn {
				c.points = append(c.points, plotter.XY{X: float64(s.FirstSlice + i), Y: norm})
			}
		}
		left += len(s.SliceNorms) - len(c.points)
		if len(c.points) > 0 {
			curves = append(curves, c)
		}
	}
	if left > 0 {
		notef("the plot leaves out %s: a log scale has no place for zero or infinity", count(left, "time slice"))
	}
	return curves
}

// plaquetteCurves has a curve for each Markov chain. It also says what the x axis is.
func plaquetteCurves(rows []physics.Stats) (curves []curve, xLabel string) {
	const mostPlaquette = 1e9 // no smearing gives more
	drawn := slices.DeleteFunc(slices.Clone(rows), func(s physics.Stats) bool {
		return s.Gauge == nil || !(math.Abs(s.Gauge.Plaquette) < mostPlaquette)
	})
	if left := len(rows) - len(drawn); left > 0 && len(drawn) > 0 {
		notef("the plot leaves out %s with no plaquette to draw", count(left, "record"))
	}
	var paths []string
	for _, s := range drawn {
		paths = append(paths, s.File)
	}
	places, err := survey.PlacesInChains(paths)
	if err != nil {
		notef("%v, so the plot counts the rows instead", err)
		all := curve{name: count(len(drawn), "record")}
		for i, s := range drawn {
			all.points = append(all.points, plotter.XY{X: float64(i + 1), Y: s.Gauge.Plaquette})
		}
		return []curve{all}, "row of the table"
	}
	byName := map[string]int{}
	for i, s := range drawn {
		name := places[i].Chain
		if s.Record > 0 {
			name += fmt.Sprintf(", record %d", s.Record)
		}
		if _, known := byName[name]; !known {
			byName[name], curves = len(curves), append(curves, curve{name: name})
		}
		c := &curves[byName[name]]
		c.points = append(c.points, plotter.XY{X: float64(places[i].Number), Y: s.Gauge.Plaquette})
	}
	for _, c := range curves {
		slices.SortStableFunc(c.points, func(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) })
	}
	return curves, "configuration number"
}
