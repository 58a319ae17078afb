package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report"
)

// Options say how to open a file that exists.
type Options struct {
	// Extents may be nil, and must otherwise be the file's, if that gives any.
	Extents lattice.Extents
	packing.Packaging
	Reading format.Options
	// Indexed, if not nil, is given the file's index: at first, and after each edit, which releases
	// the old one. Appends extend the index of a single file, but not that of a set.
	Indexed func(*qio.File)
}

// A Writer changes a file that exists, and holds its lock. When a method returns
// nil the change is on disk. When it fails, or power does, the file holds the old
// state or the new one. Goroutines may share a Writer.
type Writer struct {
	options Options

	mu sync.Mutex
	*state
	lock *disk.Lock
	// settled means that the file and its name are known to be on disk. The last writer may have been killed before it synced.
	settled bool
	broken  error
}

// Open locks a file or set. It cuts off an append that was never sealed, and refuses a damaged file.
func Open(name string, options Options) (*Writer, error) {
	path, err := MasterOf(name)
	if err != nil {
		return nil, err
	}
	if options.Reading.Name == "" {
		options.Reading.Name = name
	}
	lock, err := disk.LockFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = cmp.Or(disk.CheckNoRewrite(path), err)
	}
	if err != nil {
		return nil, err
	}
	s, err := openState(path, options)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	w := &Writer{options: options, state: s, lock: lock}
	_ = disk.ClearRewrite(path) // if it stays, the next edit says why
	if s.file.Master().Pending() {
		if err := w.cutTails(); err != nil {
			return nil, errors.Join(err, w.Close())
		}
	}
	lock.Leave()
	w.announce()
	return w, nil
}

func (w *Writer) announce() {
	if w.options.Indexed != nil {
		w.options.Indexed(w.file)
	}
}

// Close gives up the lock. There is nothing left to write.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lock == nil {
		return os.ErrClosed
	}
	lock := w.lock
	w.lock, w.broken = nil, os.ErrClosed
	w.close()
	return lock.Close()
}

// commit runs one change, once the file is known to be as the last one left it.
// The warnings that the change returns are given only if it succeeds.
func (w *Writer) commit(ctx context.Context, change func() (warnings []string, err error)) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken != nil {
		return w.broken
	}
	if err := w.lock.Enter(); err != nil {
		return err
	}
	defer w.lock.Leave()
	if err := w.prepare(); err != nil {
		return err
	}
	warnings, err := change()
	if err == nil {
		report.Note(ctx, warnings...)
	}
	return err
}

// prepare makes sure that the file is still ours, is on disk, and has no tail left by a failed append.
func (w *Writer) prepare() error {
	if err := w.checkUnchanged(); err != nil {
		return err
	}
	if w.size == unknownSize {
		if err := w.cutTails(); err != nil {
			return err
		}
	}
	if w.settled {
		return nil
	}
	err := disk.Settle(w.paths[0])
	w.settled = err == nil
	return err
}

// Append adds records after the others, all of them or none. It syncs as often for any number of them.
func (w *Writer) Append(ctx context.Context, records ...Record) error {
	return w.append(ctx, records, false)
}

// AppendOne is Append for a caller that commits one record after another. It spares two of the five
// syncs if the record goes out in a single write, which a kill cannot leave half done.
func (w *Writer) AppendOne(ctx context.Context, r Record) error {
	return w.append(ctx, []Record{r}, r.Size() < bufferSize/2)
}

func (w *Writer) append(ctx context.Context, records []Record, oneWrite bool) error {
	if len(records) == 0 {
		return nil
	}
	return w.commit(ctx, func() ([]string, error) {
		b, err := w.newBatch(records)
		if err != nil {
			return nil, err
		}
		b.oneMessage = oneWrite && !b.needsHeader
		defer w.file.Watch().Own()()
		return b.warnings, w.appendBatch(ctx, b)
	})
}

func (w *Writer) appendBatch(ctx context.Context, b *batch) (err error) {
	t := w.appending()
	if t.Limit, err = b.limit(w.state); err != nil {
		return err
	}
	out := w.outputTo(t, w.tails)
	err = t.Reserve()
	if err == nil {
		err = out.finish(b.write(ctx, out))
	}
	if err == nil {
		t.End = out.master().offset
		err = t.Seal()
	}
	if err != nil {
		return errors.Join(err, w.abandon(t))
	}
	for v, c := range out.cursors {
		w.tails[v] = disk.Tail{DataEnd: c.offset, End: c.offset}
	}
	w.size, w.census, w.headed = w.tails[0].End, b.after, true
	return w.follow()
}

// cutTails makes each volume end with its last sealed frame.
func (w *Writer) cutTails() error {
	defer w.file.Watch().Own()()
	return w.abandon(w.appending())
}

// abandon cuts off an append. If it cannot, the next change tries again.
func (w *Writer) abandon(t *disk.Append) error {
	err := t.Abandon()
	if errors.Is(err, errs.ErrChanged) { // what is there now is not ours to cut, now or later
		w.broken = err
	}
	if err != nil {
		w.size = unknownSize
		return err
	}
	w.size = w.tails[0].End
	return w.follow()
}

// follow brings the index up to date with the tails.
func (w *Writer) follow() error {
	indexed := w.size
	if w.file.IsSet() {
		indexed = w.file.Master().End()
	}
	if err := w.file.Extend(indexed); err != nil {
		w.broken = fmt.Errorf("%s: it was written but cannot be read back, so open it again: %w", w.name, err)
	}
	return w.broken
}
