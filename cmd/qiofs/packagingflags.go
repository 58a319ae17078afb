package main

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/help"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/packing"
)

func containerFlag() cli.Flag {
	return &cli.StringFlag{Name: "container", Value: "lime", Usage: "`FORMAT` of a new file: lime or dime"}
}

func packagingFlags() []cli.Flag {
	return help.Grouped(groupPackaging,
		&cli.BoolFlag{Name: "ildg", Usage: "write gauge fields as ILDG"},
		&cli.StringFlag{Name: "lfn", Usage: "ILDG logical file `NAME`; implies --ildg"},
		&cli.StringFlag{Name: "io-grid", Usage: "gather the nodes of a partfile into a grid of volumes with these `EXTENTS`, as QDP++'s -iogeom does"},
		&cli.StringFlag{
			Name: "file-order", DefaultText: "lex, but even-odd in a multifile",
			Usage: "site `ORDER` of a new file, where native is what --order and --grid give: lex or native",
		},
		&cli.StringFlag{Name: "chunk", Usage: "cut DIME data into chunks of `BYTES`, such as 65536 or 64MiB"},
	)
}

// packaging takes the grid of a set, and a native order, from the view.
func (r *flagReader) packaging() packing.Packaging {
	p := packing.Packaging{
		Container: packing.Container(r.choice("container", "lime", "dime")),
		Volumes:   packing.Volumes(r.choice("volumes", "single", "multifile", "partfile")),
		IOGrid:    r.extents("io-grid"), ILDG: r.c.Bool("ildg"), LFN: r.c.String("lfn"),
	}
	view := r.view()
	switch native := r.choice("file-order", "lex", "native") == 1; {
	case native:
		p.Native, p.Order, p.NodeOrder = true, view.Order, view.NodeOrder
	case r.c.IsSet("file-order") && p.Volumes == packing.Multifile:
		p.Native, p.Order = true, lattice.Lex
	}
	if p.Native || p.Volumes != packing.SingleFile {
		p.Grid = view.Grid
	}
	p.ChunkSize = parsed(r, "chunk", parseChunkSize)
	return p
}

func parseChunkSize(text string) (int64, error) {
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > math.MaxUint32 {
		return 0, fmt.Errorf("expected from 1 byte to just under 4 GiB, found %q", text)
	}
	return int64(size), nil
}
