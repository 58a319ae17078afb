package main

import (
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/pipe"
	"github.com/qiofs/qiofs/fusefs"
	"github.com/qiofs/qiofs/records/report"
)

func catCommand() *cli.Command {
	return &cli.Command{
		Name: "cat", Usage: "print a record's numbers or metadata, with no mount", ArgsUsage: "FILE PATH",
		UsageText: usage("cat [options] FILE PATH",
			"cat gauge.ildg npy/0.npy -o gauge.npy", "cat gauge.ildg records/0000/payload --grid 1,1,2,2 --node 3 | ./solver"),
		Description: "PATH is any file that a mount would show: npy/N.npy, records/N/payload, records/N/record.xml, file.xml, propagator.npy and others.\n" +
			"Nothing of a payload is printed before its whole record is verified.",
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
		ctx, stop := console.Interruptible()
		defer stop()
		return explainInterruption(excerpt.Save(ctx, path), path)
	}
	// There is nothing to clean up, so signals keep their usual effect.
	ctx := report.Counting(console.Context(), nil) // a bar would get in the way of the output
	if console.IsTerminal(os.Stdout) {
		screen := &console.Screen{}
		defer screen.EndLine()
		return excerpt.Copy(ctx, screen)
	}
	if c.Bool("verdict-last") {
		return excerpt.Draft(ctx, pipe.Lender(os.Stdout))
	}
	return excerpt.Copy(ctx, pipe.Writer(os.Stdout))
}
