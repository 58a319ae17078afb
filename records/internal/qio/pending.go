package qio

import (
	"bytes"
	"io"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// isPending reports whether a tail, which ends where its file does, is no more than what an interrupted append leaves.
func isPending(container frame.Format, tail *io.SectionReader) bool {
	mark, size := container.Pending[:], tail.Size()
	start := make([]byte, min(size, int64(container.HeaderSize)))
	if _, err := io.ReadFull(tail, start); err != nil {
		return false
	}
	// An append of several messages says by its mark how long the file is.
	if _, offset, _ := tail.Outer(); disk.IsReserved(start, offset, offset+size) {
		return true
	}
	if size <= int64(container.HeaderSize) {
		return bytes.HasPrefix(mark, bytes.TrimRight(start, "\x00")) || bytes.HasPrefix(start, mark)
	}
	if !bytes.HasPrefix(start, mark) {
		return false
	}
	// Any other append writes one message. If more follows, another program added it, and it must not be cut.
	file := sealedTail{tail, container.Sealed}
	for offset := int64(0); ; {
		f, err := container.Parse(file, offset, size)
		if err != nil || f.Ends {
			return err != nil || f.End >= size
		}
		if f.Begins && offset > 0 {
			return false
		}
		offset = f.End
	}
}

// sealedTail reads a pending tail as if it were sealed.
type sealedTail struct {
	tail io.ReaderAt
	seal [4]byte
}

func (s sealedTail) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.tail.ReadAt(p, offset)
	if offset == 0 {
		copy(p, s.seal[:])
	}
	return n, err
}
