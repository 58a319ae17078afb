package frame

import (
	"fmt"
	"io"
	"strings"
)

// Reader steps through the frames of a file, forwards or backwards.
type Reader struct {
	format Format
	file   io.ReaderAt
	size   int64
	seen   []Frame
	next   int
}

// NewReader returns a Reader that stands before the first frame.
func NewReader(format Format, file io.ReaderAt, size int64) *Reader {
	return &Reader{format: format, file: file, size: size}
}

// Next returns the next frame, or io.EOF after the last.
func (r *Reader) Next() (Frame, error) { return r.SeekRecord(0, io.SeekCurrent, "") }

// SeekRecord returns frame n, counted from the first with io.SeekStart or from
// the next with io.SeekCurrent, and stands after it. If wantType is neither
// empty nor the frame's type, it fails with ErrWrongType and does not move.
func (r *Reader) SeekRecord(n, whence int, wantType string) (Frame, error) {
	if whence == io.SeekCurrent {
		n += r.next
	}
	if n < 0 || whence != io.SeekStart && whence != io.SeekCurrent {
		return Frame{}, fmt.Errorf("cannot seek to record %d with whence %d", n, whence)
	}
	for n >= len(r.seen) {
		if err := r.parseNext(); err != nil {
			return Frame{}, err
		}
	}
	if found := r.seen[n].Type; wantType != "" && found != wantType {
		return Frame{}, fmt.Errorf("%w: expected record %d to be %q, found %q", ErrWrongType, n, wantType, found)
	}
	r.next = n + 1
	return r.seen[n], nil
}

func (r *Reader) parseNext() error {
	var offset int64
	if len(r.seen) > 0 {
		offset = r.seen[len(r.seen)-1].End
	}
	if AtEnd(r.file, offset, r.size) {
		return io.EOF
	}
	f, err := r.format.Parse(r.file, offset, r.size)
	if err != nil {
		return fmt.Errorf("record %d at byte %d: %w", len(r.seen), offset, err)
	}
	r.seen = append(r.seen, f)
	return nil
}

// AtEnd reports whether a file has nothing from offset on, or only the end of a line that some writers add.
func AtEnd(file io.ReaderAt, offset, size int64) bool {
	const lineEnd = "\r\n"
	if offset >= size || size-offset > int64(len(lineEnd)) {
		return offset >= size
	}
	rest := make([]byte, size-offset)
	n, _ := file.ReadAt(rest, offset)
	return n == len(rest) && strings.HasSuffix(lineEnd, string(rest))
}
