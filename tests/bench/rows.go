package main

import (
	"slices"

	"github.com/dustin/go-humanize"
)

// A row is one case of the table.
type row struct {
	name    string
	inputs  []string // what bench.make must provide besides the gauge field
	target  string   // for the ratio, unless it has a unit
	measure measurement
	lacks   string // what the case needs and this run does not have
}

func (b *bench) rows() []row {
	return slices.Concat(b.readRows(), b.commandRows(), b.basisRows(), b.writeRows(), b.jobRows(), b.ensembleRows(), b.pythonRows(), b.earlierRows(), b.memoryRows())
}

func comma(n int) string { return humanize.Comma(int64(n)) }

// earlierRows set this clone beside another build, to show that a change made nothing slower.
func (b *bench) earlierRows() []row {
	if *earlier == "" {
		return nil
	}
	against := func(name string, of func(program string) trial, inputs ...string) row {
		return row{name: "earlier: " + name, inputs: inputs, measure: b.speeds(b.gauge().Size(), of("qiofs"), "earlier", of("earlier"))}
	}
	return []row{
		against("read through a mount", func(program string) trial { return b.mountedBy(program, "gauge", evenOdd, b.dd(payload)) }),
		against("verify", func(program string) trial { return b.timed(program + " verify gauge") }),
		against("stats", func(program string) trial { return b.timed(program + " stats gauge") }),
		against("cat", func(program string) trial { return b.timed(catScript(program, "gauge", evenOdd) + " >/dev/null") }),
		against("put", b.putFolder, "folder"),
		against("copy in through a mount", b.copyIn, "folder"),
	}
}
