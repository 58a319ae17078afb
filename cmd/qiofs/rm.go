package main

import (
	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

func rmCommand() *cli.Command {
	return &cli.Command{
		Name: "rm", Usage: "remove records from a file, in one pass", ArgsUsage: "FILE RECORDS",
		UsageText: usage("rm FILE RECORDS", "rm eigenvectors.scidac 0,5,50-191"),
		Description: "RECORDS are numbers and inclusive ranges, such as 3, 0003 or 0,5,50-191. Later records move up. " +
			"All of them go or none does, and every other physical record is kept byte for byte. It needs room for the new file beside the old.",
		Flags:  readFlags(),
		Action: runRm,
	}
}

func runRm(c *cli.Context) error {
	flags := readFlagsOf(c, 2, 2)
	path, reading := c.Args().Get(0), flags.reading()
	chosen, err := store.ParseSelection(c.Args().Get(1))
	if err != nil {
		flags.fail("%v", err)
	}
	if flags.err != nil {
		return flags.err
	}
	w, err := ingest.OpenWriter(path, ingest.WriteOptions{Mode: ingest.Append, Reading: reading})
	if err != nil {
		return err
	}
	defer w.Close()
	ctx, stop := console.Interruptible()
	defer stop()
	report.Note(ctx, w.File().Notes()...)
	removed, err := w.RemoveAll(ctx, chosen)
	if err != nil {
		return explainInterruption(err, path)
	}
	console.Linef("%s: removed %s, and kept %d", path, count(removed, "record"), w.File().NumRecords())
	return nil
}
