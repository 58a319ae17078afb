package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/report/plain"
)

// A statsColumn is one measured number, for the table and for TSV.
type statsColumn struct {
	key, heading string
	format       string // in the table; TSV has all digits
	gaugeOnly    bool
	value        func(physics.Stats) *float64 // nil if the record has none
}

var statsColumns = []statsColumn{
	{"plaquette", "PLAQUETTE", "%.10f", true, func(s physics.Stats) *float64 { return &s.Gauge.Plaquette }},
	{"claimed_plaquette", "CLAIMED", "%.10g", true, func(s physics.Stats) *float64 { return s.ClaimedPlaquette }},
	{"plaquette_spatial", "SPATIAL", "%.7f", true, func(s physics.Stats) *float64 { return &s.Gauge.Spatial }},
	{"plaquette_temporal", "TEMPORAL", "%.7f", true, func(s physics.Stats) *float64 { return &s.Gauge.Temporal }},
	{"link_trace", "LINK TRACE", "%.10f", true, func(s physics.Stats) *float64 { return &s.Gauge.LinkTrace }},
	{"claimed_link_trace", "CLAIMED", "%.10g", true, func(s physics.Stats) *float64 { return s.ClaimedLinkTrace }},
	{"unitarity", "UNITARITY", "%.1e", true, func(s physics.Stats) *float64 { return &s.Gauge.Unitarity }},
	{"norm2", "NORM2", "%.10g", false, func(s physics.Stats) *float64 { return &s.Norm2 }},
	{"max_abs", "LARGEST", "%.6g", false, func(s physics.Stats) *float64 { return &s.Largest }},
}

// cell returns "" where the record has no such number.
func (c statsColumn) cell(s physics.Stats, format string) string {
	if c.gaugeOnly && s.Gauge == nil || c.value(s) == nil {
		return ""
	}
	if value := *c.value(s); strings.HasSuffix(format, "f") && (value > 1e6 || value < -1e6) {
		format = "%.6e" // or garbage would take 300 columns
	}
	return fmt.Sprintf(format, *c.value(s))
}

func printStatsTable(rows []physics.Stats, perSlice bool) error {
	if len(rows) == 0 {
		return nil
	}
	anyGauge := slices.ContainsFunc(rows, func(s physics.Stats) bool { return s.Gauge != nil })
	columns := slices.DeleteFunc(slices.Clone(statsColumns), func(c statsColumn) bool { return c.gaugeOnly && !anyGauge })
	out := bufio.NewWriter(os.Stdout)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "FILE\tRECORD")
	for _, c := range columns {
		fmt.Fprint(table, "\t", c.heading)
	}
	fmt.Fprintln(table, "\tNOT FINITE")
	for _, s := range rows {
		fmt.Fprintf(table, "%s\t%d", plain.Line(s.File), s.Record)
		for _, c := range columns {
			fmt.Fprint(table, "\t", cmp.Or(c.cell(s, c.format), "-"))
		}
		fmt.Fprintf(table, "\t%d", s.NotFinite)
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
func printStatsTSV(rows []physics.Stats, perSlice bool) error {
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
	fmt.Fprintln(out, "\tnot_finite")
	for _, s := range rows {
		cells := []string{spreadsheetPath(s.File), strconv.Itoa(s.Record)}
		for _, c := range statsColumns {
			cells = append(cells, c.cell(s, "%v"))
		}
		fmt.Fprintf(out, "%s\t%d\n", strings.Join(cells, "\t"), s.NotFinite)
	}
	return out.Flush()
}

func printSlices(out io.Writer, rows []physics.Stats, spell func(path string) string, format string) {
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
