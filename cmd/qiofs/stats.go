package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/help"
	"github.com/qiofs/qiofs/records/chain"
	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/survey"
)

func statsCommand() *cli.Command {
	return &cli.Command{
		Name: "stats", Usage: "measure the norm of any field, and the plaquette, link trace, Polyakov loop and unitarity of gauge fields", ArgsUsage: "FILE|DIR...",
		UsageText: usage("stats [options] FILE|DIR...", "stats ensemble/ --skip 50 --plot plaquette.svg", "stats propagator.scidac --per-t --tsv"),
		Description: "Prints a row for each record, and verifies checksums as it reads. Exits 3 if any file is damaged. " +
			"A stored plaquette that is wrong is shown, but only `qiofs verify --physics` fails on it. " +
			"For a Markov chain it ends with the plaquette's mean, its error and its integrated autocorrelation time, by Wolff's Gamma method.",
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "per-t", Usage: "give the squared norm of each time slice"},
			&cli.IntFlag{Name: "skip", DefaultText: "none", Usage: "leave the first `N` configurations of each chain out of its mean"},
			shareFlag(),
		}, help.Grouped(groupOutput,
			&cli.BoolFlag{Name: "tsv", Usage: "print tab-separated values, with all digits"},
			&cli.BoolFlag{Name: "json", Usage: "print a list of JSON objects"},
			&cli.StringFlag{Name: "plot", TakesFile: true, Usage: "draw the plaquettes, or the --per-t norms, in `FILE`.svg, .png or .pdf"},
			&cli.StringFlag{Name: "observable", DefaultText: "plaquette", Usage: "the `COLUMN` that --plot draws: " + strings.Join(observables(), ", ")},
		), help.Grouped(groupReading, noVerifyFlag()), readFlags()),
		Action: runStats,
	}
}

// A statsRow is one measured record, and its file's place in a chain.
type statsRow struct {
	physics.Stats
	chain.Place
	mean *chainMean // nil if the record is in none
}

// MarshalJSON adds the configuration's number and its chain to the object of the Stats.
func (r statsRow) MarshalJSON() ([]byte, error) {
	object, err := json.Marshal(r.Stats)
	more, moreErr := json.Marshal(struct {
		Number *int64     `json:"number"`
		Chain  *chainMean `json:"chain,omitempty"`
	}{r.Number, r.mean})
	return slices.Concat(bytes.TrimSuffix(object, []byte("}")), []byte(","), bytes.TrimPrefix(more, []byte("{"))), cmp.Or(err, moreErr)
}

func runStats(c *cli.Context) error {
	flags := readFlagsOf(c, 1, -1)
	options := survey.Options{Task: survey.Measure, Read: flags.reading(), PerSlice: c.Bool("per-t"), Share: flags.share()}
	switch {
	case c.Bool("tsv") && c.Bool("json"):
		flags.fail("choose one of --tsv and --json")
	case c.Int("skip") < 0:
		flags.fail("--skip: expected a number of configurations, found %d", c.Int("skip"))
	case options.Share.IsPart() && (c.IsSet("skip") || c.IsSet("plot")):
		flags.fail("--skip and --plot need all the files in one process, so leave out --node")
	}
	picture, err := flags.picture()
	if err != nil {
		return err
	}
	ctx, stop := console.Interruptible()
	defer stop()
	rows := []statsRow{}
	tally, interruption := survey.Run(ctx, c.Args().Slice(), options, func(r survey.Result) error {
		console.Notes(r.Errors...)
		for _, s := range r.Stats() {
			if rows = append(rows, statsRow{Stats: s}); s.SummedOver != "" {
				console.Remarkf("%s: the curve of record %d is the pion correlator, summed over the propagator's %s", s.File, s.Record, s.SummedOver)
			}
		}
		return nil
	})
	stop() // printing and drawing do not watch for a signal
	var means []*chainMean
	if interruption == nil && !options.Share.IsPart() {
		means = chainMeans(tally.Plaquettes(), c.Int("skip"))
	}
	byChain := map[string]*chainMean{}
	for _, mean := range means {
		byChain[mean.Name] = mean
	}
	for i := range rows {
		rows[i].Place = tally.Place(rows[i].File)
		rows[i].mean = byChain[rows[i].Chain]
	}
	if len(tally.Skipped) > 0 {
		console.Remarkf("%s", skippedFiles(tally.Skipped))
	}
	if err = printStats(c, rows); interruption != nil {
		return interruption
	}
	for _, mean := range means {
		console.Closing(mean.lines(), c.Bool("json") || c.Bool("tsv"))
	}
	if err == nil && picture.path != "" {
		err = picture.draw(rows)
	}
	return lastOf(err, tally.Err(false))
}

func printStats(c *cli.Context, rows []statsRow) error {
	switch {
	case c.Bool("json"):
		return console.JSON(rows)
	case c.Bool("tsv"):
		return printStatsTSV(rows, c.Bool("per-t"))
	}
	return printStatsTable(rows, c.Bool("per-t"))
}

// A chainMean is the mean plaquette of the configurations First to Last of a chain.
type chainMean struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	First int64  `json:"first"`
	Last  int64  `json:"last"`
	chain.Estimate
}

func chainMeans(chains []chain.Series, skip int) (means []*chainMean) {
	if len(chains) == 0 && skip > 0 {
		console.Notef("--skip has no effect, as there is no chain of numbered gauge configurations")
	}
	for _, whole := range chains {
		s := whole.Skip(skip)
		if len(s.Values) < 2 {
			console.Notef("%s: there is no mean, as --skip %d leaves %d of its %d configurations", s.Chain, skip, len(s.Values), len(whole.Values))
		} else if e := s.Estimate(); math.IsNaN(e.Error) || math.IsInf(e.Error, 0) {
			console.Notef("%s: there is no mean, as some of its plaquettes are absurdly large", s.Chain)
		} else {
			means = append(means, &chainMean{s.Chain, len(s.Values), s.Numbers[0], s.Numbers[len(s.Numbers)-1], e})
		}
	}
	return means
}

func (m *chainMean) lines() []string {
	lines := []string{
		fmt.Sprintf("%s: mean plaquette %.10f, error %.3g, integrated autocorrelation time %.2f +- %.2f configurations", m.Name, m.Mean, m.Error, m.Tau, m.TauError),
		fmt.Sprintf("  from %d configurations, numbers %d to %d in steps of %d, by Wolff's Gamma method with a window of %d", m.Count, m.First, m.Last, m.Step, m.Window),
	}
	if !m.IsReliable && m.Error > 0 {
		lines = append(lines, "  the chain is too short for that error to be trusted, or it still drifts: see --plot and --skip")
	}
	return lines
}
