package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/report/plain"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// A fileRow is one of many files that ls lists. A file that cannot be opened has no summary.
type fileRow struct {
	File string `json:"file"`
	*survey.Summary
	Job    *ingest.JobStatus `json:"job,omitempty"`
	Errors []string          `json:"errors,omitempty"`
	Notes  []string          `json:"notes,omitempty"`

	paths []string // of its volumes
}

// listFiles prints a row for each file. What is wrong with a file goes to standard error, after the table.
func listFiles(paths []string, options store.Options, json bool) error {
	rows := []fileRow{}
	listed := map[string]bool{}
	var skipped, damaged, unreadable int
	for _, entry := range survey.Walk(paths...) {
		if entry.Skipped {
			skipped++
			continue
		}
		if listed[filepath.Clean(entry.Path)] { // a pattern such as set.vol* names each volume
			continue
		}
		row, faults := summarise(entry, options)
		for _, path := range row.paths {
			listed[filepath.Clean(path)] = true
		}
		for _, err := range faults {
			row.Errors = append(row.Errors, err.Error())
		}
		if errors.Is(errors.Join(faults...), errs.ErrDamaged) {
			damaged++
		} else if len(faults) > 0 {
			unreadable++
		}
		rows = append(rows, row)
	}
	if err := printFileRows(rows, json); err != nil {
		return err
	}
	for _, row := range rows {
		printNotes(slices.Concat(row.Notes, row.Errors))
	}
	if skipped > 0 {
		notef("skipped %s of no lattice format", count(skipped, "file"))
	}
	switch {
	case damaged > 0:
		return exitError{exitDamaged, count(damaged, "damaged file")}
	case unreadable > 0:
		return exitError{exitFailure, count(unreadable, "path") + " could not be listed"}
	}
	return nil
}

func summarise(entry survey.Entry, options store.Options) (row fileRow, faults []error) {
	row.File = entry.Path
	if entry.Err != nil {
		return row, []error{entry.Err}
	}
	file, job, err := openWithJob(entry.Path, options)
	row.Job = job
	if err != nil {
		return row, []error{err}
	}
	defer file.Close()
	summary, err := survey.Summarise(file)
	if err != nil {
		return row, []error{err}
	}
	row.Summary, row.Notes, row.paths = &summary, file.Notes(), file.Paths()
	return row, file.Damage()
}

func printFileRows(rows []fileRow, json bool) error {
	if json {
		text, err := plain.JSON(rows)
		return printDocument(string(text), err)
	}
	out := bufio.NewWriter(os.Stdout)
	err := printColumns(out, func(row func(...string)) error {
		row("FILE", "FORMAT", "EXTENTS", "PRECISION", "RECORDS", "SIZE", "DATE")
		for _, r := range rows {
			if r.Summary == nil {
				row(r.File, "?", "?", "?", "?", "?", "?")
				continue
			}
			row(r.File, r.Format, cmp.Or(r.Extents.String(), "-"), cmp.Or(lattice.Extents(r.Precision).String(), "-"),
				strconv.Itoa(r.Records), humanize.IBytes(uint64(r.Size)), spellDate(*r.Summary))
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

// spellDate prefers the date that the file states, since copying changes the other.
func spellDate(s survey.Summary) string {
	if date, known := s.Created(); known {
		return date.Format(time.DateTime)
	}
	return cmp.Or(s.Date, s.Modified.Format(time.DateTime)+" (modified)")
}
