package main

import (
	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

func layoutFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "order", Value: "lex", Usage: "site `ORDER` within a node: lex or even-odd"},
		&cli.StringFlag{Name: "grid", Usage: "`EXTENTS` of the grid of nodes, such as 1,1,2,2"},
	}
}

func viewFlags() []cli.Flag {
	return append(layoutFlags(), &cli.StringFlag{Name: "byte-order", Value: "host", Usage: "byte `ORDER`: host, big or little"})
}

func (r *flagReader) view() records.View {
	return records.View{
		Order:     lattice.Order(r.choice("order", "lex", "even-odd")),
		Grid:      r.extents("grid"),
		ByteOrder: records.ByteOrder(r.choice("byte-order", "host", "big", "little")),
	}
}
