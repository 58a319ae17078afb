package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/report/plain"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

func lsCommand() *cli.Command {
	return &cli.Command{
		Name: "ls", Usage: "list a file's records, or many files", ArgsUsage: "FILE|DIR...",
		UsageText: usage("ls [options] FILE|DIR...", "ls propagator.scidac", "ls ensemble/ --json", "ls gauge.ildg --raw"),
		Description: "One file gives a row for each record. Several files, or a directory, give a row for each file. " +
			"No payload is read, so only verify can tell that the data is sound.",
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print JSON; for one file, its info.json"},
			&cli.BoolFlag{Name: "raw", Usage: "list one file's physical records, by their names in raw/"},
		}, viewFlags(), readFlags()),
		Action: runLs,
	}
}

func runLs(c *cli.Context) error {
	flags := readFlagsOf(c, 1, -1)
	view, options := flags.view(), flags.reading()
	path := c.Args().First()
	many := c.NArg() > 1 || isDirectory(path)
	if many && c.Bool("raw") {
		flags.fail("--raw lists the physical records of one file")
	}
	if flags.err != nil {
		return flags.err
	}
	for _, flag := range viewFlags() {
		if name := flag.Names()[0]; c.IsSet(name) && (many || c.Bool("raw")) {
			notef("--%s has no effect, as this list shows no payloads", name)
		}
	}
	if many {
		return listFiles(c.Args().Slice(), options, c.Bool("json"))
	}

	file, job, err := openWithJob(path, options)
	if err != nil {
		return err
	}
	defer file.Close()
	listing := survey.Listing{File: file, Name: filepath.Base(path), View: view, Job: job}
	if err := listing.Check(); err != nil && !c.Bool("raw") {
		return fmt.Errorf("%s: %w", path, err)
	}
	out := bufio.NewWriter(os.Stdout)
	err = printListing(out, listing, c.Bool("raw"), c.Bool("json"))
	if err := cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	printNotes(file.Notes())
	return reportDamage(file.Damage())
}

// openWithJob also finds the job that is writing to a file. It may be why the file is not there yet.
func openWithJob(path string, options store.Options) (*store.File, *ingest.JobStatus, error) {
	job, jobErr := ingest.PendingJob(path)
	file, err := store.Open(path, options)
	switch {
	case err != nil && job != nil:
		return nil, job, fmt.Errorf("%w; %s", err, job)
	case err != nil:
		return nil, nil, err
	case jobErr != nil: // the records can be listed all the same
		printError(jobErr)
		return file, nil, nil
	}
	return file, job, nil
}

func printListing(out io.Writer, listing survey.Listing, raw, json bool) error {
	switch {
	case raw && json:
		return listing.WriteRawJSON(out)
	case raw:
		return printRaw(out, listing)
	case json:
		return listing.WriteJSON(out)
	}
	err := printRecords(out, listing)
	if err == nil && listing.Job != nil {
		fmt.Fprintln(out, listing.Job)
	}
	return err
}

// printHeading names the file, and counts what the table below lists.
func printHeading(out io.Writer, listing survey.Listing, counted string) {
	file := listing.File
	fmt.Fprintf(out, "%s: %s, extents %s, %s", plain.Line(listing.Name), file.Format(), cmp.Or(file.Extents().String(), "unknown"), counted)
	if volumes := len(file.Paths()); volumes > 1 {
		fmt.Fprintf(out, " in %d volumes", volumes)
	}
	fmt.Fprintln(out)
}

func printRecords(out io.Writer, listing survey.Listing) error {
	printHeading(out, listing, count(listing.File.NumRecords(), "record"))
	remarkable := false
	err := printColumns(out, func(row func(...string)) error {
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
	return printColumns(out, func(row func(...string)) error {
		row("NAME", "BYTES", "TYPE")
		for n := range frames {
			raw := listing.Raw(n)
			row(raw.Name, strconv.FormatInt(raw.Size, 10), cmp.Or(raw.Type, "-"))
		}
		return nil
	})
}

// reportDamage prints every message, the last of them as the command's error.
func reportDamage(damage []error) error {
	if len(damage) == 0 {
		return nil
	}
	for _, err := range damage[:len(damage)-1] {
		printError(err)
	}
	return exitError{exitDamaged, damage[len(damage)-1].Error()}
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// count has no commas, which scripts would stumble over.
func count(n int, noun string) string { return fmt.Sprint(n, " ", english.PluralWord(n, noun, "")) }
