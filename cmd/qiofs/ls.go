package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/exit"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/report/plain"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

func lsCommand() *cli.Command {
	return &cli.Command{
		Name: "ls", Usage: "list a file's records, or many files", ArgsUsage: "FILE|DIR...",
		UsageText: usage("ls [options] FILE|DIR...", "ls propagator.scidac", "ls ensemble.tar --json", "ls gauge.ildg --raw"),
		Description: "One file gives a row for each record. Several files, a directory or an archive give a row for each file. " +
			"No payload is read, so only verify can tell that the data is sound.",
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print JSON; for one file, its info.json"},
			&cli.BoolFlag{Name: "raw", Usage: "list one file's physical records, by their names in raw/"},
			&cli.BoolFlag{Name: "xml", Usage: "with --json, add the XML of one file and of each of its records"},
		}, viewFlags(), readFlags()),
		Action: runLs,
	}
}

func runLs(c *cli.Context) error {
	flags := readFlagsOf(c, 1, -1)
	view, options := flags.view(), flags.reading()
	if flags.err != nil {
		return flags.err
	}
	ctx, stop := console.Interruptible()
	defer stop()
	many := c.NArg() > 1 || survey.IsDirectory(ctx, c.Args().First())
	listsRecords := !many && !c.Bool("raw")
	switch {
	case many && c.Bool("raw"):
		return usagef(c, "--raw lists the physical records of one file")
	case c.Bool("xml") && (!listsRecords || !c.Bool("json")):
		return usagef(c, "--xml goes with --json, for the records of one file")
	}
	for _, flag := range viewFlags() {
		if name := flag.Names()[0]; c.IsSet(name) && !listsRecords {
			console.Notef("--%s has no effect, as this list shows no payloads", name)
		}
	}
	if many {
		return listFiles(ctx, c.Args().Slice(), options, c.Bool("json"))
	}

	path := c.Args().First()
	job := survey.JobAt(ctx, path)
	file, err := store.OpenContext(ctx, path, options)
	stop() // printing does not watch for a signal
	if job != nil && errors.Is(err, fs.ErrNotExist) {
		return printUnsealedSet(filepath.Base(path), job, c.Bool("json"))
	} else if err != nil {
		return err
	}
	defer file.Close()
	listing := survey.Listing{File: file, Name: filepath.Base(path), View: view, Job: job, WithXML: c.Bool("xml")}
	if err := listing.Check(); err != nil && !c.Bool("raw") {
		return fmt.Errorf("%s: %w", path, err)
	}
	out := bufio.NewWriter(os.Stdout)
	err = printListing(out, listing, c.Bool("raw"), c.Bool("json"))
	if err := cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	console.Notes(file.Notes()...)
	return reportDamage(file.Damage())
}

// printUnsealedSet lists a new volume set, which has no files until its job seals it.
func printUnsealedSet(name string, job *ingest.JobStatus, json bool) error {
	if json {
		return console.JSON(struct {
			File    string              `json:"file"`
			Records []survey.RecordInfo `json:"records"`
			Job     *ingest.JobStatus   `json:"job"`
		}{name, []survey.RecordInfo{}, job})
	}
	_, err := fmt.Printf("%s: 0 records\n%s\n", plain.Line(name), job)
	return err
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

// reportDamage prints every message, the last of them as the command's error.
func reportDamage(damage []error) error {
	if len(damage) == 0 {
		return nil
	}
	for _, err := range damage[:len(damage)-1] {
		console.PrintError(err)
	}
	return exit.Errorf(exit.Damaged, "%v", damage[len(damage)-1])
}

// count has no commas, which scripts would stumble over.
func count(n int, noun string) string { return fmt.Sprint(n, " ", english.PluralWord(n, noun, "")) }
