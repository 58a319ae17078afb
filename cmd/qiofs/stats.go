package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/survey"
)

func statsCommand() *cli.Command {
	return &cli.Command{
		Name: "stats", Usage: "measure the norm of any field, and the plaquette, link trace and unitarity of gauge fields", ArgsUsage: "FILE|DIR...",
		UsageText: usage("stats [options] FILE|DIR...", "stats ensemble/ --plot plaquette.svg", "stats propagator.scidac --per-t --tsv"),
		Description: "Prints a row for each record, and verifies checksums as it reads. Exits 3 if any file is damaged. " +
			"A stored plaquette that is wrong is shown, but only `qiofs verify --physics` fails on it.",
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "tsv", Usage: "print tab-separated values, with all digits"},
			&cli.BoolFlag{Name: "json", Usage: "print a list of JSON objects"},
			&cli.BoolFlag{Name: "per-t", Usage: "give the squared norm of each time slice"},
			&cli.StringFlag{Name: "plot", TakesFile: true, Usage: "draw the plaquettes, or the --per-t norms, in `FILE`.svg, .png or .pdf"},
			noVerifyFlag(),
		}, readFlags()),
		Action: runStats,
	}
}

func runStats(c *cli.Context) error {
	flags := readFlagsOf(c, 1, -1)
	options := survey.StatsOptions{Read: flags.reading(), PerSlice: c.Bool("per-t")}
	if c.Bool("tsv") && c.Bool("json") {
		flags.fail("choose one of --tsv and --json")
	}
	if c.IsSet("plot") && !slices.Contains(plotFormats, plotFormat(c.String("plot"))) {
		flags.fail("--plot: expected a name that ends in .svg, .png or .pdf, found %q", c.String("plot"))
	}
	if flags.err != nil {
		return flags.err
	}
	if err := checkPlotDirectory(c.String("plot")); err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	rows := []physics.Stats{}
	summary, err := survey.Measure(ctx, c.Args().Slice(), options, func(m survey.Measurement) error {
		printNotes(m.Notes)
		printNotes(m.Errors)
		rows = append(rows, m.Stats...)
		return nil
	})
	if err != nil {
		return plainInterruption(err)
	}
	stop() // printing and drawing do not watch for a signal
	if len(summary.Skipped) > 0 {
		notef("%s", skippedFiles(summary.Skipped))
	}
	switch {
	case c.Bool("json"):
		err = printJSON(rows)
	case c.Bool("tsv"):
		err = printStatsTSV(rows, options.PerSlice)
	default:
		err = printStatsTable(rows, options.PerSlice)
	}
	if err == nil && c.IsSet("plot") {
		err = writePlot(c.String("plot"), rows, options.PerSlice)
	}
	if err != nil && summary.Err() != nil {
		printError(err)
		return summary.Err()
	}
	return errors.Join(err, summary.Err())
}
