package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

// Put appends a record for each input. They are stored together or not at all,
// with the same few syncs however many they are. A new file appears only then.
func Put(ctx context.Context, path string, options PutOptions, inputs ...Input) ([]Plaquette, error) {
	if len(inputs) == 0 {
		return nil, errs.Invalidf("there is nothing to put")
	}
	if err := CheckWritable(path); err != nil {
		return nil, err
	}
	p := &putting{PutOptions: options, path: path, given: inputs}
	if options.Create || options.Overwrite || options.Append && !place(path).exists {
		return p.end(p.create(ctx))
	}
	return p.end(p.append(ctx))
}

// PutInstead is [Put] in the place of record n. Like every edit it rewrites the
// file. If the input has no XML, the record keeps what it had.
func PutInstead(ctx context.Context, path string, n int, options PutOptions, in Input) ([]Plaquette, error) {
	if options.mayCreate() {
		return nil, errs.Invalidf("%s: a new file has no record to replace", path)
	}
	if err := CheckWritable(path); err != nil {
		return nil, err
	}
	p := &putting{PutOptions: options, path: path, given: []Input{in}}
	return p.end(p.replace(ctx, n))
}

// A putting is one call of Put or PutInstead.
type putting struct {
	PutOptions
	path   string
	given  []Input
	inputs []*input
}

// end closes the inputs, and returns their plaquettes unless there is an error.
func (p *putting) end(err error) (plaquettes []Plaquette, _ error) {
	for _, in := range p.inputs {
		if in.close(); err == nil {
			plaquettes = append(plaquettes, in.inspector.result()...)
		}
	}
	return plaquettes, err
}

func (p *putting) create(ctx context.Context) (err error) {
	if err := p.locateAll(ctx); err != nil {
		return err
	}
	if p.Extents, err = p.newExtents(p.inputs...); err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	all, err := p.describeAll(ctx, nil)
	if err != nil {
		return err
	}
	ctx, finish := report.Begin(ctx, p.path, sizeOf(all))
	defer finish()
	disk.ClearPartials(p.path)
	err = p.makeFile(ctx, p.path, all...)
	if p.Append && errors.Is(err, fs.ErrExist) && place(p.path).exists {
		return fmt.Errorf("%s: %w: it made the file meanwhile, so this was not stored", p.path, errs.ErrLocked)
	}
	return err
}

func (p *putting) append(ctx context.Context) error {
	w, err := p.open()
	if err != nil {
		return err
	}
	defer w.Close()
	all, err := p.describeAll(ctx, nil)
	if err != nil {
		return err
	}
	ctx, finish := report.Begin(ctx, p.path, sizeOf(all))
	defer finish()
	return w.writer.Append(ctx, all...)
}

func (p *putting) replace(ctx context.Context, n int) error {
	w, err := p.open()
	if err != nil {
		return err
	}
	defer w.Close()
	old, err := w.record(n)
	if err != nil {
		return err
	}
	all, err := p.describeAll(ctx, &old.Description)
	if err == nil && all[0].XML == nil {
		all[0].XML, err = old.XML()
	}
	if err != nil {
		return err
	}
	return w.writer.Replace(ctx, n, all[0])
}

// open locks a file that exists, and takes its extents.
func (p *putting) open() (*Writer, error) {
	if _, err := p.headerOf(place(p.path)); err != nil {
		return nil, err
	}
	w, err := openExisting(p.path, WriteOptions{Extents: p.Extents, Packaging: p.Packaging})
	if err != nil {
		return nil, err
	}
	if p.Extents = w.extents(); p.Extents == nil {
		w.Close()
		return nil, errs.Invalidf("%s: it does not give its lattice's extents: %v", p.path, advice.GiveExtents)
	}
	return w, nil
}

func sizeOf(all []write.Record) (total int64) {
	for _, r := range all {
		total += r.Size()
	}
	return total
}

// locateAll waits only for the first of the pipes, as their writer may fill one after another.
func (p *putting) locateAll(ctx context.Context) error {
	p.inputs = make([]*input, len(p.given))
	if err := inRuns(len(p.given), func(from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			if p.inputs[i], err = locate(p.given[i], allNodes); err == nil && p.inputs[i].pipe == nil {
				err = cmp.Or(p.inputs[i].sniff(ctx), ctx.Err())
			}
		}
		return err
	}); err != nil {
		return err
	}
	for _, in := range p.inputs {
		if in.pipe != nil {
			return in.sniff(ctx)
		}
	}
	return nil
}

// Opening a small file costs more than its bytes do. So small inputs are read when
// they are described, which all cores do together. They wait in this much memory.
const earlyBytes, maxEarlyInput = 64 << 20, 64 << 10

// describeAll describes all the inputs before any is written, so that a mistake
// in the last costs no time. old is the record that they replace, or nil.
func (p *putting) describeAll(ctx context.Context, old *field.Description) ([]write.Record, error) {
	if p.inputs == nil {
		if err := p.locateAll(ctx); err != nil {
			return nil, err
		}
	}
	all := make([]write.Record, len(p.inputs))
	err := inRuns(len(all), func(from, to int) error {
		d := describer{extents: p.Extents, basis: p.StoredBasis, old: old}
		for i := from; i < to; i++ {
			if err := cmp.Or(p.prepare(ctx, &d, p.inputs[i]), ctx.Err()); err != nil {
				return err
			}
			all[i] = p.recordOf(p.inputs[i])
		}
		return nil
	})
	return all, cmp.Or(err, p.checkHasLinks(p.inputs...))
}

func (p *putting) prepare(ctx context.Context, d *describer, in *input) error {
	if err := d.describe(in); err != nil {
		return err
	}
	in.inspector = p.inspectorOf(in.name)
	if in.pipe == nil && in.size() <= int64(min(maxEarlyInput, earlyBytes/len(p.inputs))) {
		return in.load(ctx)
	}
	return in.checkSize()
}

// recordOf tests a folder's checksum itself, to say which of many it was.
func (p *putting) recordOf(in *input) write.Record {
	r := in.record(filepath.Dir(p.path))
	if want := r.Checksum; want != nil {
		r.Checksum, r.Confirm = nil, func(sum lattice.Checksum) error { return in.named(write.CompareSums(*want, sum)) }
	}
	return r
}

// inRuns gives each core a run of the numbers below count. Of several errors it returns the first run's.
func inRuns(count int, work func(from, to int) error) error {
	failures := make([]error, min(runtime.GOMAXPROCS(0), count))
	var workers sync.WaitGroup
	for w := range failures {
		workers.Go(func() { failures[w] = work(w*count/len(failures), (w+1)*count/len(failures)) })
	}
	workers.Wait()
	return cmp.Or(failures...)
}
