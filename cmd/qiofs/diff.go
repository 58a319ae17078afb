package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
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
	reading, tolerance, only := flags.reading(), flags.tolerance(), flags.recordPair()
	if flags.err != nil {
		return flags.err
	}
	readings := readingsToCompare(c.Args().Slice(), reading)
	a, b, err := openPair(c.Args().Slice(), readings[:])
	if err != nil {
		return err
	}
	defer a.Close()
	defer b.Close()
	ctx, stop := console.Interruptible()
	defer stop()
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

// openPair opens two files. If one leaves its extents open, as an array may, it is tried with the other's.
func openPair(paths []string, readings []store.Options) (a, b *store.File, _ error) {
	var files [2]*store.File
	var failures [2]error
	for i := range files {
		files[i], failures[i] = openWithNotes(paths[i], readings[i])
	}
	for i, other := range []*store.File{files[1], files[0]} {
		if failures[i] == nil || other == nil {
			continue
		}
		if errors.Is(failures[i], errs.ErrInvalid) && readings[i].Extents == nil {
			readings[i].Extents = other.Extents()
			if again, err := openWithNotes(paths[i], readings[i]); err == nil {
				files[i], failures[i] = again, nil
				continue
			}
		}
		other.Close()
	}
	return files[0], files[1], cmp.Or(failures[:]...)
}

func (r *flagReader) tolerance() float64 {
	// Fortran writes 1d-6.
	text := strings.Replace(strings.ToLower(strings.TrimSpace(r.c.String("tolerance"))), "d", "e", 1)
	tolerance, err := strconv.ParseFloat(text, 64)
	if err != nil || !(tolerance >= 0) || math.IsInf(tolerance, 0) {
		r.fail("--tolerance: expected a number of at least 0, such as 1e-6, found %q", r.c.String("tolerance"))
	}
	return tolerance
}

func (r *flagReader) recordPair() *[2]int {
	if !r.c.IsSet("record") {
		return nil
	}
	first, second, two := strings.Cut(r.c.String("record"), ",")
	if !two {
		second = first
	}
	var pair [2]int
	for i, text := range []string{first, second} {
		n, err := store.ParseNumber(text)
		if err != nil {
			r.fail("--record: expected a number or two, such as 3 or 3,0, found %q", r.c.String("record"))
		}
		pair[i] = n
	}
	return &pair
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

// readingsToCompare gives --stored-basis only to the file that needs it, since one basis for both would turn nothing.
func readingsToCompare(paths []string, reading store.Options) [2]store.Options {
	own := reading
	own.StoredBasis = ""
	if reading.StoredBasis == "" {
		return [2]store.Options{own, own}
	}
	switch first, second := showsBasis(paths[0], own), showsBasis(paths[1], own); {
	case first && !second:
		return [2]store.Options{own, reading}
	case second && !first:
		return [2]store.Options{reading, own}
	}
	return [2]store.Options{reading, reading}
}

func showsBasis(path string, reading store.Options) bool {
	if path == "-" { // it can be read only once
		return false
	}
	file, err := store.Open(path, reading)
	if err != nil {
		return false // the comparison will say why
	}
	defer file.Close()
	for n := range file.NumRecords() {
		if r := file.Record(n); field.HasSpin(r.Description) {
			return r.Basis != ""
		}
	}
	return false
}
