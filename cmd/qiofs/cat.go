package main

import (
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/codec/plain"
	"github.com/qiofs/qiofs/fusefs"
)

func catCommand() *cli.Command {
	return &cli.Command{
		Name: "cat", Usage: "print a file of the tree, with no mount", ArgsUsage: "FILE PATH",
		UsageText: usage("cat [options] FILE PATH",
			"cat gauge.ildg npy/0000.npy > gauge.npy", "cat gauge.ildg records/0000/payload --grid 1,1,2,2 --node 3 > node3.bin"),
		Flags: slices.Concat(viewFlags(), []cli.Flag{
			&cli.IntFlag{Name: "node", DefaultText: "all", Usage: "print only node `N`'s slice of a payload, which cannot be verified"}, noVerifyFlag(),
		}, readFlags()),
		Action: func(c *cli.Context) error {
			flags := readFlagsOf(c, 2, 2)
			options := flags.tree()
			if flags.err != nil {
				return flags.err
			}
			var out io.Writer = os.Stdout
			if isTerminal(os.Stdout) {
				out = terminal{}
			}
			if c.IsSet("node") {
				return fusefs.CatNode(out, c.Args().Get(0), c.Args().Get(1), c.Int("node"), options)
			}
			return fusefs.Cat(out, c.Args().Get(0), c.Args().Get(1), options)
		},
	}
}

// terminal is standard output with control codes spelled out.
type terminal struct{}

func (terminal) Write(p []byte) (int, error) {
	_, err := io.WriteString(os.Stdout, plain.Lines(string(p)))
	return len(p), err
}
