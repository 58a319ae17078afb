package main

import (
	"math"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/records/packing"
)

func containerFlag() cli.Flag {
	return &cli.StringFlag{Name: "container", Value: "lime", Usage: "`FORMAT` of a new file: lime or dime"}
}

func packagingFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "file-order", Value: "lex", Usage: "site `ORDER` of a new file: lex, or native as --order and --grid give it"},
		&cli.StringFlag{Name: "chunk", Usage: "cut DIME data into chunks of `BYTES`, such as 65536 or 64MiB"},
		&cli.BoolFlag{Name: "ildg", Usage: "write gauge fields as ILDG"},
		&cli.StringFlag{Name: "lfn", Usage: "ILDG logical file `NAME`; implies --ildg"},
	}
}

func (r *flagReader) packaging() packing.Packaging {
	view := r.view()
	p := packing.Packaging{
		Container: packing.Container(r.choice("container", "lime", "dime")),
		Volumes:   packing.Volumes(r.choice("volumes", "single", "multifile", "partfile")),
		Native:    r.choice("file-order", "lex", "native") == 1,
		Order:     view.Order, Grid: view.Grid, ILDG: r.c.Bool("ildg"), LFN: r.c.String("lfn"),
	}
	if r.c.IsSet("chunk") {
		size, err := humanize.ParseBytes(r.c.String("chunk"))
		if p.ChunkSize = int64(size); err != nil || size == 0 || size > math.MaxUint32 {
			r.fail("--chunk: expected from 1 byte to just under 4 GiB, found %q", r.c.String("chunk"))
		}
	}
	return p
}
