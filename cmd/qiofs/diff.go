package main

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/store"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name: "diff", Usage: "compare the numbers in two files, whatever their formats, orders, precisions and gamma bases", ArgsUsage: "A B",
		UsageText: usage("diff [options] A B", "diff conf.nersc conf.ildg --tolerance 1e-6"),
		Description: "Compares the records in pairs, or two propagators as wholes. --stored-basis is for the file that does not show its own. " +
			"Exits 0 if no two numbers differ by more than the tolerance, 1 if they do, and 3 if a file is damaged.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "tolerance", Value: "0", Usage: "allow numbers to differ by `X`"},
			&cli.StringFlag{Name: "record", Usage: "compare only record `N` of each; N,M is record N of A and record M of B"},
			noVerifyFlag(),
		}, readFlags()),
		Action: runDiff,
	}
}

func runDiff(c *cli.Context) error {
	flags := readFlagsOf(c, 2, 2)
	reading, only := flags.reading(), parsed(flags, "record", parseRecordPair)
	tolerance := flags.number("tolerance", 0, "a number of at least 0, such as 1e-6")
	if flags.err != nil {
		return flags.err
	}
	ctx, stop := console.Interruptible()
	defer stop()
	a, b, err := physics.OpenPair(ctx, [2]string(c.Args().Slice()), reading)
	if err != nil {
		return err
	}
	defer a.Close()
	defer b.Close()
	differences, err := physics.Diff(ctx, a, b, only)
	out, largest := bufio.NewWriter(os.Stdout), 0.0
	for _, d := range differences {
		fmt.Fprintln(out, describeDifference(d))
		if !d.Sources {
			largest = max(largest, d.Largest)
		}
	}
	if err := cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	if largest > tolerance {
		return fmt.Errorf("the files differ by more than the tolerance of %g", tolerance)
	}
	return nil
}

func parseRecordPair(text string) (*[2]int, error) {
	first, second, two := strings.Cut(text, ",")
	if !two {
		second = first
	}
	a, errA := store.ParseNumber(first)
	b, errB := store.ParseNumber(second)
	if errA != nil || errB != nil {
		return nil, fmt.Errorf("expected a number or two, such as 3 or 3,0, found %q", text)
	}
	return &[2]int{a, b}, nil
}

func describeDifference(d physics.Difference) string {
	text := fmt.Sprintf("record %d: ", d.Records[0])
	if d.Records[1] != d.Records[0] {
		text = fmt.Sprintf("records %d and %d: ", d.Records[0], d.Records[1])
	}
	if d.Propagators {
		text = "propagators: "
	}
	switch {
	case d.Opaque && d.Largest == 0:
		return text + "opaque, and equal byte for byte"
	case d.Opaque:
		return text + "opaque, and the bytes differ"
	case d.Largest == 0:
		text += "equal, largest difference 0"
	default:
		text += fmt.Sprintf("largest difference %.6g", d.Largest)
	}
	if d.Site != nil {
		text += " at site " + lattice.Extents(d.Site).String()
	}
	if len(d.Index) > 0 {
		text += fmt.Sprintf(", element [%s]", lattice.Extents(d.Index))
	}
	if math.IsInf(d.Largest, 0) {
		text += ", where a number is not finite"
	}
	if d.Sources && d.Largest > 0 {
		text += "; it is a source, so it does not count for the propagator"
	}
	if d.NotFinite > 0 {
		text += fmt.Sprintf("; both have the same NaN or infinity in %s", count(int(d.NotFinite), "place"))
	}
	return text
}
