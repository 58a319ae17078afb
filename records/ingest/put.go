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
	p := &putting{PutOptions: options, path: path, given: inputs}
	return p.run(ctx, func(ctx context.Context, file placed) error {
		if options.Create || options.Overwrite || options.Append && !file.exists {
			return p.intoNewFile(ctx)
		}
		return p.intoFile(file, func(w *write.Writer, d describer) error {
			return p.withRecords(ctx, d, func(ctx context.Context, all []write.Record) error { return w.Append(ctx, all...) })
		})
	})
}

// PutInstead is [Put] in the place of record n. Like every edit it rewrites the
// file. If the input has no XML, the record keeps what it had.
func PutInstead(ctx context.Context, path string, n int, options PutOptions, in Input) ([]Plaquette, error) {
	if options.mayCreate() {
		return nil, errs.Invalidf("%s: a new file has no record to replace", path)
	}
	p := &putting{PutOptions: options, path: path, given: []Input{in}, rewrites: true}
	return p.run(ctx, func(ctx context.Context, file placed) error {
		return p.intoFile(file, func(w *write.Writer, d describer) error {
			index := w.File()
			if n < 0 || n >= index.NumRecords() {
				return fmt.Errorf("%s: %w", path, errs.NoRecord(n, index.NumRecords()))
			}
			if err := index.Watch().Access(func() error {
				d.old, p.oldXML = new(index.At(n).Heading().Description), index.At(n).XML()
				return nil
			}); err != nil {
				return err
			}
			return p.withRecords(ctx, d, func(ctx context.Context, all []write.Record) error { return w.Replace(ctx, n, all[0]) })
		})
	})
}

// A putting is one call of Put or PutInstead.
type putting struct {
	PutOptions
	path     string
	given    []Input
	inputs   []*input
	rewrites bool   // the whole file is copied, so the Writer counts the progress
	oldXML   []byte // of the record that is replaced
}

func (p *putting) run(ctx context.Context, put func(context.Context, placed) error) (plaquettes []Plaquette, err error) {
	defer func() {
		for _, in := range p.inputs {
			in.close()
		}
	}()
	if err := CheckWritable(p.path); err != nil {
		return nil, err
	}
	if err := put(ctx, place(p.path)); err != nil {
		return nil, err
	}
	for _, in := range p.inputs {
		plaquettes = append(plaquettes, in.inspector.result()...)
	}
	return plaquettes, nil
}

func (p *putting) intoNewFile(ctx context.Context) (err error) {
	if err := p.locateAll(ctx); err != nil {
		return err
	}
	if p.Extents, err = p.newExtents(p.inputs...); err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	return p.withRecords(ctx, describer{extents: p.Extents, basis: p.StoredBasis}, func(ctx context.Context, all []write.Record) error {
		disk.ClearPartials(p.path)
		err := p.makeFile(ctx, p.path, all...)
		if p.Append && errors.Is(err, fs.ErrExist) && place(p.path).exists {
			return fmt.Errorf("%s: %w: it made the file meanwhile, so this was not stored", p.path, errs.ErrLocked)
		}
		return err
	})
}

func (p *putting) intoFile(file placed, change func(*write.Writer, describer) error) error {
	if _, err := p.headerOf(file); err != nil {
		return err
	}
	w, err := write.Open(p.path, write.Options{Extents: p.Extents, Packaging: p.Packaging})
	if err != nil {
		return err
	}
	defer w.Close()
	d := describer{extents: w.File().Summary().Extents, basis: p.StoredBasis}
	if d.extents == nil {
		d.extents = p.Extents
	}
	if d.extents == nil {
		return errs.Invalidf("%s: it does not give its lattice's extents: %v", p.path, advice.GiveExtents)
	}
	return change(w, d)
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

// withRecords describes all the inputs before store writes any, so that a mistake in the last costs no time.
func (p *putting) withRecords(ctx context.Context, model describer, store func(context.Context, []write.Record) error) error {
	if p.inputs == nil {
		if err := p.locateAll(ctx); err != nil {
			return err
		}
	}
	all := make([]write.Record, len(p.inputs))
	err := inRuns(len(all), func(from, to int) error {
		d := model
		for i := from; i < to; i++ {
			if err := cmp.Or(p.prepare(ctx, &d, p.inputs[i]), ctx.Err()); err != nil {
				return err
			}
			all[i] = p.recordOf(p.inputs[i])
		}
		return nil
	})
	if err := cmp.Or(err, p.checkHasLinks(p.inputs...)); err != nil {
		return err
	}
	if p.rewrites {
		return store(ctx, all)
	}
	var total int64
	for _, r := range all {
		total += r.Size()
	}
	ctx, finish := report.Begin(ctx, p.path, total)
	defer finish()
	return store(ctx, all)
}

func (p *putting) prepare(ctx context.Context, d *describer, in *input) error {
	if err := d.describe(in); err != nil {
		return err
	}
	in.inspector = p.inspectorOf(in.name)
	if in.XML == nil {
		in.XML = p.oldXML
	}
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
