package main

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/records/field"
)

var (
	siteTypes  = []string{"gauge", "matrix", "vector", "fermion", "propagator", "complex", "real", "int"}
	siteShapes = map[string][]int{"gauge": {4, 3, 3}, "matrix": {3, 3}, "vector": {3}, "fermion": {4, 3}, "propagator": {4, 4, 3, 3}}
)

func binxCommand() *cli.Command {
	return &cli.Command{
		Name: "binx", Usage: "print a binx.xml, which describes the type and shape of new data",
		UsageText: usage("binx --dims EXTENTS --type TYPE [options]", "binx --dims 4,4,4,8 --type gauge > out/records/mine/binx.xml"),
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "dims", Usage: "`EXTENTS` of the lattice, x first"},
			storedBasisFlag(),
		}, siteFlags(), viewFlags()),
		Action: runBinX,
	}
}

// siteFlags say what each site of a new field holds.
func siteFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "type", Value: "gauge", Usage: "`TYPE` of a site: " + strings.Join(siteTypes, ", ")},
		&cli.StringFlag{Name: "precision", Usage: "`BITS` in each real number: 32 or 64", DefaultText: "64, but 32 for int"},
		&cli.IntFlag{Name: "count", Value: 1, Usage: "`N` of that type on each site"},
	}
}

// site returns what siteFlags say, as a description that still lacks its extents.
func (r *flagReader) site() field.Description {
	siteType := siteTypes[r.choice("type", siteTypes...)]
	d := field.Description{Element: elementFor(siteType, r.bits("precision")), Shape: siteShapes[siteType]}
	switch count := r.c.Int("count"); {
	case count < 1:
		r.fail("--count: expected at least 1, found %d", count)
	case count > 1:
		d.Shape, d.Datacount = append([]int{count}, d.Shape...), count
	}
	return d
}

func runBinX(c *cli.Context) error {
	flags := readFlagsOf(c, 0, 0)
	extents, view, site := flags.extents("dims"), flags.writtenView(), flags.site()
	site.Basis = cmp.Or(view.Basis, flags.basis("stored-basis")) // BinX tells only of the payload
	if extents == nil {
		flags.fail("give the lattice's extents, as in --dims 4,4,4,8")
	}
	if flags.err != nil {
		return flags.err
	}
	site.Extents = extents
	description, err := field.Completed(site, extents)
	if err != nil {
		return usagef(c, "%v", err)
	}
	text, err := description.BinX(view)
	if err != nil {
		return usagef(c, "%v", err)
	}
	_, err = os.Stdout.Write(text)
	return err
}

func elementFor(siteType string, bits int) dtype.Type {
	word := dtype.Float64
	if bits == 32 {
		word = dtype.Float32
	}
	switch {
	case siteType == "int" && bits == 64:
		return dtype.Int64
	case siteType == "int":
		return dtype.Int32
	case siteType == "real":
		return word
	}
	element, _ := word.Complex()
	return element
}
