package main

import (
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/qiofs/qiofs/records/report/plain"
)

// printColumns aligns a table without holding it, as text/tabwriter would: a file may have a million records.
// It calls rows twice, once to measure the cells and once to print them. It spells out their control codes.
func printColumns(out io.Writer, rows func(row func(cells ...string)) error) error {
	var widths []int
	err := rows(func(cells ...string) {
		for i, cell := range cells {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(plain.Line(cell)))
		}
	})
	if err != nil {
		return err
	}
	return rows(func(cells ...string) {
		last := len(cells) - 1
		for i, cell := range cells[:last] {
			// One monstrous cell must not widen a million rows.
			fmt.Fprintf(out, "%-*s  ", min(widths[i], widestColumn), plain.Line(cell))
		}
		fmt.Fprintln(out, plain.Line(cells[last]))
	})
}

const widestColumn = 200
