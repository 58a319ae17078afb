package main

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/help"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/convert/fermions"
	"github.com/qiofs/qiofs/records/store"
)

func fermionFlags() []cli.Flag {
	return slices.Concat(help.Grouped("Propagators, with --for",
		&cli.StringFlag{Name: "kappa", DefaultText: "the file's", Usage: "the hopping parameter `KAPPA`, to or from MILC"},
		&cli.StringFlag{Name: "time-boundary", Usage: "the `BOUNDARY` in time, to or from tmLQCD: periodic or antiperiodic"},
		&cli.StringFlag{Name: "source", DefaultText: "the file's", Usage: "the site `X,Y,Z,T` of the point source"},
		&cli.StringFlag{Name: "xml", TakesFile: true, Usage: "take the record's metadata, such as Chroma's <Propagator>, from `FILE`"},
		&cli.StringFlag{Name: "from", DefaultText: "the file's writer", Usage: "the `CODE` whose normalisation and boundary IN has: " + strings.Join(convert.Codes(), ", ")},
	), help.Grouped("Eigenvectors and other fermions",
		&cli.StringFlag{Name: "basis", DefaultText: "as stored", Usage: "turn each record to the gamma `BASIS`: " + listOfBases()},
		&cli.BoolFlag{Name: "pack", Usage: "make one record of all the vectors, as QUDA keeps them"},
		&cli.BoolFlag{Name: "unpack", Usage: "make a record of each vector, as MILC keeps them"},
		&cli.StringFlag{Name: "parity", Usage: "make half records whole, with zeros on all but the sites of this `PARITY`: even or odd"},
	))
}

func (r *flagReader) fermions() fermions.Options {
	c := r.c
	pick := func(flag string, choices ...string) string { return choices[r.choice(flag, slices.Clone(choices)...)] }
	o := fermions.Options{
		Basis: r.basis("basis"), From: c.String("from"), TimeBoundary: pick("time-boundary", "", "periodic", "antiperiodic"),
		Pack: c.Bool("pack"), Unpack: c.Bool("unpack"), Parity: pick("parity", "", "even", "odd"),
	}
	var err error
	if c.IsSet("kappa") {
		if o.Kappa, err = strconv.ParseFloat(strings.TrimSpace(c.String("kappa")), 64); err != nil || o.Kappa <= 0 {
			r.fail("--kappa: expected a number above 0, such as 0.12, found %q", c.String("kappa"))
		}
	}
	if c.IsSet("source") {
		o.Source = r.coordinates("source")
	}
	if c.IsSet("xml") {
		o.XML = r.metadata("xml")
	}
	return o
}

func (r *flagReader) coordinates(flag string) (site []int) {
	words := strings.Split(r.c.String(flag), ",")
	for _, word := range words {
		x, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || len(words) != 4 {
			r.fail("--%s: expected X,Y,Z,T, such as 0,0,0,8, found %q", flag, r.c.String(flag))
		}
		site = append(site, x)
	}
	return site
}

// metadata reads the file that a flag names. XML parsers allow nothing before the prolog.
func (r *flagReader) metadata(flag string) []byte {
	file, err := os.Open(r.c.String(flag))
	if err != nil {
		r.fail("--%s: %v", flag, err)
		return nil
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, store.MaxText))
	trimmed := bytes.TrimLeft(text, "\ufeff \t\r\n")
	switch {
	case err != nil:
		r.fail("--%s: %v", flag, err)
	case len(text) == store.MaxText:
		r.fail("--%s: %s is past the limit of %d bytes", flag, file.Name(), store.MaxText)
	case !bytes.HasPrefix(trimmed, []byte("<")):
		r.fail("--%s: %s is not XML in UTF-8", flag, file.Name())
	}
	return trimmed
}
