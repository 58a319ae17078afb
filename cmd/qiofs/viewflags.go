package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/help"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/field"
)

// layoutFlags are the part of a view that also applies to the order of sites in a new file.
func layoutFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "order", Value: "lex", Usage: "site `ORDER` within a node: lex or even-odd"},
		&cli.StringFlag{Name: "grid", Usage: "`EXTENTS` of the grid of nodes: the number of MPI processes in each direction, such as 1,1,2,2"},
	}
}

func viewFlags() []cli.Flag {
	return help.Grouped(groupView, append(layoutFlags(),
		&cli.StringFlag{Name: "layout", Usage: "arrange fields as the `CODE` keeps them in memory: " + strings.Join(field.Layouts(), ", ")},
		&cli.StringFlag{Name: "node-order", DefaultText: "the layout's, or x", Usage: "number the nodes with `AXIS` fastest: x, t or z"},
		&cli.StringFlag{Name: "float", DefaultText: "as stored", Usage: "`BITS` in each floating-point number: 32 or 64"},
		basisFlag(),
		timeFlag(),
		&cli.StringFlag{Name: "byte-order", Value: "host", Usage: "byte `ORDER`: host, big or little"},
	)...)
}

func timeFlag() cli.Flag {
	return &cli.StringFlag{Name: "t", DefaultText: "all", Usage: "read only the time slices `A:B`, from A up to but not including B"}
}

func (r *flagReader) timeRange() field.TimeRange { return parsed(r, "t", field.ParseTimeRange) }

// writtenView is the view of data that is to be written.
func (r *flagReader) writtenView() field.View {
	view := r.view()
	if err := view.CheckForWriting(); err != nil {
		r.fail("--t: %v", err)
	}
	return view
}

func (r *flagReader) view() field.View {
	asked := field.View{
		Order:     lattice.Order(r.choice("order", "lex", "even-odd")),
		Grid:      r.extents("grid"),
		ByteOrder: field.ByteOrder(r.choice("byte-order", "host", "big", "little")),
		Layout:    r.word("layout", field.Layouts()...),
		NodeOrder: lattice.AxisOrder(r.choice("node-order", "", "x", "t", "z")),
		Float:     r.bits("float"),
		Basis:     r.basis("basis"),
		Time:      r.timeRange(),
	}
	view, err := asked.Resolved()
	if err != nil || r.c.IsSet("order") && view.Order != asked.Order {
		r.fail("--order %s contradicts --layout %s, which has an order of its own", asked.Order, asked.Layout)
	}
	return view
}

func basisFlag() cli.Flag {
	return &cli.StringFlag{Name: "basis", DefaultText: "as stored", Usage: "gamma `BASIS` of fermions and propagators: " + listOfBases()}
}

func storedBasisFlag() cli.Flag {
	return &cli.StringFlag{Name: "stored-basis", DefaultText: "that of the file's writer", Usage: "gamma `BASIS` in the file: " + listOfBases()}
}

func listOfBases() string {
	names := spin.Bases()
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

// basis reads one of the two flags.
func (r *flagReader) basis(flag string) string {
	name, err := spin.Parse(r.c.String(flag))
	if err != nil || name == "" && r.c.IsSet(flag) {
		r.fail("--%s: expected %s, found %q", flag, listOfBases(), r.c.String(flag))
		return ""
	}
	return name
}
