package main

import (
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

func convertCommand() *cli.Command {
	return &cli.Command{
		Name: "convert", Usage: "copy any readable file to a new one in QIO's own layout", ArgsUsage: "IN OUT",
		UsageText: usage("convert [options] IN OUT", "convert checkpoint.lime gauge.ildg --ildg --lfn lfn://ensemble/gauge.100",
			"convert field.scidac split.scidac --volumes multifile --order even-odd --grid 1,1,2,2"),
		Description: "Verifies IN as it goes, keeps dates and user XML, and says what it cannot keep. OUT must not exist, and appears only when it is whole.",
		Flags: slices.Concat(packagingFlags(), []cli.Flag{
			&cli.StringFlag{Name: "volumes", Value: "single", Usage: "`FORMAT`: single, or multifile or partfile with a volume for each node of --grid"},
			&cli.BoolFlag{Name: "salvage", Usage: "save the intact records of a damaged file, and leave out the rest"},
		}, layoutFlags(), readFlags()),
		Action: runConvert,
	}
}

func runConvert(c *cli.Context) error {
	flags := readFlagsOf(c, 2, 2)
	options, reading := records.ConvertOptions{Packaging: flags.packaging(), Salvage: c.Bool("salvage")}, flags.reading()
	if flags.checkPackaging(options.Packaging); flags.err != nil {
		return flags.err
	}
	in, err := records.Open(c.Args().Get(0), reading)
	if err != nil {
		return err
	}
	defer in.Close()
	ctx, stop := interruptible()
	defer stop()
	var finish func()
	options.Progress, finish = startProgress(filepath.Base(c.Args().Get(1)), payloadBytes(in))
	notes, err := records.Convert(ctx, in, c.Args().Get(1), options)
	finish()
	for _, note := range notes {
		notef("%s", note)
	}
	return explainInterruption(err, c.Args().Get(1))
}

// checkPackaging refuses flags that would have no effect, since their user expects one.
func (r *flagReader) checkPackaging(p records.Packaging) {
	switch err := p.Validate(); {
	case err != nil:
		r.fail("%v", err)
	case p.Volumes == records.SingleFile && !p.Native && (p.Order != lattice.Lex || p.Grid != nil):
		r.fail("--order and --grid need --file-order native or --volumes: a plain file is always in rank order")
	case p.Volumes == records.Multifile && p.Order != lattice.Lex && !p.Native && r.c.IsSet("file-order"):
		r.fail("--file-order lex contradicts --order even-odd")
	}
}
