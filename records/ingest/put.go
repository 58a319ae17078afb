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
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

// PutOptions say how [Put] and a [Job] write.
type PutOptions struct {
	// Create makes a new file. Put refuses one that exists; a Job adds to it.
	Create bool
	// Append adds to the file if it exists, and otherwise makes it.
	Append bool
	// Overwrite makes a new file, which takes the place of one that exists once it is whole.
	Overwrite bool
	// Extents are those of a new file, unless an array's shape gives them. For another file they must match.
	Extents lattice.Extents
	// FileXML is the user's metadata for a new file.
	FileXML []byte
	packing.Packaging

	// StoredBasis is the gamma basis in which to store fermions and propagators. An input in another is turned.
	StoredBasis string
	// Plaquette, if not nil, must be that of every gauge field to within 1e-6.
	Plaquette *float64
	// Unguarded stores links although they are not finite, and does not measure them.
	Unguarded bool
	// Warn, if not nil, hears the notes in place of the context's listener.
	Warn func(warning string) `json:"-"`
}

func (o PutOptions) mayCreate() bool { return o.Create || o.Append || o.Overwrite }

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
	rewrites bool   // the edit counts the progress
	oldXML   []byte // of the record that is replaced
}

func (p *putting) run(ctx context.Context, put func(context.Context, placed) error) (plaquettes []Plaquette, err error) {
	defer func() {
		for _, in := range p.inputs {
			in.close()
		}
	}()
	file := place(p.path)
	if err := file.checkWritable(); err != nil {
		return nil, err
	}
	if err := put(report.To(ctx, report.Listener{Note: p.Warn}), file); err != nil {
		return nil, err
	}
	for _, in := range p.inputs {
		plaquettes = append(plaquettes, in.guard.result()...)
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
		return p.makeFile(ctx, p.path, all...)
	})
}

// newExtents returns the lattice of a new file: the one that is given, or that of the first array.
func (o PutOptions) newExtents(inputs ...*input) (lattice.Extents, error) {
	if o.Extents != nil {
		if err := o.Extents.Validate(); err != nil {
			return nil, errs.Invalidf("%w", err)
		}
		return o.Extents, nil
	}
	for _, in := range inputs {
		if in.array != nil && len(in.array.Shape) > 1 {
			return in.array.extents(in.given.View, in.node != allNodes)
		}
	}
	return nil, fmt.Errorf("%w: %v", ErrNoExtents, advice.GiveExtents)
}

func (o PutOptions) writing(path string) (write.Options, error) {
	xml, err := write.CheckText(o.FileXML)
	if err != nil {
		err = fmt.Errorf("%s: its XML: %w", path, err)
	}
	return write.Options{Extents: o.Extents, XML: xml, Packaging: o.Packaging, Truncate: o.Overwrite}, err
}

func (o PutOptions) makeFile(ctx context.Context, path string, records ...write.Record) error {
	writing, err := o.writing(path)
	if err != nil {
		return err
	}
	file, err := write.NewFile(path, writing)
	if err != nil {
		return err
	}
	for _, record := range records {
		if err := file.Add(ctx, record); err != nil {
			return errors.Join(err, file.Abandon())
		}
	}
	if err := file.Publish(ctx); err != nil {
		return err
	}
	o.notePackaging(ctx)
	return nil
}

func (o PutOptions) notePackaging(ctx context.Context) {
	if warning := o.Warning(); warning != "" {
		report.Note(ctx, warning)
	}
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

// headerOf returns the extents in the header of a file, if it has them. It refuses choices that could apply only to a new file.
func (o PutOptions) headerOf(file placed) (lattice.Extents, error) {
	master, err := file.glance()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; to make it, %v", err, advice.CreateFile)
	} else if err != nil {
		return nil, err
	}
	defer master.Close()
	extents, has := master.Header()
	var mismatch string
	switch {
	case o.Container == packing.DIME && has.Container != packing.DIME:
		mismatch = "DIME"
	case o.Volumes != packing.SingleFile && o.Volumes != has.Volumes:
		mismatch = "split into volumes in that way"
	case o.Native && !has.Native:
		mismatch = "in native order"
	default:
		return extents, nil
	}
	return nil, errs.Invalidf("%s: it is not %s: %v", file.name, mismatch, advice.KeepPackaging)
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
	in.guard = p.guardOf(in.name)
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
