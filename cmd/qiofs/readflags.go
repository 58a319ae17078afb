package main

import (
	"path/filepath"
	"strings"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/help"
	"github.com/qiofs/qiofs/fusefs"
	"github.com/qiofs/qiofs/records"
	"github.com/qiofs/qiofs/records/store"
	"github.com/urfave/cli/v2"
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

func (r *flagReader) reading() store.Options {
	options := store.Options{Extents: r.extents("dims"), WordSize: r.bits("precision") / 8, StoredBasis: r.basis("stored-basis"), NoVerify: r.c.Bool("no-verify")}
	options.Type = r.word("type", store.Types()...)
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

// openWithNotes opens a file, and tells the user what the library has to say of it.
func openWithNotes(path string, options store.Options) (*store.File, error) {
	file, err := store.Open(path, options)
	if err == nil {
		console.Notes(file.Notes()...)
	}
	return file, err
}
