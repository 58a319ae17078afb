package ingest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/qio"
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
	given   lattice.Extents // by the user, for a file that gives none
	file    atomic.Pointer[store.File]
}

// OpenWriter opens a LIME or DIME file or volume set for writing. It cuts off an
// append that was never sealed, and refuses a damaged file.
func OpenWriter(path string, options WriteOptions) (*Writer, error) {
	if err := options.prepare(path); err != nil {
		return nil, err
	}
	return openExisting(path, options)
}

func openExisting(path string, o WriteOptions) (_ *Writer, err error) {
	w := &Writer{reading: o.Reading, given: o.Extents}
	if o.Extents != nil { // they had their effect, so the File must not say that they had none
		w.reading.Extents = nil
	}
	w.writer, err = write.Open(path, write.Options{Extents: o.Extents, Packaging: o.Packaging, Reading: o.Reading.ForIndex(path), Indexed: w.show})
	if errors.Is(err, errs.ErrNotQIO) {
		err = whyNotWritable(path)
	}
	if err != nil {
		return nil, err
	}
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

// show gives readers the File of a new index.
func (w *Writer) show(index *qio.File) {
	_ = index.Watch().Hold() // the writer has it open
	if old := w.file.Swap(store.FileOf(index, w.reading)); old != nil {
		old.Close()
	}
}

// File returns the file as it is now, for reading; do not close it. It never waits
// for a change. An edit puts a new File in its place and closes the old one: see
// [File.Hold]. For a volume set, it has only the records that were there at the start.
func (w *Writer) File() *store.File { return w.file.Load() }

// Close gives up the lock. There is nothing left to write.
func (w *Writer) Close() error {
	err := w.writer.Close() // after that no edit replaces the File
	w.File().Close()
	return err
}

func (w *Writer) extents() lattice.Extents {
	if own := w.File().Extents(); own != nil {
		return own
	}
	return w.given
}

func (w *Writer) record(n int) (*store.Record, error) {
	file := w.File()
	if n < 0 || n >= file.NumRecords() {
		return nil, fmt.Errorf("%s: %w", file.Name(), errs.NoRecord(n, file.NumRecords()))
	}
	return file.Record(n), nil
}

// Describe completes the description of a new record of the file.
func (w *Writer) Describe(d field.Description) (field.Description, error) {
	return describeFor(d, w.extents())
}

// Append adds a record after the others.
func (w *Writer) Append(ctx context.Context, g Group) error {
	r, err := w.newRecord(g)
	if err != nil {
		return err
	}
	return w.writer.AppendOne(ctx, r)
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
	return w.writer.Append(ctx, all...)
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
	old, err := w.record(n)
	switch {
	case err != nil:
	case g.Kind == field.Opaque && old.Kind == field.Opaque:
	case g.Kind == old.Kind && field.HasSites(g.Description): // other programs' files may hold several lattices
		g.Description, err = field.Completed(g.Description, old.Extents)
	default:
		g.Description, err = w.Describe(g.Description)
	}
	if err != nil {
		return err
	}
	r, err := w.recordOf(g)
	if err != nil {
		return err
	}
	return w.writer.Replace(ctx, n, r)
}

// Remove takes record n out of the file. Later records move up.
func (w *Writer) Remove(ctx context.Context, n int) error {
	return w.writer.Remove(ctx, []int{n})
}

// RemoveAll takes the chosen records out of the file in one pass, and returns how many they were.
func (w *Writer) RemoveAll(ctx context.Context, chosen store.Selection) (removed int, err error) {
	numbers, err := chosen.Numbers(w.File().NumRecords())
	if err != nil {
		return 0, fmt.Errorf("%s: %w", w.File().Name(), err)
	}
	if err := w.writer.Remove(ctx, numbers); err != nil {
		return 0, err
	}
	return len(numbers), nil
}

// SetRecordXML replaces the user's metadata of record n.
func (w *Writer) SetRecordXML(ctx context.Context, n int, text []byte) error {
	return w.writer.SetRecordXML(ctx, n, text)
}

// SetFileXML replaces the user's file metadata.
func (w *Writer) SetFileXML(ctx context.Context, text []byte) error {
	return w.writer.SetFileXML(ctx, text)
}

// SetRaw replaces the data of physical record n with exactly these bytes. It must be [store.File.RawEditable].
func (w *Writer) SetRaw(ctx context.Context, n int, data []byte) error {
	return w.writer.SetRaw(ctx, n, data)
}
