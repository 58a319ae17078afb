package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/exit"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/help"
	"github.com/qiofs/qiofs/fusefs"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
	"github.com/qiofs/qiofs/records/store"
)

func readFlags() []cli.Flag {
	return help.Grouped(groupReading,
		&cli.StringFlag{Name: "dims", Usage: "`EXTENTS` of the lattice, x first, for a new file or one that does not say"},
		&cli.StringFlag{Name: "precision", Usage: "`BITS` in each real number, if the file does not say: 32 or 64"},
		&cli.StringFlag{Name: "type", Usage: "`TYPE` of a file that does not show it, such as links with no header: " + strings.Join(store.Types(), ", ")},
		storedBasisFlag(),
		&cli.StringFlag{Name: "cache", TakesFile: true, Usage: "remember in `DIR` what was verified, and where the sites of volume sets lie"})
}

func noVerifyFlag() cli.Flag { return &cli.BoolFlag{Name: "no-verify", Usage: "do not test checksums"} }

// A flagReader turns flags into values, and keeps the first usage error.
type flagReader struct {
	c   *cli.Context
	err error
}

// readFlagsOf starts with a check of the number of arguments.
func readFlagsOf(c *cli.Context, leastArgs, mostArgs int) *flagReader {
	return &flagReader{c, needArgs(c, leastArgs, mostArgs)}
}

func (r *flagReader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = usagef(r.c, format, args...)
	}
}

// choice returns the index of the flag's value among choices, or 0 if it has none.
func (r *flagReader) choice(name string, choices ...string) int {
	i := slices.Index(choices, strings.ToLower(r.c.String(name)))
	if i < 0 && r.c.IsSet(name) {
		r.fail("--%s: expected %s, found %q", name, strings.Join(slices.DeleteFunc(choices, func(s string) bool { return s == "" }), " or "), r.c.String(name))
	}
	return max(i, 0)
}

func (r *flagReader) extents(name string) lattice.Extents {
	if !r.c.IsSet(name) {
		return nil
	}
	extents, err := lattice.ParseExtents(r.c.String(name))
	if err != nil {
		r.fail("--%s: %v", name, err)
	}
	return extents
}

func (r *flagReader) wordSize() int { return 4 * r.choice("precision", "", "32", "64") }

func (r *flagReader) reading() store.Options {
	options := store.Options{Extents: r.extents("dims"), WordSize: r.wordSize(), StoredBasis: r.basis("stored-basis"), NoVerify: r.c.Bool("no-verify")}
	types := append([]string{""}, store.Types()...)
	options.Type = types[r.choice("type", slices.Clone(types)...)]
	if dir := r.c.String("cache"); dir != "" {
		var err error
		if options.CacheDir, err = filepath.Abs(dir); err != nil {
			r.fail("--cache: %v", err)
		}
	}
	return options
}

func (r *flagReader) tree() fusefs.Options {
	return fusefs.Options{View: records.View(r.view()), Read: records.Options(r.reading())}
}

func usagef(c *cli.Context, format string, args ...any) error {
	return exit.Errorf(exit.Usage, "%s; see `%s --help`", fmt.Sprintf(format, args...), c.Command.HelpName)
}

func onUsageError(c *cli.Context, err error, _ bool) error {
	if name, isUnknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); isUnknown {
		return usagef(c, "there is no flag --%s", name)
	}
	return usagef(c, "%v", err)
}

// needArgs checks the number of arguments. A negative most means any number.
func needArgs(c *cli.Context, least, most int) error {
	if c.NArg() < least || most >= 0 && c.NArg() > most {
		return usagef(c, "expected the arguments %q, found %q", c.Command.ArgsUsage, c.Args().Slice())
	}
	return nil
}

// explainInterruption puts plain words in the place of the context's error.
func explainInterruption(err error, out string) error {
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("%s: interrupted, and nothing was written", out)
	}
	return err
}

// openWithNotes opens a file, and tells the user what the library has to say of it.
func openWithNotes(path string, options store.Options) (*store.File, error) {
	file, err := store.Open(path, options)
	if err == nil {
		console.Notes(file.Notes()...)
	}
	return file, err
}

// The headings that several commands share. A command may have others of its own.
const (
	groupView      = "View (how the numbers are arranged outside the file)"
	groupReading   = "Reading the input"
	groupPackaging = "Packaging of what is written"
	groupOutput    = "Output"
)
