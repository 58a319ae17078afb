package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// Options say how to read a file. The zero Options suit nearly all files.
type Options format.Reading

// Open opens a file of any known format, or a volume set by its plain name or any
// of its volumes. A file that is damaged further on still opens: see [File.Damage].
func Open(path string, options Options) (*File, error) {
	return OpenContext(context.Background(), path, options)
}

// OpenContext is Open that can be cancelled while it unpacks or measures. The path may lead into
// a tar archive, to a compressed file, or be "-" for standard input.
func OpenContext(ctx context.Context, path string, options Options) (*File, error) {
	return OpenIn(archive.New(ctx), path, options)
}

// OpenIn is Open for a path that names looks up.
func OpenIn(names archive.Names, path string, options Options) (*File, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	first, err := qio.FirstPathIn(names, path)
	if err != nil {
		return nil, err
	}
	contents, err := names.Open(first)
	if err != nil {
		return nil, err
	}
	found, err := options.Recognise(contents)
	// A salvage does not need the first header either.
	searched := options.Salvage && errors.Is(err, errs.ErrNotQIO)
	if searched {
		found.Open = qio.Open
	} else if err != nil {
		contents.Close()
		return nil, err
	}
	var index format.Index
	indexing := options.ForIndex(path)
	indexing.Context = names.Context()
	if err := disk.Guard(func() (err error) { index, err = found.Open(contents, indexing); return err }); err != nil {
		return nil, err
	}
	return FileOf(index, options), nil
}

// Validate refuses options that no file could have.
func (o Options) Validate() error {
	if o.WordSize != 0 && o.WordSize != 4 && o.WordSize != 8 {
		return errs.Invalidf("expected a word size of 4 or 8 bytes, found %d", o.WordSize)
	}
	if _, err := spin.Parse(o.StoredBasis); err != nil {
		return errs.Invalidf("%w", err)
	}
	if o.Type != "" && !slices.Contains(Types(), o.Type) {
		return errs.Invalidf("expected one of the types %s, found %.40q", strings.Join(Types(), ", "), o.Type)
	}
	if o.Extents != nil {
		return o.Extents.Validate()
	}
	return nil
}

// ForIndex returns the options for indexing the file that has a name.
func (o Options) ForIndex(name string) format.Options {
	return format.Options{Name: name, Reading: format.Reading(o)}
}
