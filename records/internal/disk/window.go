package disk

import "io"

const windowSize = 4096

// A Window reads a file for one goroutine that walks through its headers. It
// keeps the bytes around the last read, so that small frames share a system call.
type Window struct {
	file  io.ReaderAt
	start int64
	kept  []byte
}

// NewWindow returns a Window that has read nothing yet.
func NewWindow(file io.ReaderAt) *Window {
	return &Window{file: file, kept: make([]byte, 0, windowSize)}
}

// ReadAt implements io.ReaderAt.
func (w *Window) ReadAt(p []byte, offset int64) (int, error) {
	holds := func() bool { return w.start <= offset && offset+int64(len(p)) <= w.start+int64(len(w.kept)) }
	if !holds() && len(p) < windowSize {
		n, _ := w.file.ReadAt(w.kept[:windowSize], offset) // an error that matters comes again below
		w.start, w.kept = offset, w.kept[:n]
	}
	if !holds() {
		return w.file.ReadAt(p, offset)
	}
	return copy(p, w.kept[offset-w.start:]), nil
}
