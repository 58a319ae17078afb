package console

import (
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/qiofs/qiofs/records/report/plain"
)

// Columns aligns a table without holding it, as text/tabwriter would: a file may have a million records.
// It calls rows twice, once to measure the cells and once to print them. It spells out their control codes.
func Columns(out io.Writer, rows func(row func(cells ...string)) error) error {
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

// JSON prints an indented document.
func JSON[T any](value T) error {
	text, err := plain.JSON(value)
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	return err
}

// Linef prints one line.
func Linef(format string, args ...any) { fmt.Println(plain.Line(fmt.Sprintf(format, args...))) }

// Closing ends a command's output with lines for people. They go to standard error if the rest is for a program.
func Closing(lines []string, isForProgram bool) {
	for _, line := range lines {
		if isForProgram {
			Remarkf("%s", line)
		} else {
			fmt.Println(plain.Line(line))
		}
	}
}

// A Screen is standard output with control codes spelled out.
type Screen struct{ inLine bool }

func (t *Screen) Write(p []byte) (int, error) {
	if len(p) > 0 {
		t.inLine = p[len(p)-1] != '\n'
	}
	_, err := io.WriteString(os.Stdout, plain.Lines(string(p)))
	return len(p), err
}

// EndLine keeps the prompt off the last line of a text that has no final newline.
func (t *Screen) EndLine() {
	if t.inLine {
		fmt.Println()
	}
}
