package main

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/help"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/convert/fermions"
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
	return fermions.Options{
		Basis: r.basis("basis"), From: r.c.String("from"), TimeBoundary: r.word("time-boundary", "periodic", "antiperiodic"),
		Kappa: r.number("kappa", math.SmallestNonzeroFloat64, "a number above 0, such as 0.12"), Source: parsed(r, "source", parseSite),
		XML: parsed(r, "xml", readXML), Pack: r.c.Bool("pack"), Unpack: r.c.Bool("unpack"), Parity: r.word("parity", "even", "odd"),
	}
}

func parseSite(text string) (site []int, _ error) {
	words := strings.Split(text, ",")
	for _, word := range words {
		x, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || len(words) != 4 {
			return nil, fmt.Errorf("expected X,Y,Z,T, such as 0,0,0,8, found %q", text)
		}
		site = append(site, x)
	}
	return site, nil
}

// readXML drops what stands before the prolog, since XML parsers allow nothing there.
func readXML(path string) ([]byte, error) {
	text, err := readText(path)
	if text = bytes.TrimLeft(text, "\ufeff \t\r\n"); err == nil && !bytes.HasPrefix(text, []byte("<")) {
		err = fmt.Errorf("%s is not XML in UTF-8", path)
	}
	return text, err
}
