package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/fusefs"
	"github.com/qiofs/qiofs/records/report/plain"
)

func catCommand() *cli.Command {
	return &cli.Command{
		Name: "cat", Usage: "print a file of the tree, with no mount", ArgsUsage: "FILE PATH",
		UsageText: usage("cat [options] FILE PATH",
			"cat gauge.ildg npy/0.npy > gauge.npy", "cat gauge.ildg records/0000/payload --grid 1,1,2,2 --node 3 > node3.bin"),
		Flags: slices.Concat(viewFlags(), []cli.Flag{
			nodeFlag("print only node `N`'s slice of a payload; auto takes N from the MPI launcher or Slurm"), noVerifyFlag(),
		}, readFlags()),
		Action: func(c *cli.Context) error {
			flags := readFlagsOf(c, 2, 2)
			options, node := flags.tree(), flags.node()
			if flags.err != nil {
				return flags.err
			}
			options.Note = func(note string) { notef("%s", note) }
			var out io.Writer = os.Stdout
			if isTerminal(os.Stdout) {
				screen := &terminal{}
				defer screen.endLine()
				out = screen
			}
			if c.IsSet("node") {
				return fusefs.CatNode(out, c.Args().Get(0), c.Args().Get(1), node, options)
			}
			return fusefs.Cat(out, c.Args().Get(0), c.Args().Get(1), options)
		},
	}
}

// terminal is standard output with control codes spelled out.
type terminal struct{ inLine bool }

func (t *terminal) Write(p []byte) (int, error) {
	if len(p) > 0 {
		t.inLine = p[len(p)-1] != '\n'
	}
	_, err := io.WriteString(os.Stdout, plain.Lines(string(p)))
	return len(p), err
}

// endLine keeps the prompt off the last line of a text that has no final newline.
func (t *terminal) endLine() {
	if t.inLine {
		fmt.Println()
	}
}
