package main

import (
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

var (
	siteTypes  = []string{"gauge", "matrix", "vector", "fermion", "propagator", "complex", "real", "int"}
	siteShapes = map[string][]int{"gauge": {4, 3, 3}, "matrix": {3, 3}, "vector": {3}, "fermion": {4, 3}, "propagator": {4, 4, 3, 3}}
)

func binxCommand() *cli.Command {
	return &cli.Command{
		Name: "binx", Usage: "print a binx.xml to start from",
		UsageText: usage("binx --dims EXTENTS --type TYPE [options]", "binx --dims 4,4,4,8 --type gauge > out/records/mine/binx.xml"),
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "dims", Usage: "`EXTENTS` of the lattice, x first"},
		}, siteFlags(), viewFlags()),
		Action: runBinX,
	}
}

// siteFlags say what each site of a new field holds.
func siteFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "type", Value: "gauge", Usage: "`TYPE` of a site: " + strings.Join(siteTypes, ", ")},
		&cli.StringFlag{Name: "precision", Usage: "`BITS` in a word: 32 or 64", DefaultText: "64, but 32 for int"},
		&cli.IntFlag{Name: "count", Value: 1, Usage: "`N` of that type on each site"},
	}
}

// described returns the field that siteFlags give, as the view of viewFlags shows it.
func (r *flagReader) described(extents lattice.Extents) (records.Description, records.View) {
	view, siteType, count := r.view(), siteTypes[r.choice("type", slices.Clone(siteTypes)...)], r.c.Int("count")
	element := elementFor(siteType, r.wordSize())
	switch {
	case count < 1:
		r.fail("--count: expected at least 1, found %d", count)
	case extents == nil:
		r.fail("give the lattice's extents, as in --dims 4,4,4,8")
	}
	if r.err != nil {
		return records.Description{}, view
	}
	description, err := records.DescribeFields(extents, element, siteShapes[siteType], count)
	if err == nil {
		description, err = description.In(view)
	}
	if err != nil {
		r.fail("%v", err)
	}
	return description, view
}

func runBinX(c *cli.Context) error {
	flags := readFlagsOf(c, 0, 0)
	description, view := flags.described(flags.extents("dims"))
	if flags.err != nil {
		return flags.err
	}
	text, err := description.BinX(view)
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	return err
}

func elementFor(siteType string, wordSize int) dtype.Type {
	word := dtype.Float64
	if wordSize == 4 {
		word = dtype.Float32
	}
	switch {
	case siteType == "int" && wordSize == 8:
		return dtype.Int64
	case siteType == "int":
		return dtype.Int32
	case siteType == "real":
		return word
	}
	element, _ := word.Complex()
	return element
}
