package write

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report"
)

// A File is a new file or set. It has no name until Publish, and so needs no lock and only one sync.
type File struct {
	options     format.Target
	transaction disk.Transaction
	out         *output
	oldLock     *disk.Lock // of the file that is being truncated
	census      census
}

// NewFile begins a file or set. End it with Publish or Abandon. If the name is taken, the error wraps fs.ErrExist.
func NewFile(options format.Target) (*File, error) {
	if linked, err := filepath.EvalSymlinks(options.Path); err == nil && options.Replaces {
		options.Path = linked
	}
	t, err := newTarget(options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Path, err)
	}
	f := &File{options: options}
	paths := t.newPaths()
	if err := f.takeNames(options.Path, paths); err != nil {
		return nil, err
	}
	f.out = t.outputTo(f.transaction, make([]disk.Tail, len(paths)))
	err = f.transaction.Reserve()
	if err == nil {
		err = f.out.header(options.XML)
	}
	if err != nil {
		return nil, errors.Join(err, f.Abandon())
	}
	return f, nil
}

func newTarget(options format.Target) (*target, error) {
	p := options.Packaging
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if err := options.Extents.Validate(); err != nil {
		return nil, errs.Invalidf("%w", err)
	}
	layout, err := p.Layout(options.Extents)
	if err != nil {
		return nil, errs.Invalidf("%w", err)
	}
	t := &target{name: options.Path, packaging: p, dialect: options.Dialect, extents: options.Extents, layout: layout}
	if p.Volumes != packing.SingleFile {
		for node := range layout.Nodes() {
			t.lists = append(t.lists, layout.NodeRanks(node))
		}
	} else if p.Native {
		t.lists = append(t.lists, layout.Ranks())
	}
	return t, nil
}

func (t *target) newPaths() []string {
	if t.packaging.Volumes == packing.SingleFile {
		return []string{t.name}
	}
	paths := make([]string, len(t.lists))
	for v := range paths {
		paths[v] = qio.Set{Plain: t.name}.Path(t.packaging.VolumeNumber(v))
	}
	return paths
}

// takeNames chooses the transaction, and refuses a name that is taken unless it is to be truncated.
func (f *File) takeNames(plain string, paths []string) error {
	wantSet := f.options.Volumes != packing.SingleFile
	old := qio.Set{Plain: plain}
	setExists := disk.Exists(old.Path(0))
	if wantSet || !f.options.AmongMany {
		old, setExists = qio.FindSet(plain)
	}
	if !f.options.Replaces {
		if disk.Exists(plain) || setExists {
			return disk.Taken(plain)
		}
		f.transaction = disk.Create(paths...)
		return nil
	}
	// A single file and a set of one name would hide each other, so neither truncates the other.
	otherKind := setExists
	if wantSet {
		otherKind = disk.Exists(plain) || old.Directories
	}
	if otherKind {
		return disk.Taken(plain)
	}
	if info, err := os.Stat(paths[0]); err == nil && info.Mode().IsRegular() {
		if f.oldLock, err = disk.LockFile(paths[0]); err != nil {
			return err
		}
	}
	var stale []string
	if setExists {
		kept := slices.Sorted(slices.Values(paths))
		for _, node := range old.Nodes() {
			if _, isKept := slices.BinarySearch(kept, old.Path(node)); !isKept {
				stale = append(stale, old.Path(node))
			}
		}
	}
	f.transaction = disk.Replace(paths, stale)
	return nil
}

// header writes what comes before a new file's first record.
func (o *output) header(xml []byte) error {
	if o.dialect == format.Bare {
		return nil
	}
	if xml == nil {
		xml = []byte(MissingXML)
	}
	if err := o.master().texts(o.privateFile()); err != nil {
		return err
	}
	for v, ranks := range o.lists {
		if o.cursors[v].volumes == nil { // another process writes it
			continue
		}
		if err := writeSiteList(o.cursors[v], ranks, o.layout.Sites()/int64(len(o.lists)), o.layout.Sites()); err != nil {
			return err
		}
	}
	return o.master().text(text{qio.TypeFileXML, xml}, true)
}

// writeSiteList writes count ranks of a lattice that has so many sites.
func writeSiteList(c *cursor, ranks iter.Seq[int64], count, sites int64) error {
	width := qio.RankWidth(ranks, sites)
	h := c.header(qio.TypeSiteList, count*width, c.volume > 0)
	if err := c.frame(h, func(data io.WriteCloser) error { return qio.WriteRanks(data, ranks, width) }); err != nil {
		return err
	}
	return c.rest()
}

// Add writes a record after the others. If it fails, the file is as it was before.
func (f *File) Add(ctx context.Context, r Record) error {
	e, err := f.out.entryOf(r)
	if err != nil {
		return err
	}
	after := f.census.with(e)
	if err := after.checkLimit(f.out.name); err != nil {
		return err
	}
	starts := make([]int64, len(e.lengths))
	for v := range starts {
		starts[v] = f.out.cursors[v].offset
	}
	if err := f.out.group(ctx, e); err != nil {
		for v, start := range starts {
			f.out.cursors[v].rewind(start)
		}
		return err
	}
	f.census = after
	return nil
}

// Publish syncs the file and gives it its name. If it fails, the file is abandoned.
func (f *File) Publish(ctx context.Context) error {
	if f.transaction == nil {
		return os.ErrClosed
	}
	err := f.out.finish(nil)
	if err == nil {
		err = f.transaction.Seal()
	}
	if err != nil {
		return errors.Join(err, f.Abandon())
	}
	f.end()
	report.Note(ctx, f.out.warningsOfNew(f.census)...)
	return nil
}

// warningsOfNew returns what the user should know of a new file or set.
func (t *target) warningsOfNew(holds census) []string {
	warnings := holds.warningsSince(census{}, t.packaging)
	if warning := t.packaging.Warning(); warning != "" {
		warnings = append(warnings, warning)
	}
	return warnings
}

// Abandon gives the file up. After Publish it does nothing.
func (f *File) Abandon() error {
	if f.transaction == nil {
		return nil
	}
	defer f.end()
	_ = f.out.volumes.close() // what they hold is about to be removed
	return f.transaction.Abandon()
}

func (f *File) end() {
	f.transaction = nil
	if f.oldLock != nil {
		f.oldLock.Close()
	}
}
