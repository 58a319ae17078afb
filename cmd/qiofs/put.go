package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/store"
)

func putCommand() *cli.Command {
	return &cli.Command{
		Name: "put", Usage: "add records with no mount, from one process or from many hosts", ArgsUsage: "FILE SOURCE...",
		UsageText: usage("put [options] FILE SOURCE...", "put new.scidac links.npy mine/ --create --dims 4,4,4,8",
			"put out.scidac - --type gauge --layout quda --grid 2,2,2,4 --job run7 --node auto", "put out.scidac --job run7 --finish"),
		Description: "A SOURCE is a record's folder, an .npy file, or bare bytes: a file, or - for standard input. " +
			"Bare bytes are described as for `qiofs binx`, or by --binx. All the records are stored together or not at all. " +
			"With --job, each process writes the sites of one node, and the last to finish seals the record.",
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "create", Usage: "make FILE, which needs --dims"},
			&cli.StringFlag{Name: "dims", Usage: "`EXTENTS` of the lattice, x first"},
			&cli.StringFlag{Name: "xml", TakesFile: true, Usage: "take each record's metadata from `FILE`"},
			&cli.StringFlag{Name: "file-xml", TakesFile: true, Usage: "take a new file's metadata from `FILE`"},
			&cli.StringFlag{Name: "replace", Usage: "put the one SOURCE in the place of record `N`"},
			&cli.StringFlag{Name: "binx", TakesFile: true, Usage: "bare bytes are as the BinX in `FILE` describes them"},
		}, siteFlags(), viewFlags(), []cli.Flag{containerFlag()}, packagingFlags(), []cli.Flag{
			&cli.StringFlag{Name: "volumes", Value: "single", Usage: "`FORMAT` of a new file: single, or multifile or partfile with a volume for each node of --grid"},
			&cli.StringFlag{Name: "job", Usage: "write one record together with the other processes of the job `NAME`"},
			nodeFlag("this process writes node `N` of the grid; auto takes it from mpirun or srun"),
			&cli.BoolFlag{Name: "finish", Usage: "seal the job's record, or say what is missing"},
			&cli.BoolFlag{Name: "abort", Usage: "give the job up"},
			&cli.BoolFlag{Name: "no-verify", Usage: "seal the job's record without reading it back"},
		}),
		Action: runPut,
	}
}

func runPut(c *cli.Context) error {
	if c.Bool("finish") || c.Bool("abort") {
		return endJob(c)
	}
	flags := readFlagsOf(c, 2, -1)
	flags.checkPutMode()
	options, node, replaced := flags.putOptions(), flags.node(), flags.replaced()
	inputs := flags.inputs()
	if flags.err != nil {
		return flags.err
	}
	ctx, stop := interruptible()
	defer stop()
	path, finish := c.Args().First(), func() {}
	options.Progress = func(total int64) (advance func(int64)) {
		advance, finish = startProgress(filepath.Base(path), total)
		return advance
	}
	var err error
	switch {
	case c.IsSet("job"):
		_, err = jobOf(c, options).Put(ctx, node, inputs[0])
	case c.IsSet("replace"):
		err = ingest.PutInstead(ctx, path, replaced, options, inputs[0])
	default:
		err = ingest.Put(ctx, path, options, inputs...)
	}
	finish()
	if c.IsSet("job") && errors.Is(err, context.Canceled) {
		return fmt.Errorf("%s: interrupted: run node %d of the job again", path, node)
	}
	return explainInterruption(err, path)
}

func jobOf(c *cli.Context, options ingest.PutOptions) ingest.Job {
	options.Warn = warn
	return ingest.Job{Path: c.Args().First(), Name: c.String("job"), NoVerify: c.Bool("no-verify"), PutOptions: options}
}

func warn(warning string) { notef("%s", warning) }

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
	used := []string{"job", "finish", "abort", "no-verify"}
	noteUnused(c, "the job has its own", slices.DeleteFunc(c.LocalFlagNames(), func(name string) bool { return slices.Contains(used, name) })...)
	ctx, stop := interruptible()
	defer stop()
	if c.Bool("abort") {
		return jobOf(c, ingest.PutOptions{}).Abort(ctx)
	}
	return jobOf(c, ingest.PutOptions{}).Finish(ctx)
}

// checkPutMode refuses flags that belong to another way of using put.
func (r *flagReader) checkPutMode() {
	c := r.c
	switch inJob := c.IsSet("job"); {
	case c.Args().First() == "-":
		r.fail("FILE comes first, and cannot be standard output")
	case inJob && c.String("job") == "":
		r.fail("--job: expected a name, found none")
	case inJob && !c.IsSet("node"):
		r.fail("--job needs --node: a number, or auto")
	case inJob && c.IsSet("replace"):
		r.fail("a job can only append: leave out --replace, and use `qiofs rm` afterwards")
	case !inJob && c.IsSet("node"):
		r.fail("--node needs --job, which names the record that the nodes write together")
	case (inJob || c.IsSet("replace")) && c.NArg() > 2:
		r.fail("--job and --replace write one record, but %d sources are given", c.NArg()-1)
	case c.Bool("create") && !c.IsSet("dims"):
		r.fail("--create needs the lattice's extents, as in --dims 4,4,4,8")
	case c.Bool("create") && c.IsSet("replace"):
		r.fail("a new file has no record to replace: give --create or --replace")
	case !c.Bool("create") && c.IsSet("file-xml"):
		r.fail("--file-xml needs --create")
	case !inJob:
		noteUnused(c, "only a job reads its record back", "no-verify")
	}
}

func (r *flagReader) putOptions() ingest.PutOptions {
	p := r.packaging()
	if err := p.Validate(); err != nil && r.c.Bool("create") {
		r.fail("%v", err)
	}
	// The library refuses other choices that the file does not match, but cannot tell a default from none.
	for name, isDefault := range map[string]bool{"container": p.Container == packing.LIME, "volumes": p.Volumes == packing.SingleFile, "file-order": !p.Native} {
		if isDefault && !r.c.Bool("create") {
			noteUnused(r.c, "a file keeps its packaging", name)
		}
	}
	return ingest.PutOptions{Create: r.c.Bool("create"), Extents: r.extents("dims"), FileXML: r.text("file-xml"), Packaging: p, Warn: warn}
}

func (r *flagReader) replaced() int {
	if !r.c.IsSet("replace") {
		return 0
	}
	n, err := store.ParseNumber(r.c.String("replace"))
	if err != nil {
		r.fail("--replace: %v", err)
	}
	return n
}

// noteUnused names those of the flags that were given.
func noteUnused(c *cli.Context, reason string, names ...string) {
	for _, name := range names {
		if c.IsSet(name) {
			notef("--%s has no effect: %s", name, reason)
		}
	}
}
