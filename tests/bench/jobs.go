package main

import (
	"bytes"
	"fmt"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

// jobRows show that a node's work does not grow with its job. Each node has one number.
func (b *bench) jobRows() []row {
	const few = 16
	many := max(2*few, b.smallRecords*16/100)
	nodesPerSecond := func(rate float64) string { return fmt.Sprintf("%.0f nodes/s", rate) }
	among := func(what string, again bool) row {
		return row{name: fmt.Sprintf("job: %s among %s", what, comma(many)), target: "about 1",
			measure: b.compare(nodesPerSecond, b.someNodes(many, again), fmt.Sprint("among ", few), b.someNodes(few, again))}
	}
	return []row{among("a node's first run", false), among("a node's rerun", true)}
}

// someNodes times a few processes of a job that has all its other nodes but the last.
func (b *bench) someNodes(nodes int, again bool) trial {
	const timed = 12
	extents := lattice.Extents{1, 1, 1, nodes}
	script := fmt.Sprintf("for n in $(seq 0 %d); do printf 12345678 | qiofs put new - --type real --grid %s --job j --node $n; done", timed-1, extents)
	first := timed
	if again {
		first = 0
	}
	return b.removing(func() float64 {
		job := records.Job{Path: b.path("new"), Name: "j", PutOptions: records.PutOptions{Create: true, Extents: extents}}
		for node := first; node < nodes-1; node++ {
			_, err := job.Put(b.ctx, node, records.Input{
				Reader: bytes.NewReader([]byte("12345678")), Description: records.Description{Element: dtype.Float64}, View: records.View{Grid: extents},
			})
			check(err)
		}
		return rate(timed, b.timed(script))()
	})
}
