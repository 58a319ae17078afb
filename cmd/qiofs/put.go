package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/help"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/store"
)

func putCommand() *cli.Command {
	return &cli.Command{
		Name: "put", Usage: "add records with no mount, from one process or from many hosts", ArgsUsage: "FILE SOURCE...",
		UsageText: usage("put [options] FILE SOURCE...", "put new.ildg links.npy --create",
			"put out.scidac - --type gauge --layout quda --grid 2,2,2,4 --job run7 --node auto", "put out.scidac --job run7 --finish"),
		Description: "A SOURCE is a record's folder, an .npy array or bare bytes; - is standard input. " +
			"Bare bytes are described as for `qiofs binx`, or by --binx. All the records are stored together or not at all. " +
			"A gauge field's plaquette is printed, and links that are not finite are refused. " +
			"With --job, each process writes the sites of one node, and the last to finish seals the record.",
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "create", Usage: "make FILE, which must not exist"},
			&cli.BoolFlag{Name: "append", Usage: "make FILE if it does not exist"},
			&cli.BoolFlag{Name: "overwrite", Usage: "make FILE anew; an old one stays until the new one is whole"},
			&cli.StringFlag{Name: "dims", DefaultText: "the file's, or an array's", Usage: "`EXTENTS` of the lattice, x first"},
			&cli.StringFlag{Name: "xml", TakesFile: true, Usage: "take each record's metadata from `FILE`"},
			&cli.StringFlag{Name: "file-xml", TakesFile: true, Usage: "take a new file's metadata from `FILE`"},
			&cli.StringFlag{Name: "replace", Usage: "put the one SOURCE in the place of record `N`"},
			&cli.StringFlag{Name: "plaquette", Usage: "refuse a gauge field whose plaquette differs from `X` by more than 1e-6"},
			&cli.BoolFlag{Name: "no-verify", Usage: "store links without looking at them, and a job's parts without testing their sums"},
		}, help.Grouped("Bare bytes", append(siteFlags(),
			&cli.StringFlag{Name: "binx", TakesFile: true, Usage: "bare bytes are as the BinX in `FILE` describes them"},
		)...), viewFlags(), []cli.Flag{storedBasisFlag()}, help.Grouped(groupPackaging, containerFlag(),
			&cli.StringFlag{Name: "volumes", Value: "single", Usage: "`FORMAT` of a new file, where a set has a volume for each node of --grid: single, multifile or partfile"},
		), packagingFlags(), help.Grouped("Jobs",
			&cli.StringFlag{Name: "job", Usage: "write one record together with the other processes of the job `NAME`"},
			nodeFlag("this process writes node `N` of the grid; auto takes it from mpirun or srun"),
			&cli.BoolFlag{Name: "finish", Usage: "store the job's record, or say what is missing"},
			&cli.BoolFlag{Name: "abort", Usage: "give the job up"},
			&cli.BoolFlag{Name: "mix-launches", Usage: "store the record although different launches or batch jobs wrote its parts"},
		)),
		Action: runPut,
	}
}

func runPut(c *cli.Context) error {
	if c.Bool("finish") || c.Bool("abort") {
		return endJob(c)
	}
	flags := readFlagsOf(c, 2, -1)
	flags.checkPutMode()
	options, node, replaced := flags.putOptions(), ingest.Node{Number: flags.node()}, parsed(flags, "replace", store.ParseNumber)
	if flags.nodeIsAuto() {
		node.Launcher = new(flags.launched())
	}
	inputs := flags.inputs()
	if flags.err != nil {
		return flags.err
	}
	ctx, stop := console.Interruptible()
	defer stop()
	path := c.Args().First()
	var done ingest.Outcome
	var err error
	switch {
	case c.IsSet("job"):
		done, err = jobOf(c, options).Put(ctx, node, inputs[0])
	case c.IsSet("replace"):
		done.Plaquettes, err = ingest.PutInstead(ctx, path, replaced, options, inputs[0])
	case flags.otherFormat() != "":
		done.Plaquettes, err = putOtherFormat(ctx, path, options, inputs[0])
	default:
		done.Plaquettes, err = ingest.Put(ctx, path, options, inputs...)
	}
	printPlaquettes(path, done.Plaquettes, len(inputs) > 1)
	switch {
	case errors.Is(err, ingest.ErrNoExtents):
		return usagef(c, "%v", err)
	case c.IsSet("job") && errors.Is(err, context.Canceled):
		return fmt.Errorf("%s: interrupted: run node %d of the job again", path, node.Number)
	}
	return explainInterruption(err, path)
}

func printPlaquettes(path string, plaquettes []ingest.Plaquette, amongSeveral bool) {
	for _, p := range plaquettes {
		line := fmt.Sprintf("%s: plaquette %.10g", path, p.Value)
		if amongSeveral {
			line += ", from " + p.Input
		}
		console.Linef("%s", line)
	}
}

func jobOf(c *cli.Context, options ingest.PutOptions) ingest.Job {
	return ingest.Job{Path: c.Args().First(), Name: c.String("job"), NoVerify: c.Bool("no-verify"), MixLaunches: c.Bool("mix-launches"), PutOptions: options}
}

// endJob lets the job's own options stand, so that the same command can be given once more with --finish.
func endJob(c *cli.Context) error {
	switch {
	case c.NArg() != 1:
		return usagef(c, "--finish and --abort take a FILE and no SOURCE, found %q", c.Args().Slice())
	case c.Bool("finish") && c.Bool("abort"):
		return usagef(c, "give --finish or --abort, not both")
	case c.String("job") == "":
		return usagef(c, "name the job with --job; `qiofs ls` shows it")
	}
	flags := readFlagsOf(c, 1, 1)
	options := ingest.PutOptions{Plaquette: flags.plaquette(), Unguarded: c.Bool("no-verify")}
	if flags.err != nil {
		return flags.err
	}
	used := []string{"job", "finish", "abort", "no-verify", "mix-launches", "plaquette"}
	noteUnused(c, "the job has its own", slices.DeleteFunc(c.LocalFlagNames(), func(name string) bool { return slices.Contains(used, name) })...)
	ctx, stop := console.Interruptible()
	defer stop()
	if c.Bool("abort") {
		return jobOf(c, options).Abort(ctx)
	}
	done, err := jobOf(c, options).Finish(ctx)
	printPlaquettes(c.Args().First(), done.Plaquettes, false)
	return explainInterruption(err, c.Args().First())
}
