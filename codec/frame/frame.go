// Package frame is what LIME and DIME have in common: a file is a sequence of
// typed physical records, called frames here, and each frame's data is a
// bounded, seekable byte stream whether or not it is stored in chunks.
package frame

import (
	"errors"
	"fmt"
	"io"
	"sort"
)

// Errors that a format's Parse and a Reader wrap.
var (
	ErrMalformed = errors.New("malformed record")
	ErrTruncated = errors.New("the file ends early")
	ErrWrongType = errors.New("wrong record type")
)

// maxChunkRuns bounds the memory that one frame's irregular chunks can take.
const maxChunkRuns = 1 << 20

// Format is one way of packaging frames.
type Format struct {
	Name       string
	HeaderSize int
	// Sealed is how a message that this format writes begins. An append puts
	// Pending there until the rest of the message is safely on disk.
	Sealed, Pending [4]byte
	// Parse reads the frame at offset in a file of the given size.
	Parse func(r io.ReaderAt, offset, size int64) (Frame, error)
	// NewWriter starts a frame. Close fails unless exactly h.Length bytes were written.
	NewWriter func(w io.Writer, h Header) (io.WriteCloser, error)
}

// Header says what a frame holds.
type Header struct {
	Type         string
	Length       int64
	Begins, Ends bool // a message
}

// Frame is a physical record in a file.
type Frame struct {
	Header
	// Offset and End bound the frame, padding included. The last frame's
	// padding may be missing, so End can lie past the end of the file.
	Offset, End int64

	data   int64       // where the data starts, unless chunks is set
	chunks *[]chunkRun // a pointer, since few of many frames are chunked
}

// A chunkRun is chunks of one size at regular distances.
type chunkRun struct{ start, offset, size, pitch int64 }

// AddChunk extends the frame's data by size bytes that lie at offset in the file.
func (f *Frame) AddChunk(offset, size int64) error {
	start := f.Length
	f.Length += size
	switch {
	case size == 0:
		return nil
	case start == 0:
		f.data = offset
		return nil
	case f.chunks == nil:
		f.chunks = &[]chunkRun{{0, f.data, start, 0}}
	}
	last := &(*f.chunks)[len(*f.chunks)-1]
	count := (start - last.start) / last.size
	if size == last.size && (count == 1 || offset == last.offset+count*last.pitch) {
		last.pitch = (offset - last.offset) / count
		return nil
	}
	if len(*f.chunks) == maxChunkRuns {
		return fmt.Errorf("%w: its chunks change size more than the limit of %d times", ErrMalformed, maxChunkRuns)
	}
	*f.chunks = append(*f.chunks, chunkRun{start, offset, size, 0})
	return nil
}

// Locate returns the file offset of the data's byte at, and how many bytes lie together from there.
func (f *Frame) Locate(at int64) (offset, together int64) {
	if f.chunks == nil {
		return f.data + at, f.Length - at
	}
	runs := *f.chunks
	run := runs[sort.Search(len(runs), func(i int) bool { return runs[i].start > at })-1]
	chunk, within := (at-run.start)/run.size, (at-run.start)%run.size
	return run.offset + chunk*run.pitch + within, run.size - within
}

// Open returns the frame's data as a stream over the file.
func (f *Frame) Open(file io.ReaderAt) *io.SectionReader {
	return io.NewSectionReader(unchunked{f, file}, 0, f.Length)
}

type unchunked struct {
	frame *Frame
	file  io.ReaderAt
}

func (u unchunked) ReadAt(p []byte, at int64) (done int, err error) {
	for done < len(p) {
		offset, together := u.frame.Locate(at + int64(done))
		part := p[done:][:min(together, int64(len(p)-done))]
		n, err := u.file.ReadAt(part, offset)
		if done += n; n < len(part) {
			return done, fmt.Errorf("%w: %v", ErrTruncated, err) //nolint:errorlint // io.EOF must not pass for the end of the data
		}
	}
	return done, nil
}

// ReadFull reads a part of a frame that must lie within a file of the given size.
func ReadFull(r io.ReaderAt, p []byte, offset, size int64) error {
	if left := size - offset; int64(len(p)) > left {
		return fmt.Errorf("%w: expected a header of %d bytes, found %d", ErrTruncated, len(p), max(left, 0))
	}
	if n, err := r.ReadAt(p, offset); n < len(p) {
		return err
	}
	return nil
}
