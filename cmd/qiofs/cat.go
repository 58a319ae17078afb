package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/pipe"
	"github.com/qiofs/qiofs/fusefs"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/plain"
)

func catCommand() *cli.Command {
	return &cli.Command{
		Name: "cat", Usage: "print a file of the tree, with no mount", ArgsUsage: "FILE PATH",
		UsageText: usage("cat [options] FILE PATH",
			"cat gauge.ildg npy/0.npy -o gauge.npy", "cat gauge.ildg records/0000/payload --grid 1,1,2,2 --node 3 | ./solver"),
		Description: "Nothing of a payload is printed before its whole record is verified.",
		Flags: slices.Concat(viewFlags(), []cli.Flag{
			nodeFlag("print only node `N`'s slice of a payload or array; auto takes N from the MPI launcher or Slurm"),
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, TakesFile: true, Usage: "write to the new file `OUT`, which appears only once it is whole and verified"},
			&cli.BoolFlag{Name: "verdict-last", Hidden: true}, // for the Python package, which drops the bytes if cat fails
			noVerifyFlag(),
		}, readFlags()),
		Action: runCat,
	}
}

func runCat(c *cli.Context) error {
	flags := readFlagsOf(c, 2, 2)
	excerpt := fusefs.Excerpt{File: c.Args().Get(0), Name: c.Args().Get(1), Options: flags.tree()}
	if c.IsSet("node") {
		excerpt.Node = new(flags.node())
	}
	path := c.String("output")
	if c.IsSet("output") && path == "" {
		flags.fail("--output needs the name of a new file")
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && path != "-" {
		flags.fail("--output makes a new file, and %s is a directory, pipe or device; write to a pipe or device with >", path)
	}
	if flags.err != nil {
		return flags.err
	}
	if path != "" && path != "-" {
		ctx, stop := interruptible()
		defer stop()
		return explainInterruption(excerpt.Save(ctx, path), path)
	}
	// There is nothing to clean up, so signals keep their usual effect.
	ctx := report.To(context.Background(), report.Listener{Note: func(text string) { notef("%s", text) }})
	if isTerminal(os.Stdout) {
		screen := &terminal{}
		defer screen.endLine()
		return excerpt.Copy(ctx, screen)
	}
	if c.Bool("verdict-last") {
		return excerpt.Draft(ctx, pipe.Lender(os.Stdout))
	}
	return excerpt.Copy(ctx, pipe.Writer(os.Stdout))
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
