package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/codec/plain"
	"github.com/qiofs/qiofs/fusefs"
	"github.com/qiofs/qiofs/records"
)

func mountCommand() *cli.Command {
	return &cli.Command{
		Name: "mount", Usage: "show a file, a volume set or a directory of files as a tree", ArgsUsage: "FILE [DIR]",
		UsageText: usage("mount [options] FILE [DIR]",
			"mount gauge.ildg mnt --order even-odd --grid 1,1,2,2", "mount new.scidac out --create --dims 4,4,4,8"),
		Description: "Returns once the mount is ready. DIR is made if need be; it defaults to FILE's name with .mnt added, in the current directory.\n" +
			"In fstab the type is fuse.qiofs, and the option writable stands for --rw, as mount(8) passes rw unasked.",
		Flags: slices.Concat(viewFlags(), []cli.Flag{
			&cli.BoolFlag{Name: "rw", Usage: "allow appending and editing"},
			&cli.BoolFlag{Name: "create", Usage: "make a new file of --dims, and refuse one that exists"},
			&cli.BoolFlag{Name: "truncate", Usage: "with --create, start a file that exists again"},
			noVerifyFlag(),
			&cli.BoolFlag{Name: "page-cache", Usage: "let the kernel read ahead: faster for reads of a few KiB, slower for large ones"},
		}, readFlags(), packagingFlags(), []cli.Flag{
			&cli.BoolFlag{Name: "foreground", Aliases: []string{"f"}, Usage: "stay in the foreground, and log to standard error"},
			&cli.StringFlag{Name: "log-file", TakesFile: true, Usage: "append the log to `FILE`"},
			&cli.BoolFlag{Name: "allow-other", Usage: "let other users into the mount"},
			&cli.StringSliceFlag{Name: "o", Usage: "the same `OPTIONS` as for mount(8), such as ro,order=even-odd,grid=1x1x2x2"},
		}),
		Action: runMount,
	}
}

func runMount(c *cli.Context) error {
	if err := applyMountOptions(c); err != nil {
		return err
	}
	flags := readFlagsOf(c, 1, 2)
	path, dir, options := c.Args().Get(0), c.Args().Get(1), flags.tree()
	options.AllowOther, options.PageCache, options.Write = c.Bool("allow-other"), c.Bool("page-cache"), flags.writing(path)
	if flags.err != nil {
		return flags.err
	}
	ready := readinessPipe()
	if dir == "" {
		absolute, err := filepath.Abs(path)
		if dir = filepath.Base(absolute) + ".mnt"; err != nil {
			return err
		}
	}
	announce := func() {
		if c.NArg() == 1 {
			fmt.Println(plain.Line(dir))
		}
	}
	if ready != nil {
		return serve(c, path, dir, options, ready.tell)
	}
	if c.Bool("foreground") {
		return serve(c, path, dir, options, func(err error) {
			if err == nil {
				announce()
			}
		})
	}
	err := startDaemon()
	if err == nil {
		announce()
	}
	return err
}

// writing returns nil for a read-only mount.
func (r *flagReader) writing(path string) *records.WriteOptions {
	c := r.c
	options := &records.WriteOptions{Mode: records.Append, Extents: r.extents("dims"), Packaging: r.packaging()}
	misplaced := []string{"container", "file-order"}
	switch {
	case c.Bool("create") && c.IsSet("rw") && !c.Bool("rw"):
		r.fail("a read-only mount cannot --create a file")
	case c.Bool("page-cache") && (c.Bool("create") || c.Bool("rw")):
		r.fail("--page-cache is for read-only mounts")
	case c.Bool("truncate") && !c.Bool("create"):
		r.fail("--truncate empties the file, so it needs --create too")
	case c.Bool("truncate"):
		if options.Mode, misplaced = records.Truncate, nil; options.Extents == nil {
			if old, err := records.Open(path, records.Options{}); err == nil {
				options.Extents = old.Extents()
				old.Close()
			}
		}
	case c.Bool("create"):
		options.Mode, misplaced = records.Create, nil
	case !c.Bool("rw"):
		options, misplaced = nil, append(misplaced, "chunk", "ildg", "lfn")
	}
	if i := slices.IndexFunc(misplaced, c.IsSet); i >= 0 {
		r.fail("--%s is for writing a new file: add --create, or use `qiofs convert`", misplaced[i])
	}
	if c.Bool("create") {
		if options.Extents == nil {
			r.fail("--create needs the lattice's extents, as in --dims 4,4,4,8")
		} else if err := options.Validate(); err != nil {
			r.fail("%v", err)
		}
	}
	return options
}

// serve mounts, tells how that went, and returns after the unmount.
func serve(c *cli.Context, path, dir string, options fusefs.Options, tell func(error)) (err error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, endingSignals()...)
	// A log on a pipe whose reader has gone must not end the server.
	signal.Ignore(syscall.SIGPIPE)
	var server *fusefs.Server
	if options.Log, err = openLog(c.String("log-file")); err == nil {
		server, err = fusefs.Mount(path, dir, options)
	}
	if errors.Is(err, os.ErrExist) {
		err = fmt.Errorf("%w, or use --rw to add to it, or --create --truncate to start it again", err)
	}
	if tell(err); err != nil {
		return err
	}
	_ = os.Chdir("/") // so as not to keep another file system busy
	options.Log.Printf("mounted %s at %s", plain.Line(path), plain.Line(dir))
	go detachOn(signals, server, options.Log)
	defer options.Log.Printf("unmounted %s", plain.Line(dir))
	return server.Wait()
}

// detachOn unmounts at the first signal. Programs that still use the mount keep
// the server alive, so the next signal ends it.
func detachOn(signals chan os.Signal, server *fusefs.Server, logger *log.Logger) {
	for range signals {
		err := server.Detach()
		if err == nil {
			signal.Stop(signals)
			logger.Print("ending once no program uses the mount, or at the next signal")
			return
		}
		logger.Print(plain.Line(err.Error()))
	}
}

func openLog(path string) (*log.Logger, error) {
	if path == "" {
		return log.New(os.Stderr, "", log.LstdFlags), nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	return log.New(file, "", log.LstdFlags), debug.SetCrashOutput(file, debug.CrashOptions{})
}

func unmountCommand() *cli.Command {
	return &cli.Command{
		Name: "unmount", Aliases: []string{"umount"}, Usage: "end a mount, or clear a stale one", ArgsUsage: "DIR",
		UsageText:   usage("unmount [--discard] DIR", "unmount mnt"),
		Description: "Returns once the file is closed. Refuses while anything is staged.",
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "discard", Usage: "delete what is staged, also by earlier mounts"}},
		Action: func(c *cli.Context) error {
			if err := needArgs(c, 1, 1); err != nil {
				return err
			}
			err := fusefs.Unmount(c.Args().First(), c.Bool("discard"))
			if refusal, isRefusal := errors.AsType[*fusefs.StagedError](err); isRefusal {
				for _, line := range refusal.Staged {
					notef("staged: %s", line)
				}
			}
			return err
		},
	}
}
