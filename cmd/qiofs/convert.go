package main

import (
	"errors"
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
			"convert conf.nersc conf.ildg --lfn lfn://ensemble/conf.100",
			"convert conf.ildg conf.nersc --float 32 --rows 2",
			"convert conf.milc start --for openqcd --tile 2,2,2,2 --reunitarize",
			"convert prop.inverted.* prop.lime --for chroma --time-boundary periodic",
			"convert a.scidac b.scidac some.scidac --records 0,5,50-191",
			"convert field.scidac split.scidac --volumes multifile --grid 1,1,2,2"),
		Description: "Verifies each IN as it goes. Keeps dates, user XML and other programs' records, and says what it cannot keep. " +
			"OUT must not exist, and appears only when it is whole.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "for", Usage: "write what the `CODE` reads: " + strings.Join(convert.Codes(), ", ")},
			&cli.StringFlag{Name: "format", DefaultText: "by the ending of OUT, or lime", Usage: "`FORMAT` of OUT: " + strings.Join(convert.Formats(), ", ")},
			&cli.StringFlag{Name: "records", Usage: "keep only these `RECORDS`, such as 3 or 0,5,50-191, counted through all the inputs"},
			&cli.BoolFlag{Name: "salvage", Usage: "save the intact records of a damaged file, and leave out the rest"},
			&cli.BoolFlag{Name: "no-verify", Usage: "test neither checksums nor stored plaquettes"},
		}, grouped("Changing the field",
			&cli.StringFlag{Name: "float", Usage: "store floating-point numbers in `BITS`: 32 or 64"},
			&cli.IntFlag{Name: "rows", Usage: "store `N` rows of each link, in NERSC or ILDG", DefaultText: "as they are read"},
			&cli.BoolFlag{Name: "reunitarize", Usage: "project each link onto its group, and refuse one that is not near it"},
			&cli.StringFlag{Name: "tile", Usage: "repeat each field so many `TIMES` in each direction, such as 2,2,2,2"},
			timeFlag(),
		), fermionFlags(), packagingFlags(), grouped(groupPackaging, append(layoutFlags(),
			&cli.StringFlag{Name: "volumes", Value: "single", Usage: "write a volume for each node of --grid, unless the `FORMAT` is single: single, multifile or partfile"},
		)...), readFlags()),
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
	err := convert.Files(ctx, inputs, reading, out, options)
	if errors.Is(err, convert.ErrOptions) {
		return usagef(c, "%v", err)
	}
	return explainInterruption(err, out)
}

func (r *flagReader) conversion() convert.Options {
	c := r.c
	options := convert.Options{
		Packaging: r.packaging(), For: c.String("for"), Format: strings.ToLower(c.String("format")),
		Salvage: c.Bool("salvage"), NoVerify: c.Bool("no-verify"),
		Float: 32 * r.choice("float", "", "32", "64"), Rows: c.Int("rows"), Gauge: r.reading().Type == store.GaugeType,
		Times: r.timeRange(), Tile: r.extents("tile"), Reunitarize: c.Bool("reunitarize"),
	}
	options.Steps = []convert.Step{r.fermions().Step}
	if options.Format == "ildg" {
		r.fail("--format ildg: ILDG files are LIME, so give --ildg instead")
	}
	for _, name := range []string{"for", "format", "lfn"} {
		if c.IsSet(name) && c.String(name) == "" {
			r.fail("--%s: its value is empty", name)
		}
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
	r.followOrder(&options.Packaging)
	return options
}

// followOrder makes --order and --grid describe the new file, since a conversion has no view, or else refuses them.
func (r *flagReader) followOrder(p *packing.Packaging) {
	view := r.view()
	switch {
	case p.Volumes == packing.SingleFile && !p.Native && (view.Order != lattice.Lex || view.Grid != nil):
		r.fail("--order and --grid need --file-order native or --volumes: a plain file is always in rank order")
	case p.Volumes == packing.Partfile && view.Order != lattice.Lex:
		r.fail("--order %s would have no effect: a partfile is always in rank order", view.Order)
	case p.Native && p.Order != view.Order:
		r.fail("--file-order lex contradicts --order %s", view.Order)
	case p.Volumes == packing.Multifile && r.c.IsSet("order"):
		p.Native, p.Order = true, view.Order
	}
}
