package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/help"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

func convertCommand() *cli.Command {
	return &cli.Command{
		Name: "convert", Usage: "copy a file or an ensemble into any format, or pick and join records", ArgsUsage: "IN... OUT",
		UsageText: usage("convert [options] IN... OUT",
			"convert conf.nersc conf.ildg --lfn lfn://ensemble/conf.100",
			"convert conf.ildg conf.nersc --float 32 --rows 2",
			"convert conf.milc start --for openqcd --tile 2,2,2,2 --reunitarize",
			"convert prop.inverted.* prop.lime --for chroma --time-boundary periodic",
			"convert ens up --name 'b.{n}.ildg' --lfn 'lfn://e/b.{n}' --qcdml template.xml",
			"convert bare.lime conf.ildg --type gauge --dims 4,4,4,4 --precision 64",
			"convert a.scidac b.scidac some.scidac --records 0,5,50-191",
			"convert field.scidac split.scidac --volumes multifile --grid 1,1,2,2"),
		Description: "Verifies each IN as it goes. Keeps dates, user XML and other programs' records, and says what it cannot keep. " +
			"OUT must not exist, and appears only when it is whole. In LIME, --type gauge makes ILDG. " +
			"If IN is a directory or an archive, each of its files is converted into the directory OUT, and a second run skips those that are done.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "for", Usage: "write what the `CODE` reads: " + strings.Join(convert.Codes(), ", ")},
			&cli.StringFlag{Name: "format", DefaultText: "by the ending of OUT, or lime", Usage: "`FORMAT` of OUT: " + strings.Join(convert.Formats(), ", ")},
			&cli.StringFlag{Name: "records", Usage: "keep only these `RECORDS`, such as 3 or 0,5,50-191, counted through all the inputs"},
			&cli.BoolFlag{Name: "salvage", Usage: "save the intact records of a damaged file, and leave out the rest"},
			&cli.BoolFlag{Name: "no-verify", Usage: "test neither checksums nor stored plaquettes"},
			&cli.StringFlag{Name: "qcdml", TakesFile: true, Usage: "write ILDG, and beside it the QCDml document OUT.xml, made from `TEMPLATE`"},
			&cli.BoolFlag{Name: "json", Usage: "print the input, output, status, notes and error of each new file as JSON"},
		}, help.Grouped("A whole ensemble",
			&cli.StringFlag{Name: "name", Usage: "name each new file by a `PATTERN` with {n} for its number, {n:05}, {name} or {dir}; --lfn takes those too"},
			shareFlag(),
		), help.Grouped("Changing the field",
			&cli.StringFlag{Name: "float", Usage: "store floating-point numbers in `BITS`: 32 or 64"},
			&cli.IntFlag{Name: "rows", Usage: "store `N` rows of each link, in NERSC or ILDG", DefaultText: "as they are read"},
			&cli.BoolFlag{Name: "reunitarize", Usage: "project each link onto its group, and refuse one that is not near it"},
			&cli.StringFlag{Name: "tile", Usage: "repeat each field so many `TIMES` in each direction, such as 2,2,2,2"},
			timeFlag(),
		), fermionFlags(), packagingFlags(), help.Grouped(groupPackaging, append(layoutFlags(),
			&cli.StringFlag{Name: "volumes", Value: "single", Usage: "write a volume for each node of --grid, unless the `FORMAT` is single: single, multifile or partfile"},
		)...), readFlags()),
		Action: runConvert,
	}
}

func runConvert(c *cli.Context) (err error) {
	flags := readFlagsOf(c, 2, -1)
	e := convert.Ensemble{Options: flags.conversion(), Reading: flags.reading(), Name: convert.Pattern(c.String("name")), Share: flags.share()}
	if flags.err != nil {
		return flags.err
	}
	if e.QCDml, err = readTemplate(c, "qcdml"); err != nil {
		return err
	}
	inputs, out := c.Args().Slice()[:c.NArg()-1], c.Args().Get(c.NArg()-1)
	ctx, stop := console.Interruptible()
	defer stop()
	if c.IsSet("name") || c.IsSet("node") || slices.ContainsFunc(inputs, func(path string) bool { return survey.IsDirectory(ctx, path) }) {
		err = convertEnsemble(ctx, e, inputs, out, c.Bool("json"))
	} else {
		err = convertOne(ctx, e, inputs, out, c.Bool("json"))
	}
	if errors.Is(err, convert.ErrOptions) {
		return usagef(c, "%v", err)
	}
	return err
}

func convertOne(ctx context.Context, e convert.Ensemble, inputs []string, out string, asJSON bool) error {
	result := convert.Result{Input: inputs[0], Output: out, Status: convert.Converted}
	heard := report.To(ctx, report.Listener{Note: func(text string) { result.Notes = append(result.Notes, text); console.Notes(text) }})
	if result.Err = explainInterruption(convert.Files(heard, inputs, e.Reading, out, e.Options), out); result.Err != nil {
		result.Status = convert.Failed
	}
	if !asJSON || errors.Is(result.Err, convert.ErrOptions) {
		return result.Err
	}
	return cmp.Or(result.Err, printConversions([]convert.Result{result}))
}

func convertEnsemble(ctx context.Context, e convert.Ensemble, inputs []string, out string, asJSON bool) error {
	log := &conversionLog{asJSON: asJSON, repeats: map[string]int{}}
	others, err := e.Convert(ctx, inputs, out, log.add)
	if len(others) > 0 {
		console.Remarkf("%s", skippedFiles(others))
	}
	switch {
	case errors.Is(err, context.Canceled):
		_ = log.end() // each failure has been named
		return fmt.Errorf("%s: interrupted; the files that it has are whole, and the same command does the rest", out)
	case err != nil:
		return err
	}
	return log.end()
}

func (r *flagReader) conversion() convert.Options {
	c := r.c
	options := convert.Options{
		Packaging: r.packaging(), For: c.String("for"), Format: strings.ToLower(c.String("format")),
		Salvage: c.Bool("salvage"), NoVerify: c.Bool("no-verify"),
		Float: r.bits("float"), Rows: c.Int("rows"), Gauge: r.reading().Type == store.GaugeType,
		Times: r.timeRange(), Tile: r.extents("tile"), Reunitarize: c.Bool("reunitarize"),
	}
	options.Steps = []convert.Step{r.fermions().Step}
	if options.Format == "ildg" {
		r.fail("--format ildg: ILDG files are LIME, so give --ildg instead")
	}
	r.choice("format", convert.Formats()...)
	for _, name := range []string{"for", "lfn", "name"} {
		if c.IsSet(name) && c.String(name) == "" {
			r.fail("--%s: its value is empty", name)
		}
	}
	if c.IsSet("rows") && options.Rows < 1 {
		r.fail("--rows: expected at least 1, found %d", options.Rows)
	}
	options.Records = parsed(r, "records", store.ParseSelection)
	r.followOrder(&options.Packaging)
	return options
}

// followOrder makes --order and --grid describe the new file, since a conversion has no view, or else refuses them.
func (r *flagReader) followOrder(p *packing.Packaging) {
	view := r.view()
	isPlain, asksForOrder := p.Volumes == packing.SingleFile && !p.Native, view.Order != lattice.Lex || view.Grid != nil
	switch {
	case isPlain && asksForOrder:
		r.fail("--order and --grid need --file-order native or --volumes: a plain file is always in rank order")
	case p.Volumes == packing.Partfile && view.Order != lattice.Lex:
		r.fail("--order %s would have no effect: a partfile is always in rank order", view.Order)
	case p.Native && p.Order != view.Order:
		r.fail("--file-order lex contradicts --order %s", view.Order)
	case p.Volumes == packing.Multifile && r.c.IsSet("order"):
		p.Native, p.Order = true, view.Order
	}
}
