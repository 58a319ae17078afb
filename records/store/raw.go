package store

import (
	"io"

	"github.com/qiofs/qiofs/records/internal/disk"
)

// RawCount returns the number of physical records in all volumes.
func (f *File) RawCount() int { return f.index.RawCount() }

// Raw returns the type and the unchecked data of physical record n, which must
// be less than RawCount. The master's records come first.
func (f *File) Raw(n int) (frameType string, data *io.SectionReader) {
	s := f.index.Raw(n)
	return s.Type, io.NewSectionReader(&rawData{f.Watch(), s}, 0, s.Length)
}

// RawEditable reports whether physical record n is a text that a writer may replace by itself.
func (f *File) RawEditable(n int) bool { return f.index.RawEditable(n) }

type rawData struct {
	watch *disk.Watch
	span  disk.Span
}

func (r *rawData) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.watch.Access(func() error { r.span.Read(p, offset); return nil }); err != nil {
		return 0, err
	}
	return len(p), nil
}
