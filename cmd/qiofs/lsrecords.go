package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report/plain"
	"github.com/qiofs/qiofs/records/survey"
)

// printHeading names the file, and counts what the table below lists.
func printHeading(out io.Writer, listing survey.Listing, counted string) {
	file := listing.File
	fmt.Fprintf(out, "%s: %s, extents %s, %s", plain.Line(listing.Name), file.Format(), cmp.Or(file.Extents().String(), "unknown"), counted)
	if volumes := len(file.Paths()); volumes > 1 {
		fmt.Fprintf(out, " in %d volumes", volumes)
	}
	if number, known := file.Number(); known && file.NumRecords() > 0 && field.Holds(file.Record(0).Description).Content == field.GaugeLinks {
		fmt.Fprintf(out, ", configuration %d", number)
	}
	fmt.Fprintln(out)
}

func printRecords(out io.Writer, listing survey.Listing) error {
	printHeading(out, listing, count(listing.File.NumRecords(), "record"))
	remarkable := false
	err := console.Columns(out, func(row func(...string)) error {
		row("RECORD", "KIND", "DATATYPE", "DTYPE", "SHAPE", "SIZE", "CHECKSUM")
		for r, err := range listing.Records() {
			if err != nil {
				return err
			}
			row(r.Name, r.Kind, cmp.Or(r.Datatype, "-"), r.Dtype, spellShape(r), humanize.IBytes(uint64(r.Size)), r.Checksum)
			remarkable = remarkable || len(remarks(r)) > 0 || r.BasisReason != ""
		}
		return nil
	})
	if err != nil || !remarkable {
		return err
	}
	var bases basisSummary
	defer bases.print(out)
	for r, err := range listing.Records() {
		if err != nil {
			return err
		}
		bases.add(r)
		for _, remark := range remarks(r) {
			fmt.Fprintln(out, r.Name, plain.Line(remark))
		}
	}
	return nil
}

func spellShape(r survey.RecordInfo) string {
	if r.LayoutError != "" {
		return "-"
	}
	return cmp.Or(lattice.Extents(r.Shape).String(), "scalar")
}

// remarks are what is said of a record below the table.
func remarks(r survey.RecordInfo) (lines []string) {
	if r.Reason != "" {
		lines = append(lines, "is opaque: "+r.Reason)
	}
	if r.LayoutError != "" {
		lines = append(lines, "has no payload in this view: "+r.LayoutError)
	}
	return lines
}

func printRaw(out io.Writer, listing survey.Listing) error {
	frames := listing.File.RawCount()
	printHeading(out, listing, count(frames, "physical record"))
	return console.Columns(out, func(row func(...string)) error {
		row("NAME", "BYTES", "TYPE")
		for n := range frames {
			raw := listing.Raw(n)
			row(raw.Name, strconv.FormatInt(raw.Size, 10), cmp.Or(raw.Type, "-"))
		}
		return nil
	})
}

// A basisSummary is what ls says of bases: a line for all the records that have one for the same reason.
type basisSummary struct{ groups []basisGroup }

type basisGroup struct {
	text, first, last string
	records           int
}

func (s *basisSummary) add(r survey.RecordInfo) {
	if r.BasisReason == "" {
		return
	}
	text := cmp.Or(r.Basis, "unknown") + ", since " + r.BasisReason
	at := slices.IndexFunc(s.groups, func(g basisGroup) bool { return g.text == text })
	if at < 0 {
		at, s.groups = len(s.groups), append(s.groups, basisGroup{text: text, first: r.Name})
	}
	s.groups[at].last = r.Name
	s.groups[at].records++
}

func (s *basisSummary) print(out io.Writer) {
	for _, g := range s.groups {
		records := "record " + g.first
		if g.records > 1 {
			records = fmt.Sprintf("%d records from %s to %s", g.records, g.first, g.last)
		}
		fmt.Fprintf(out, "gamma basis of %s: %s\n", records, g.text)
	}
}
