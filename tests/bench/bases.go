package main

import (
	"fmt"
	"slices"
)

// writePropagator takes the gauge field's numbers for a propagator of 32 bits, which has the most arithmetic for each byte.
func (b *bench) writePropagator(name string) {
	extents := slices.Clone(b.gaugeExtents)
	extents[3] /= 4
	b.sh(fmt.Sprintf("%s | qiofs put %s - --create --dims %s --type propagator --precision 32", catScript("qiofs", "gauge", "--float 32"), name, extents))
}

// basisRows change the gamma basis: one by moving components, and one by adding them.
func (b *bench) basisRows() (rows []row) {
	const stored = "--stored-basis degrand-rossi"
	for _, basis := range []string{"chiral", "ukqcd"} {
		rows = append(rows, row{name: "cat: a propagator in --basis " + basis, inputs: []string{"propagator"}, target: "0.5",
			measure: b.speeds(b.gauge().Size()/2, b.cat("propagator", stored+" --basis "+basis), "as stored", b.cat("propagator", stored))})
	}
	return rows
}
