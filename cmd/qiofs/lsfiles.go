package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/plain"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// A fileRow is one of many files that ls lists. A file that cannot be opened has no summary.
type fileRow struct {
	File   string        `json:"file"`
	Status survey.Status `json:"status"`
	Number *int64        `json:"number"`
	*survey.Summary
	Job    *ingest.JobStatus `json:"job,omitempty"`
	Errors []string          `json:"errors,omitempty"`
	Notes  []string          `json:"notes,omitempty"`
}

// listFiles prints a row for each file. What is wrong or odd goes to standard error, after the table.
func listFiles(ctx context.Context, paths []string, options store.Options, json bool) error {
	rows := []fileRow{}
	ctx, notes := report.Collect(ctx)
	tally, err := survey.Run(ctx, paths, survey.Options{Task: survey.List, Read: options}, func(r survey.Result) error {
		rows = append(rows, fileRow{File: r.File, Status: r.Status, Summary: r.Summary, Job: r.Job, Errors: r.Errors, Notes: r.Notes})
		report.Note(ctx, r.Errors...)
		return nil
	})
	for i := range rows {
		rows[i].Number = tally.Place(rows[i].File).Number
	}
	if err := cmp.Or(printFileRows(rows, json), err); err != nil {
		return err
	}
	console.Notes(notes()...)
	if len(tally.Skipped) > 0 {
		console.Remarkf("skipped %s of no lattice format", count(len(tally.Skipped), "file"))
	}
	return tally.Err(false)
}

func printFileRows(rows []fileRow, json bool) error {
	if json {
		return console.JSON(rows)
	}
	out := bufio.NewWriter(os.Stdout)
	err := console.Columns(out, func(row func(...string)) error {
		row("FILE", "FORMAT", "EXTENTS", "PRECISION", "RECORDS", "SIZE", "DATE", "NUMBER")
		for _, r := range rows {
			if r.Summary == nil {
				row(r.File, "?", "?", "?", "?", "?", "?", cmp.Or(spellNumber(r.Number), "-"))
				continue
			}
			row(r.File, r.Format, cmp.Or(r.Extents.String(), "-"), cmp.Or(lattice.Extents(r.Precision).String(), "-"),
				strconv.Itoa(r.Records), humanize.IBytes(uint64(r.Size)), spellDate(*r.Summary), cmp.Or(spellNumber(r.Number), "-"))
		}
		return nil
	})
	for _, r := range rows {
		if r.Job != nil {
			fmt.Fprintf(out, "%s: %s\n", plain.Line(r.File), r.Job)
		}
	}
	return cmp.Or(err, out.Flush())
}

// spellNumber gives "" for a configuration that has no number.
func spellNumber(number *int64) string {
	if number == nil {
		return ""
	}
	return strconv.FormatInt(*number, 10)
}

// spellDate prefers the date that the file states, since copying changes the other.
func spellDate(s survey.Summary) string {
	if date, known := s.Created(); known {
		return date.Format(time.DateTime)
	}
	return cmp.Or(s.Date, s.Modified.Format(time.DateTime)+" (modified)")
}
