package convert

import (
	"context"
	"fmt"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/payload"
	"github.com/qiofs/qiofs/records/store"
)

// maxOpen keeps a join of thousands of files within a small limit on descriptors.
const maxOpen = 16

// A pick is one record of one input.
type pick struct{ input, record int }

// inputs keeps the first files open throughout, and of the others only the one in use.
type inputs struct {
	paths   []string
	reading store.Options
	files   []*store.File // nil while closed
	open    func(path string) (*store.File, error)
	keepAll bool
	latest  int
	// These say whether any file had a use for those of the reading options.
	usedExtents, usedWordSize bool
	// ledgers spare a record that several new ones are made from all but one verification.
	ledgers map[recordKey]*payload.Ledger
}

type recordKey struct {
	file   *store.File
	number int
}

func named(ctx context.Context, paths []string, reading store.Options) *inputs {
	return &inputs{
		paths: paths, reading: reading, files: make([]*store.File, len(paths)), ledgers: map[recordKey]*payload.Ledger{},
		open: func(path string) (*store.File, error) { return store.OpenContext(ctx, path, reading) },
	}
}

// borrowed returns one input that the caller has opened with those options, and will close.
func borrowed(file *store.File, reading store.Options) *inputs {
	in := &inputs{paths: []string{file.Name()}, reading: reading, files: []*store.File{file}, ledgers: map[recordKey]*payload.Ledger{}}
	in.noteUsed(file)
	return in
}

func (in *inputs) isBorrowed() bool { return in.open == nil }

func (in *inputs) noteUsed(file *store.File) {
	summary := file.Index().Summary()
	in.usedExtents, in.usedWordSize = in.usedExtents || summary.UsedExtents, in.usedWordSize || summary.UsedWordSize
}

func (in *inputs) file(n int) (_ *store.File, err error) {
	if in.files[n] != nil {
		return in.files[n], nil
	}
	if in.latest >= maxOpen && !in.keepAll {
		in.closeFile(in.latest)
	}
	if n >= maxOpen {
		in.latest = n
	}
	if in.files[n], err = in.open(in.paths[n]); err != nil {
		return nil, err
	}
	in.noteUsed(in.files[n])
	return in.files[n], nil
}

func (in *inputs) record(p pick) (*store.Record, error) {
	file, err := in.file(p.input)
	if err != nil {
		return nil, err
	}
	if p.record >= file.NumRecords() {
		return nil, fmt.Errorf("%s: %w: it has fewer records than it had", file.Name(), errs.ErrChanged)
	}
	return file.Record(p.record), nil
}

func (in *inputs) closeFile(n int) {
	if in.files[n] != nil && !in.isBorrowed() {
		in.files[n].Close()
		in.files[n] = nil
	}
}

func (in *inputs) close() {
	for n := range in.files {
		in.closeFile(n)
	}
}
