package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/qiofs/qiofs/records/report/plain"
)

// A statsColumn is one number of a record, for the table, TSV and a plot.
type statsColumn struct {
	key, heading string
	title        string // of its plot; "" if it is not drawn
	format       string // in the table; TSV has all digits
	gaugeOnly    bool
	value        func(statsRow) *float64 // nil if the record has none
}

// Scripts count the columns, so new ones go at the end.
var statsColumns = []statsColumn{
	{"plaquette", "PLAQUETTE", "Plaquette", "%.10f", true, func(s statsRow) *float64 { return &s.Gauge.Plaquette }},
	{"claimed_plaquette", "CLAIMED", "", "%.10g", true, func(s statsRow) *float64 { return s.ClaimedPlaquette }},
	{"plaquette_spatial", "SPATIAL", "Spatial plaquette", "%.7f", true, func(s statsRow) *float64 { return &s.Gauge.Spatial }},
	{"plaquette_temporal", "TEMPORAL", "Temporal plaquette", "%.7f", true, func(s statsRow) *float64 { return &s.Gauge.Temporal }},
	{"link_trace", "LINK TRACE", "Link trace", "%.10f", true, func(s statsRow) *float64 { return &s.Gauge.LinkTrace }},
	{"claimed_link_trace", "CLAIMED", "", "%.10g", true, func(s statsRow) *float64 { return s.ClaimedLinkTrace }},
	{"unitarity", "UNITARITY", "", "%.1e", true, func(s statsRow) *float64 { return &s.Gauge.Unitarity }},
	{"norm2", "NORM2", "Squared norm", "%.10g", false, func(s statsRow) *float64 { return &s.Norm2 }},
	{"max_abs", "LARGEST", "", "%.6g", false, func(s statsRow) *float64 { return &s.Largest }},
	{"not_finite", "NOT FINITE", "", whole, false, func(s statsRow) *float64 { return new(float64(s.NotFinite)) }},
	{"polyakov_re", "POLYAKOV RE", "Polyakov loop, real part,", "%.7f", true, func(s statsRow) *float64 { return new(real(s.Gauge.Polyakov)) }},
	{"polyakov_im", "POLYAKOV IM", "Polyakov loop, imaginary part,", "%.7f", true, func(s statsRow) *float64 { return new(imag(s.Gauge.Polyakov)) }},
	{"number", "NUMBER", "", whole, false, statsRow.number},
}

// whole is the format of a count, in TSV too.
const whole = "%.0f"

func (r statsRow) number() *float64 {
	if r.Number == nil {
		return nil
	}
	return new(float64(*r.Number))
}

// observables are the keys of the columns that can be drawn.
func observables() (keys []string) {
	for _, c := range statsColumns {
		if c.title != "" {
			keys = append(keys, c.key)
		}
	}
	return keys
}

// of returns nil where the record has no such number.
func (c statsColumn) of(s statsRow) *float64 {
	if c.gaugeOnly && s.Gauge == nil {
		return nil
	}
	return c.value(s)
}

func (c statsColumn) cell(s statsRow, format string) string {
	switch value := c.of(s); {
	case value == nil:
		return ""
	case c.format == whole:
		format = whole
	case strings.HasSuffix(format, "f") && math.Abs(*value) > 1e6:
		format = "%.6e" // or garbage would take 300 columns
	}
	return fmt.Sprintf(format, *c.of(s))
}

func printStatsTable(rows []statsRow, perSlice bool) error {
	if len(rows) == 0 {
		return nil
	}
	anyGauge := slices.ContainsFunc(rows, func(s statsRow) bool { return s.Gauge != nil })
	columns := slices.DeleteFunc(slices.Clone(statsColumns), func(c statsColumn) bool { return c.gaugeOnly && !anyGauge })
	out := bufio.NewWriter(os.Stdout)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "FILE\tRECORD")
	for _, c := range columns {
		fmt.Fprint(table, "\t", c.heading)
	}
	fmt.Fprintln(table)
	for _, s := range rows {
		fmt.Fprintf(table, "%s\t%d", plain.Line(s.File), s.Record)
		for _, c := range columns {
			fmt.Fprint(table, "\t", cmp.Or(c.cell(s, c.format), "-"))
		}
		if len(s.Mismatches) > 0 {
			fmt.Fprint(table, "  MISMATCH")
		}
		fmt.Fprintln(table)
	}
	if perSlice {
		fmt.Fprintln(table, "\nFILE\tRECORD\tT\tNORM2")
		printSlices(table, rows, plain.Line, "%.10g")
	}
	return cmp.Or(table.Flush(), out.Flush())
}

// printStatsTSV prints one table, as programs expect: with perSlice, that of the time slices.
func printStatsTSV(rows []statsRow, perSlice bool) error {
	out := bufio.NewWriter(os.Stdout)
	if perSlice {
		fmt.Fprintln(out, "file\trecord\tt\tnorm2")
		printSlices(out, rows, spreadsheetPath, "%v")
		return out.Flush()
	}
	fmt.Fprint(out, "file\trecord")
	for _, c := range statsColumns {
		fmt.Fprint(out, "\t", c.key)
	}
	fmt.Fprintln(out)
	for _, s := range rows {
		fmt.Fprintf(out, "%s\t%d", spreadsheetPath(s.File), s.Record)
		for _, c := range statsColumns {
			fmt.Fprint(out, "\t", c.cell(s, "%v"))
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}

func printSlices(out io.Writer, rows []statsRow, spell func(path string) string, format string) {
	for _, s := range rows {
		name := spell(s.File)
		for i, norm := range s.SliceNorms {
			fmt.Fprintf(out, "%s\t%d\t%d\t"+format+"\n", name, s.Record, s.FirstSlice+i, norm)
		}
	}
}

var (
	beginsAsText = regexp.MustCompile(`^(\pL|\.{0,2}/)`)
	wordOrDate   = regexp.MustCompile(`(?i)^(true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-./, \d]+)$`)
)

// spreadsheetPath puts ./ before a path that a spreadsheet would take for a
// formula, a number or a date. Unlike a quote, that leaves it the file's path.
func spreadsheetPath(path string) string {
	if !beginsAsText.MatchString(path) || wordOrDate.MatchString(path) {
		path = "./" + path
	}
	return plain.Line(path)
}
