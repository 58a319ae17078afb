package input

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"github.com/qiofs/qiofs/records/errs"
)

// Data is a record's bytes, open for reading.
type Data struct {
	record  *Record
	closers []io.Closer

	// A regular file is read anywhere, from start on.
	file   *os.File
	opened fs.FileInfo
	start  int64
	whole  bool // it has every node's bytes

	// Anything else is read in order.
	stream *stream
}

// Read opens the record's bytes, and calls use, which must read them all. Then it
// checks that there are no more. The context ends a wait for a pipe. warn may be nil.
func (r *Record) Read(ctx context.Context, warn func(string), use func(*Data) error) error {
	d := &Data{record: r}
	defer d.close()
	if err := d.open(ctx); err != nil {
		return r.named(err)
	}
	if warning := d.holes(); warning != "" && warn != nil {
		warn(warning)
	}
	if err := use(d); err != nil {
		return err
	}
	return d.finish()
}

func (d *Data) open(ctx context.Context) (err error) {
	r := d.record
	file, isFile := r.reader.(*os.File)
	switch {
	case r.reader == nil:
		file, err = r.openPath(ctx)
		if err != nil {
			return err
		}
		d.closers = append(d.closers, file)
	case !isFile:
		d.stream = &stream{ctx: ctx, record: r, reader: r.reader}
		return nil
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return d.openRegular(ctx, file, info)
	}
	widenPipe(file)
	d.stream = &stream{ctx: ctx, record: r, reader: file}
	return nil
}

func (r *Record) openPath(ctx context.Context) (*os.File, error) {
	if r.regular {
		return open(r.path)
	}
	// Opening a named pipe waits for its writer.
	return patiently(ctx, func() (*os.File, error) { return open(r.path) })
}

func (d *Data) openRegular(ctx context.Context, file *os.File, info fs.FileInfo) (err error) {
	r := d.record
	d.file, d.opened, d.start = file, info, r.headerSize()
	if r.reader != nil { // a shell may have read some of it already
		d.start, err = file.Seek(0, io.SeekCurrent)
	}
	if err != nil {
		return err
	}
	if d.whole, err = r.isWhole(info.Size() - d.start); err != nil {
		return explain(err, io.NewSectionReader(file, d.start, headSize))
	}
	if !r.array.isTransposed() {
		return nil
	}
	transposed, err := r.array.inCOrder(file, info.Size())
	if err != nil {
		return err
	}
	d.closers, d.stream = append(d.closers, transposed), &stream{ctx: ctx, record: r, reader: transposed}
	return nil
}

// Node returns a node's bytes. Nodes are to be read in order, each to its end.
// The result is also an [io.ReaderAt] if the bytes can be read in any order.
func (d *Data) Node(node int) io.Reader {
	if d.stream != nil {
		return d.stream
	}
	size, start := d.record.nodeSize(), d.start
	if d.whole {
		start += int64(node) * size
	}
	return io.NewSectionReader(measuredFile{d}, start, size)
}

// A measuredFile has had its size checked, so that an early end means a change.
type measuredFile struct{ *Data }

func (m measuredFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := m.file.ReadAt(p, offset)
	if err == io.EOF {
		return n, m.changed()
	}
	return n, err
}

func (d *Data) changed() error { return fmt.Errorf("%s: %w", d.record.Name, errs.ErrChanged) }

// finish checks, once all bytes are read, that there are no more, and that a file has not changed meanwhile.
func (d *Data) finish() error {
	if d.file == nil {
		return d.stream.finish()
	}
	now, err := d.file.Stat()
	if err == nil && (now.Size() != d.opened.Size() || !now.ModTime().Equal(d.opened.ModTime())) {
		return d.changed()
	}
	return err
}

// holes speaks of a hole in a file: bytes that were never written, and read as
// zeros. A process that died before it wrote its part leaves one.
func (d *Data) holes() string {
	if d.file == nil {
		return ""
	}
	hole, err := d.file.Seek(d.start, unix.SEEK_HOLE)
	if err != nil || hole >= d.opened.Size() { // some file systems cannot tell
		return ""
	}
	return fmt.Sprintf("warning: %s has holes, the first at byte %d: they read as zeros, so make sure that all of it was written", d.record.Name, hole)
}

// close leaves the caller's Reader open.
func (d *Data) close() {
	for _, closer := range d.closers {
		closer.Close()
	}
}
