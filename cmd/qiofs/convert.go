package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/store"
)

func convertCommand() *cli.Command {
	return &cli.Command{
		Name: "convert", Usage: "copy, pick or join records into a new file of any format", ArgsUsage: "IN... OUT",
		UsageText: usage("convert [options] IN... OUT",
			"convert conf.nersc conf.ildg --ildg --lfn lfn://ensemble/conf.100",
			"convert conf.ildg conf.nersc --format nersc --float 32 --rows 2",
			"convert bare.lime conf.ildg --type gauge --dims 4,4,4,8 --precision 64",
			"convert a.scidac b.scidac some.scidac --records 0,5,50-191",
			"convert field.scidac split.scidac --volumes multifile --order even-odd --grid 1,1,2,2"),
		Description: "Verifies each IN as it goes. Keeps dates, user XML and other programs' records, and says what it cannot keep. " +
			"OUT must not exist, and appears only when it is whole.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "format", Value: "lime", Usage: "`FORMAT` of OUT: " + strings.Join(store.Formats(), ", ")},
			&cli.StringFlag{Name: "records", Usage: "keep only these `RECORDS`, such as 3 or 0,5,50-191, counted through all the inputs"},
			&cli.StringFlag{Name: "float", Usage: "store floating-point numbers in `BITS`: 32 or 64"},
			&cli.IntFlag{Name: "rows", Usage: "store `N` rows of each link, in NERSC or ILDG", DefaultText: "as they are read"},
			&cli.StringFlag{Name: "type", Usage: "with `TYPE` gauge, make a bare record a gauge field; in LIME that is ILDG"},
		}, packagingFlags(), []cli.Flag{
			&cli.StringFlag{Name: "volumes", Value: "single", Usage: "`FORMAT`: single, or multifile or partfile with a volume for each node of --grid"},
			&cli.BoolFlag{Name: "salvage", Usage: "save the intact records of a damaged file, and leave out the rest"},
			&cli.BoolFlag{Name: "no-verify", Usage: "test neither checksums nor stored plaquettes"},
		}, layoutFlags(), readFlags()),
		Action: runConvert,
	}
}

func runConvert(c *cli.Context) error {
	flags := readFlagsOf(c, 2, -1)
	options, reading := flags.conversion(), flags.reading()
	if flags.err != nil {
		return flags.err
	}
	inputs, out := c.Args().Slice()[:c.NArg()-1], c.Args().Get(c.NArg()-1)
	ctx, stop := interruptible()
	defer stop()
	var advance func(int64)
	finish := func() {}
	options.Expect = func(total int64) { advance, finish = startProgress(filepath.Base(out), total) }
	options.Progress = func(bytes int64) {
		if advance != nil {
			advance(bytes)
		}
	}
	notes, err := convert.Files(ctx, inputs, reading, out, options)
	finish()
	printNotes(notes)
	return explainInterruption(err, out)
}

func (r *flagReader) conversion() convert.Options {
	c := r.c
	options := convert.Options{
		Packaging: r.packaging(), Salvage: c.Bool("salvage"), NoVerify: c.Bool("no-verify"),
		Float: 32 * r.choice("float", "", "32", "64"), Rows: c.Int("rows"), Gauge: r.choice("type", "", "gauge") == 1,
	}
	if strings.EqualFold(c.String("format"), "ildg") {
		r.fail("--format ildg: ILDG files are LIME, so give --ildg instead")
	}
	if c.IsSet("format") {
		options.Format = store.Formats()[r.choice("format", store.Formats()...)]
	}
	if c.IsSet("rows") && options.Rows < 1 {
		r.fail("--rows: expected at least 1, found %d", options.Rows)
	}
	if c.IsSet("records") {
		selection, err := store.ParseSelection(c.String("records"))
		if err != nil {
			r.fail("--records: %v", err)
		}
		options.Records = selection
	}
	if err := options.Validate(); err != nil {
		r.fail("%v", err)
	}
	r.checkOrder(options.Packaging)
	return options
}

// checkOrder refuses flags that would have no effect, since their user expects one.
func (r *flagReader) checkOrder(p packing.Packaging) {
	switch {
	case p.Volumes == packing.SingleFile && !p.Native && (p.Order != lattice.Lex || p.Grid != nil):
		r.fail("--order and --grid need --file-order native or --volumes: a plain file is always in rank order")
	case p.Volumes == packing.Multifile && p.Order != lattice.Lex && !p.Native && r.c.IsSet("file-order"):
		r.fail("--file-order lex contradicts --order even-odd")
	}
}
