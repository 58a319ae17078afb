package records

import (
	"io"

	"github.com/qiofs/qiofs/records/errs"
)

// Reader steps through a file's records, as the QIO library's readers do.
// It is for one goroutine.
type Reader struct {
	file *File
	next int
}

// NewReader returns a Reader that stands before the first record.
func (f *File) NewReader() *Reader { return &Reader{file: f} }

// Peek returns the next record without moving on, or io.EOF. None of its data is read.
func (r *Reader) Peek() (*Record, error) {
	if r.next < r.file.NumRecords() {
		return r.file.Record(r.next), nil
	}
	return nil, io.EOF
}

// Next returns the next record and moves past it, or returns io.EOF.
func (r *Reader) Next() (*Record, error) {
	record, err := r.Peek()
	if err == nil {
		r.next++
	}
	return record, err
}

// Skip moves n records on, or back if n is negative.
func (r *Reader) Skip(n int) error { return r.SeekRecord(r.next + n) }

// SeekRecord makes record n the next. The number of records means the end.
func (r *Reader) SeekRecord(n int) error {
	if count := r.file.NumRecords(); n < 0 || n > count {
		return errs.Invalidf("%s: cannot seek to record %d of %d", r.file.file.Name(), n, count)
	}
	r.next = n
	return nil
}
