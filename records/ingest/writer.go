package ingest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

// Mode says what OpenWriter does about a file that exists.
type Mode uint8

// The modes.
const (
	// Create makes a new file, and refuses one that exists.
	Create Mode = iota
	// Append keeps the file's records, and refuses a file that does not exist.
	Append
	// Truncate starts again with no records, whether or not the file exists.
	Truncate
)

// WriteOptions say how to open a file for writing.
type WriteOptions struct {
	Mode Mode
	// Extents are those of a new file. With Append they may be nil, and must otherwise match.
	Extents lattice.Extents
	// XML is the user's metadata for a new file.
	XML []byte
	packing.Packaging
	// Reading applies to the Writer's File.
	Reading store.Options
}

// prepare makes or empties the file, if the Mode says so. It checks all the
// options first, so that no file is emptied for a Writer that cannot then be opened.
func (o WriteOptions) prepare(path string) error {
	if err := o.Reading.Validate(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	} else if o.Mode > Truncate {
		return errs.Invalidf("%s: unknown mode %d", path, o.Mode)
	}
	if err := CheckWritable(path); err != nil || o.Mode == Append {
		return err
	}
	if hasSiteLists := o.Volumes != packing.SingleFile || o.Native; hasSiteLists && o.Reading.CacheDir != "" {
		if err := os.MkdirAll(o.Reading.CacheDir, 0o777); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	empty := PutOptions{Extents: o.Extents, FileXML: o.XML, Packaging: o.Packaging, Overwrite: o.Mode == Truncate}
	return empty.makeFile(context.Background(), path)
}

// Writer commits records to a file, of which it holds the lock. When a method
// returns nil the change is on disk. When it fails, or power does, the file holds
// the old state or the new one. Goroutines may share a Writer.
//
// Every change but an append is an edit. That writes a new file beside the old one
// and renames it into place, with all other physical records copied byte for byte.
type Writer struct {
	writer  *write.Writer
	reading store.Options
	extents lattice.Extents // for a file that gives none
	file    atomic.Pointer[store.File]

	mu sync.Mutex // orders the changes; readers never take it
}

// OpenWriter opens a LIME or DIME file or volume set for writing. It cuts off an
// append that was never sealed, and refuses a damaged file.
func OpenWriter(path string, options WriteOptions) (*Writer, error) {
	if err := options.prepare(path); err != nil {
		return nil, err
	}
	writer, err := write.Open(path, write.Options{Extents: options.Extents, Packaging: options.Packaging, Reading: options.Reading.ForIndex(path)})
	if errors.Is(err, errs.ErrNotQIO) {
		return nil, whyNotWritable(path)
	} else if err != nil {
		return nil, err
	}
	w := &Writer{writer: writer, reading: options.Reading, extents: options.Extents}
	if options.Extents != nil { // they had their effect, so the File must not say that they had none
		w.reading.Extents = nil
	}
	w.followEdit()
	return w, nil
}

// whyNotWritable tells a gauge field in another format from a file that is no lattice file at all.
func whyNotWritable(path string) error {
	f, err := store.Open(path, store.Options{})
	if err != nil {
		return err
	}
	defer f.Close()
	return errs.Invalidf("%s: only LIME and DIME files can be changed, and this is in the format %s: to make one, %v", path, f.Format(), advice.Convert)
}

// followEdit gives readers the new File, if there is one.
func (w *Writer) followEdit() {
	index, old := w.writer.File(), w.file.Load()
	if isSame := old != nil && old.Watch() == index.Watch(); isSame || index.Watch().Hold() != nil {
		return
	}
	w.file.Store(store.FileOf(index, w.reading))
	if old != nil {
		old.Close()
	}
}

// File returns the file as it is now, for reading; do not close it. It never waits
// for a change. An edit puts a new File in its place and closes the old one: see
// [File.Hold]. For a volume set, it has only the records that were there at the start.
func (w *Writer) File() *store.File { return w.file.Load() }

// Close gives up the lock. There is nothing left to write.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.File().Close()
	return w.writer.Close()
}

func (w *Writer) change(ctx context.Context, change func(context.Context) error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.followEdit() // also after a failure at the very last step
	return change(ctx)
}

// Describe completes the description of a new record of the file.
func (w *Writer) Describe(d field.Description) (field.Description, error) {
	extents := w.File().Extents()
	if extents == nil {
		extents = w.extents
	}
	return describeFor(d, extents)
}

// Append adds a record after the others.
func (w *Writer) Append(ctx context.Context, g Group) error {
	r, err := w.newRecord(g)
	if err != nil {
		return err
	}
	return w.change(ctx, func(ctx context.Context) error { return w.writer.AppendOne(ctx, r) })
}

// AppendAll adds records after the others, all of them or none. It waits for the
// disk as often for ten thousand as for one.
func (w *Writer) AppendAll(ctx context.Context, groups ...Group) (err error) {
	all := make([]write.Record, len(groups))
	for i, g := range groups {
		if all[i], err = w.newRecord(g); err != nil {
			return err
		}
	}
	return w.change(ctx, func(ctx context.Context) error { return w.writer.Append(ctx, all...) })
}

func (w *Writer) newRecord(g Group) (_ write.Record, err error) {
	if g.Description, err = w.Describe(g.Description); err != nil {
		return write.Record{}, err
	}
	return w.recordOf(g)
}

func (w *Writer) recordOf(g Group) (write.Record, error) {
	a, err := arrivalOf(g)
	if err != nil {
		return write.Record{}, err
	}
	return a.record(filepath.Dir(w.File().Paths()[0])), nil
}

// Replace puts a new record in the place of record n. If it has the old one's shape, the
// file's own metadata stays. Only then may it be a Half or an Opaque record.
func (w *Writer) Replace(ctx context.Context, n int, g Group) error {
	return w.change(ctx, func(ctx context.Context) (err error) {
		if g.Description, err = w.describeInPlaceOf(n, g.Description); err != nil {
			return err
		}
		r, err := w.recordOf(g)
		if err != nil {
			return err
		}
		return w.writer.Replace(ctx, n, r)
	})
}

func (w *Writer) describeInPlaceOf(n int, d field.Description) (field.Description, error) {
	file := w.File()
	if n < 0 || n >= file.NumRecords() {
		return d, fmt.Errorf("%s: %w", file.Name(), errs.NoRecord(n, file.NumRecords()))
	}
	switch old := file.Record(n); {
	case d.Kind == field.Opaque && old.Kind == field.Opaque:
		return d, nil
	case d.Kind == old.Kind && field.HasSites(d):
		return field.Completed(d, old.Extents)
	}
	return w.Describe(d)
}

// Remove takes record n out of the file. Later records move up.
func (w *Writer) Remove(ctx context.Context, n int) error {
	return w.change(ctx, func(ctx context.Context) error { return w.writer.Remove(ctx, []int{n}) })
}

// RemoveAll takes the chosen records out of the file in one pass, and returns how many they were.
func (w *Writer) RemoveAll(ctx context.Context, chosen store.Selection) (removed int, err error) {
	err = w.change(ctx, func(ctx context.Context) error {
		numbers, err := chosen.Numbers(w.File().NumRecords())
		if err != nil {
			return fmt.Errorf("%s: %w", w.File().Name(), err)
		}
		if len(numbers) == 0 {
			return nil
		}
		if err := w.writer.Remove(ctx, numbers); err != nil {
			return err
		}
		removed = len(numbers)
		return nil
	})
	return removed, err
}

// SetRecordXML replaces the user's metadata of record n.
func (w *Writer) SetRecordXML(ctx context.Context, n int, text []byte) error {
	text, err := write.CheckText(text)
	if err != nil {
		return err
	}
	return w.change(ctx, func(ctx context.Context) error { return w.writer.SetRecordXML(ctx, n, text) })
}

// SetFileXML replaces the user's file metadata.
func (w *Writer) SetFileXML(ctx context.Context, text []byte) error {
	text, err := write.CheckText(text)
	if err != nil {
		return err
	}
	return w.change(ctx, func(ctx context.Context) error { return w.writer.SetFileXML(ctx, text) })
}

// SetRaw replaces the data of physical record n with exactly these bytes. It must be [store.File.RawEditable].
func (w *Writer) SetRaw(ctx context.Context, n int, data []byte) error {
	return w.change(ctx, func(ctx context.Context) error { return w.writer.SetRaw(ctx, n, data) })
}
