package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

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
func normCurves(rows []statsRow) (curves []curve) {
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

// historyCurves has a curve of one column for each Markov chain. It also says what the x axis is.
func historyCurves(rows []statsRow, column statsColumn) (curves []curve, xLabel string) {
	const most = 1e15 // more is garbage, and would flatten all the rest
	drawn := slices.DeleteFunc(slices.Clone(rows), func(s statsRow) bool { return column.of(s) == nil || !(math.Abs(*column.of(s)) < most) })
	if len(drawn) == 0 {
		return nil, ""
	} else if left := len(rows) - len(drawn); left > 0 {
		notef("the plot leaves out %s with no %s to draw", count(left, "record"), column.key)
	}
	if !slices.ContainsFunc(drawn, func(s statsRow) bool { return s.Number != nil }) {
		notef("%s has no configuration number, so the plot counts the rows instead", drawn[0].File)
		all := curve{name: count(len(drawn), "record")}
		for i, s := range drawn {
			all.points = append(all.points, plotter.XY{X: float64(i + 1), Y: *column.of(s)})
		}
		return []curve{all}, "row of the table"
	}
	return chainCurves(drawn, column), "configuration number"
}

func chainCurves(rows []statsRow, column statsColumn) (curves []curve) {
	var strays []string
	byName := map[string]int{}
	for _, s := range rows {
		if s.Number == nil {
			strays = append(strays, s.File)
			continue
		}
		name := s.Chain
		if s.Record > 0 {
			name += fmt.Sprintf(", record %d", s.Record)
		}
		if _, known := byName[name]; !known {
			byName[name], curves = len(curves), append(curves, curve{name: name})
		}
		c := &curves[byName[name]]
		c.points = append(c.points, plotter.XY{X: float64(*s.Number), Y: *column.of(s)})
	}
	if len(strays) > 0 {
		notef("the plot leaves out what has no configuration number: %s", survey.Few(strays))
	}
	for _, c := range curves {
		slices.SortStableFunc(c.points, func(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) })
	}
	return curves
}
