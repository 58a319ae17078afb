package physics

import (
	"cmp"
	"context"
	"errors"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// OpenPair opens two files for [Diff]. If one leaves its extents open, as an array may, it is tried with the other's.
func OpenPair(ctx context.Context, paths [2]string, reading store.Options) (a, b *store.File, _ error) {
	readings := readingsToCompare(ctx, paths, reading)
	var files [2]*store.File
	var failures [2]error
	for i := range files {
		files[i], failures[i] = openWithNotes(ctx, paths[i], readings[i])
	}
	for i, other := range []*store.File{files[1], files[0]} {
		if failures[i] == nil || other == nil {
			continue
		}
		if errors.Is(failures[i], errs.ErrInvalid) && readings[i].Extents == nil {
			readings[i].Extents = other.Extents()
			if again, err := openWithNotes(ctx, paths[i], readings[i]); err == nil {
				files[i], failures[i] = again, nil
				continue
			}
		}
		other.Close()
	}
	return files[0], files[1], cmp.Or(failures[:]...)
}

// readingsToCompare gives a stored basis only to the file that needs it, since one basis for both would turn nothing.
func readingsToCompare(ctx context.Context, paths [2]string, reading store.Options) [2]store.Options {
	own := reading
	own.StoredBasis = ""
	if reading.StoredBasis == "" {
		return [2]store.Options{own, own}
	}
	switch first, second := showsBasis(ctx, paths[0], own), showsBasis(ctx, paths[1], own); {
	case first && !second:
		return [2]store.Options{own, reading}
	case second && !first:
		return [2]store.Options{reading, own}
	}
	return [2]store.Options{reading, reading}
}

func showsBasis(ctx context.Context, path string, reading store.Options) bool {
	if path == "-" { // it can be read only once
		return false
	}
	file, err := store.OpenContext(ctx, path, reading)
	if err != nil {
		return false // the comparison will say why
	}
	defer file.Close()
	for n := range file.NumRecords() {
		if r := file.Record(n); field.HasSpin(r.Description) {
			return r.Basis != ""
		}
	}
	return false
}

func openWithNotes(ctx context.Context, path string, reading store.Options) (*store.File, error) {
	file, err := store.OpenContext(ctx, path, reading)
	if err == nil {
		report.Note(ctx, file.Notes()...)
	}
	return file, err
}
