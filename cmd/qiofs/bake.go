package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

func bakeCommand() *cli.Command {
	return &cli.Command{
		Name: "bake", Usage: "save a record's numbers in a file that many processes can map", ArgsUsage: "FILE N OUT",
		UsageText: usage("bake [options] FILE N OUT", "bake gauge.ildg 0 /dev/shm/gauge.array --order even-odd"),
		Description: "OUT is a 64-byte header, then the payload as the view shows it, counted as one element for each site. " +
			"It must not exist, and appears only once it is verified and sealed.",
		Flags:  slices.Concat(viewFlags(), []cli.Flag{noVerifyFlag()}, readFlags()),
		Action: runBake,
	}
}

func runBake(c *cli.Context) error {
	flags := readFlagsOf(c, 3, 3)
	path, out, options := c.Args().Get(0), c.Args().Get(2), flags.tree()
	n, err := store.ParseNumber(c.Args().Get(1))
	if err != nil {
		flags.fail("%v", err)
	}
	if flags.err != nil {
		return flags.err
	}
	file, err := openWithNotes(path, store.Options(options.Read))
	if err != nil {
		return err
	}
	defer file.Close()
	if n >= file.NumRecords() {
		return fmt.Errorf("%s: there is no record %d, as it has %s, numbered from 0", path, n, count(file.NumRecords(), "record"))
	}
	record := file.Record(n)
	view := field.View(options.View)
	shown, err := record.In(view)
	if err != nil {
		return fmt.Errorf("%s: record %d: %w", path, n, err)
	}
	ctx, stop := console.Interruptible()
	defer stop()
	ctx, finish := report.Begin(ctx, out, shown.Size())
	defer finish()
	return explainInterruption(record.Bake(ctx, out, view), out)
}
