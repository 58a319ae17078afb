package pipe

import (
	"errors"
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	// capacity is the most that a user may give a pipe, unless root has changed that.
	capacity = 1 << 20
	// piece is written at once. The reader is locked out of the pipe meanwhile.
	piece = capacity / 4
	// pause is about what a fast reader takes for a piece, in nanoseconds.
	pause = 150_000
)

// widen reports whether the file is a pipe, and now holds capacity bytes.
func widen(file *os.File) bool {
	size, err := unix.FcntlInt(file.Fd(), unix.F_SETPIPE_SZ, capacity)
	return err == nil && size == capacity
}

// Writer returns a fast way to write much to a file that may be a pipe.
func Writer(file *os.File) io.Writer {
	if !widen(file) {
		return file
	}
	return pacer{file}
}

// A pacer lets a full pipe drain for a moment. A writer that is blocked on one
// is woken for each page that is read, and the reader pays for that.
type pacer struct{ pipe *os.File }

func (w pacer) Write(data []byte) (written int, err error) {
	for part := range slices.Chunk(data, piece) {
		if queued, _ := unix.IoctlGetInt(int(w.pipe.Fd()), unix.TIOCINQ); queued+len(part) > capacity {
			_ = unix.Nanosleep(&unix.Timespec{Nsec: pause}, nil) // a signal only makes it shorter
		}
		n, err := w.pipe.Write(part)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// Lender is a faster Writer, for a reader that is known to call read(2) and to leave the pipe's size alone.
// It lends the pipe pages that it later fills again, so a reader that spliced them onward would see them change.
func Lender(file *os.File) io.Writer {
	if !widen(file) {
		return file
	}
	return &lender{pipe: file, ring: make([]byte, capacity+2*piece)}
}

// A lender's ring is longer than the pipe, so what it overwrites has been read.
type lender struct {
	pipe *os.File
	ring []byte
	at   int
}

func (w *lender) Write(data []byte) (written int, err error) {
	for written < len(data) {
		room := w.ring[w.at:min(w.at+piece, len(w.ring))]
		part := unix.Iovec{Base: &room[0]}
		part.SetLen(copy(room, data[written:]))
		n, err := unix.Vmsplice(int(w.pipe.Fd()), []unix.Iovec{part}, 0)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil: // a sandbox may forbid the call; otherwise write has the same error
			n, err := w.pipe.Write(data[written:])
			return written + n, err
		default:
			written, w.at = written+n, (w.at+n)%len(w.ring)
		}
	}
	return written, nil
}
