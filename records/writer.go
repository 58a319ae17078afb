package records

import (
	"context"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/store"
)

// Mode says what OpenWriter does about a file that exists.
type Mode = ingest.Mode

// The modes.
const (
	Create   = ingest.Create   // makes a new file, and refuses one that exists
	Append   = ingest.Append   // keeps the file's records, and refuses a file that does not exist
	Truncate = ingest.Truncate // starts again with no records, whether or not the file exists
)

// WriteOptions say how to open a file for writing.
type WriteOptions struct {
	Mode Mode
	// Extents are those of a new file. With Append they may be nil, and must otherwise match.
	Extents lattice.Extents
	// XML is the user's metadata for a new file.
	XML []byte
	Packaging
	// Reading applies to the Writer's File.
	Reading Options
	// Warn, if not nil, hears what a user should know, though it is no error. It must not change the file.
	Warn func(warning string)
}

// Group is a record to be written.
type Group struct {
	// Description is of the record as it is to be stored.
	Description
	XML  []byte // the user's metadata; may be nil
	View View   // how Data is arranged; [Description.In] gives its size
	Data []byte // the payload, which may be a mapping
	// Checksum, if not nil, must be that of Data, or the commit fails with ErrChecksum.
	Checksum *lattice.Checksum
}

func (g Group) inner() ingest.Group {
	return ingest.Group{Description: field.Description(g.Description), XML: g.XML, View: field.View(g.View), Data: g.Data, Checksum: g.Checksum}
}

// Writer commits records to a file, of which it holds the lock. When a method
// returns nil the change is on disk. When it fails, or power does, the file holds
// the old state or the new one. Goroutines may share a Writer.
//
// Every change but an append is an edit. That writes a new file beside the old one
// and renames it into place, with all other physical records copied byte for byte.
type Writer struct {
	writer *ingest.Writer
	ctx    context.Context
	warn   func(string)
}

// OpenWriter opens a LIME or DIME file or volume set for writing. It cuts off an
// append that was never sealed, and refuses a damaged file.
func OpenWriter(path string, options WriteOptions) (*Writer, error) {
	writer, err := ingest.OpenWriter(path, ingest.WriteOptions{
		Mode: options.Mode, Extents: options.Extents, XML: options.XML,
		Packaging: packing.Packaging(options.Packaging), Reading: store.Options(options.Reading),
	})
	if err != nil {
		return nil, err
	}
	return &Writer{writer, warning(context.Background(), options.Warn), options.Warn}, nil
}

// WithContext returns the same Writer under a context. Once that is cancelled, a
// change that is under way stops and leaves the file as it was.
func (w *Writer) WithContext(ctx context.Context) *Writer {
	return &Writer{w.writer, warning(ctx, w.warn), w.warn}
}

// File returns the file as it is now, for reading until the next edit; do not close it.
// For a volume set, it has only the records that were there at the start.
func (w *Writer) File() *File { return &File{w.writer.File()} }

// Close gives up the lock. There is nothing left to write.
func (w *Writer) Close() error { return w.writer.Close() }

// Append adds a record after the others.
func (w *Writer) Append(g Group) error { return w.writer.Append(w.ctx, g.inner()) }

// AppendAll adds records after the others, all of them or none. It waits for the
// disk as often for ten thousand as for one.
func (w *Writer) AppendAll(ctx context.Context, groups ...Group) error {
	all := make([]ingest.Group, len(groups))
	for i, g := range groups {
		all[i] = g.inner()
	}
	return w.writer.AppendAll(warning(ctx, w.warn), all...)
}

// Replace puts a new record in the place of record n. If it has the old one's shape, the
// file's own metadata stays. Only then may it be a Half or an Opaque record.
func (w *Writer) Replace(n int, g Group) error { return w.writer.Replace(w.ctx, n, g.inner()) }

// Remove takes record n out of the file. Later records move up.
func (w *Writer) Remove(n int) error { return w.writer.Remove(w.ctx, n) }

// RemoveAll takes the chosen records out of the file in one pass, and returns how
// many they were. An empty Selection removes nothing.
func (w *Writer) RemoveAll(ctx context.Context, chosen Selection) (removed int, err error) {
	return w.writer.RemoveAll(warning(ctx, w.warn), chosen)
}

// SetRecordXML replaces the user's metadata of record n.
func (w *Writer) SetRecordXML(n int, text []byte) error { return w.writer.SetRecordXML(w.ctx, n, text) }

// SetFileXML replaces the user's file metadata.
func (w *Writer) SetFileXML(text []byte) error { return w.writer.SetFileXML(w.ctx, text) }

// SetRaw replaces the data of physical record n with exactly these bytes. It must be a
// text that qiofs does not interpret, such as tmLQCD's xlf-info.
func (w *Writer) SetRaw(n int, data []byte) error { return w.writer.SetRaw(w.ctx, n, data) }
