package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/cmdline"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/help"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/server"
	"github.com/qiofs/qiofs/fusefs"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/store"
)

func mountCommand() *cli.Command {
	return &cli.Command{
		Name: "mount", Usage: "show a lattice file, or a directory or archive of them, as plain files", ArgsUsage: "FILE [DIR]",
		UsageText: usage("mount [options] FILE [DIR]",
			"mount gauge.ildg mnt --order even-odd --grid 1,1,2,2", "mount new.scidac out --create --dims 4,4,4,8",
			"mount gauge.ildg /tmp/gauge --run './measure /tmp/gauge/records/0000/payload'"),
		Description: "Returns once the mount is ready. DIR is made if need be; it defaults to FILE's name with .mnt added, in the current directory.\n" +
			"DIR may be /dev/fd/N, as Apptainer's --fusemount gives it.\n" +
			"In fstab the type is fuse.qiofs, and the option writable stands for --rw, as mount(8) passes rw unasked.",
		Flags: slices.Concat(
			help.Grouped(groupView, viewFlags()...),
			help.Grouped("Writing",
				&cli.BoolFlag{Name: "rw", Usage: "allow appending and editing"},
				&cli.BoolFlag{Name: "create", Usage: "make a new file of --dims, and refuse one that exists"},
				&cli.BoolFlag{Name: "truncate", Usage: "with --create, start a file that exists again"}),
			help.Grouped(groupPackaging, append([]cli.Flag{containerFlag()}, packagingFlags()...)...),
			help.Grouped(groupReading, append(readFlags(), noVerifyFlag(),
				&cli.BoolFlag{Name: "direct", Usage: "bypass the page cache: faster for one pass of large reads, much slower for small ones"})...),
			help.Grouped("The server",
				&cli.StringFlag{Name: "run", Usage: "run a shell `COMMAND`, unmount, and exit with its status; processes on one host with the same DIR share the mount"},
				&cli.BoolFlag{Name: "foreground", Aliases: []string{"f"}, Usage: "stay in the foreground, and log to standard error"},
				&cli.StringFlag{Name: "log-file", TakesFile: true, Usage: "append the log to `FILE`"},
				&cli.BoolFlag{Name: "allow-other", Usage: "let other users into the mount"},
				&cli.BoolFlag{Name: "v", Usage: "say what was mounted where"}),
			help.Grouped("For fstab and mount(8)",
				&cli.StringSliceFlag{Name: "o", Usage: "any of the above as `OPTIONS`, such as ro,order=even-odd,grid=1x1x2x2"},
				&cli.BoolFlag{Name: "s", Usage: "pass over options of -o that are unknown"},
				&cli.BoolFlag{Name: "n", Usage: "write no /etc/mtab, which qiofs never does"})),
		Action: runMount,
	}
}

func runMount(c *cli.Context) error {
	daemon := server.ThisDaemon()
	listed, err := cmdline.ApplyMountOptions(c)
	if err != nil {
		return usagef(c, "%v", err)
	}
	flags := readFlagsOf(c, 1, 2)
	path, dir, options := c.Args().Get(0), c.Args().Get(1), flags.tree()
	options.AllowOther, options.System = c.Bool("allow-other"), listed.System
	options.Direct, options.Write = c.Bool("direct"), flags.writing(path)
	if c.IsSet("run") && (c.Bool("foreground") || fusefs.IsDescriptor(dir) || strings.TrimSpace(c.String("run")) == "") {
		flags.fail("--run needs a command and a directory, and does not go with -f")
	}
	if flags.err != nil {
		return flags.err
	}
	if c.Bool("create") {
		options.Read.Extents = nil // --dims is for the new file, and no hint for reading it
	}
	if dir == "" {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		dir = filepath.Base(absolute) + ".mnt"
	}
	announce := func(err error) {
		switch {
		case err != nil:
		case c.Bool("v"):
			console.Linef("mounted %s at %s", path, dir)
		case c.NArg() == 1:
			console.Linef("%s", dir)
		}
	}
	service := &server.Service{Path: path, Dir: dir, LogFile: c.String("log-file"), Options: options}
	if daemon != nil {
		return daemon.Serve(service, termsOf(c))
	}
	for _, option := range listed.Unknown {
		console.Notef("there is no mount option %q: it has no effect", option)
	}
	switch {
	case listed.Fake:
		return nil
	case c.IsSet("run"):
		return server.Run(c.String("run"), dir, termsOf(c))
	case c.Bool("foreground"):
		return service.Serve(announce)
	}
	err = server.StartDaemon()
	announce(err)
	return err
}

// writing returns nil for a read-only mount.
func (r *flagReader) writing(path string) *records.WriteOptions {
	c := r.c
	options := &records.WriteOptions{Mode: records.Append, Extents: r.extents("dims"), Packaging: records.Packaging(r.packaging())}
	misplaced := []string{"container", "file-order", "io-grid"}
	switch {
	case c.Bool("create") && c.IsSet("rw") && !c.Bool("rw"):
		r.fail("a read-only mount cannot --create a file")
	case c.Bool("truncate") && !c.Bool("create"):
		r.fail("--truncate empties the file, so it needs --create too")
	case c.Bool("truncate"):
		options.Mode, misplaced = records.Truncate, nil
		if options.Extents == nil {
			options.Extents = extentsOfOld(path)
		}
	case c.Bool("create"):
		options.Mode, misplaced = records.Create, nil
	case !c.Bool("rw"):
		options, misplaced = nil, append(misplaced, "chunk", "ildg", "lfn")
	}
	if options != nil {
		r.writtenView()
	}
	if i := slices.IndexFunc(misplaced, c.IsSet); i >= 0 {
		r.fail("--%s is for writing a new file: add --create, or use `qiofs convert`", misplaced[i])
	}
	if c.Bool("create") {
		if options.Extents == nil {
			r.fail("--create needs the lattice's extents, as in --dims 4,4,4,8")
		} else if err := packing.Packaging(options.Packaging).Validate(); err != nil {
			r.fail("%v", err)
		}
	}
	return options
}

// extentsOfOld returns nil if the file cannot tell them.
func extentsOfOld(path string) lattice.Extents {
	old, err := store.Open(path, store.Options{})
	if err != nil {
		return nil
	}
	defer old.Close()
	return old.Extents()
}

func unmountCommand() *cli.Command {
	return &cli.Command{
		Name: "unmount", Aliases: []string{"umount"}, Usage: "end a mount, or clear a stale one", ArgsUsage: "DIR",
		UsageText:   usage("unmount [--discard] DIR", "unmount mnt"),
		Description: "Returns once the file is closed. Refuses while anything that was written is only staged, and not yet stored.",
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "discard", Usage: "delete what is staged, also by earlier mounts"}},
		Action: func(c *cli.Context) error {
			if err := needArgs(c, 1, 1); err != nil {
				return err
			}
			err := fusefs.Unmount(c.Args().First(), c.Bool("discard"))
			if refusal, isRefusal := errors.AsType[*fusefs.StagedError](err); isRefusal {
				for _, line := range refusal.Staged {
					console.Notef("staged: %s", line)
				}
			}
			return err
		},
	}
}

// termsOf says what is mounted and how, so that only commands that ask for the same share a mount.
// Without --run there are none.
func termsOf(c *cli.Context) string {
	if !c.IsSet("run") {
		return ""
	}
	terms := fusefs.Resolve(c.Args().First())
	for _, flag := range c.Command.Flags {
		name := flag.Names()[0]
		if c.IsSet(name) && !slices.Contains([]string{"run", "o", "v", "log-file"}, name) {
			terms += fmt.Sprintf(" --%s=%v", name, c.Value(name))
		}
	}
	return terms
}
