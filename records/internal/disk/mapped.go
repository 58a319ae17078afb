package disk

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/qiofs/qiofs/lattice"
)

// Mapped is a range of a file that is read once through, though not in order. It lets go
// of the pages that it has passed, so that the process stays small however large the file is.
type Mapped struct {
	mapping readMapping
	section *io.SectionReader // serves where the file cannot be mapped
	fetched atomic.Int64
}

// Map maps a range if it can. The file must stay open unless Bytes is not nil.
func Map(file *os.File, start, size int64) *Mapped {
	m := &Mapped{section: io.NewSectionReader(file, start, size)}
	m.mapping.cover(file, start, size)
	return m
}

// Bytes returns the range in place, to be read under [Guard], or nil if it is not mapped.
func (m *Mapped) Bytes() []byte { return m.mapping.bytes(0, m.section.Size()) }

// Storage returns the range as items of a size, to be fetched under [Guard].
func (m *Mapped) Storage(itemSize int) lattice.Storage {
	if data := m.Bytes(); data != nil {
		return passingItems{lattice.Contiguous{Data: data, SiteSize: itemSize}, m}
	}
	return Unmapped(m.section, itemSize)
}

// Copy writes the range to w, which must not keep it.
func (m *Mapped) Copy(ctx context.Context, w io.Writer) error {
	if m.Bytes() == nil {
		_, err := io.CopyBuffer(w, io.NewSectionReader(m.section, 0, m.section.Size()), make([]byte, maxCopy))
		return err
	}
	return Guard(func() error {
		for block := range slices.Chunk(m.Bytes(), maxCopy) {
			if _, err := w.Write(block); err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
			m.count(int64(len(block)))
		}
		return nil
	})
}

// Close gives up the mapping, and leaves the file open.
func (m *Mapped) Close() { m.mapping.close() }

// count drops all pages now and then. The kernel keeps them, so one that is needed again is soon
// back. A view may draw on a whole time slice at once, so a large file keeps more of them.
func (m *Mapped) count(bytes int64) {
	kept := max(8<<20, m.section.Size()/64)
	if m.fetched.Add(bytes)%kept < bytes {
		_ = unix.Madvise(m.mapping.all[0], unix.MADV_DONTNEED) // it is only advice
	}
}

type passingItems struct {
	items lattice.Contiguous
	file  *Mapped
}

func (p passingItems) Fetch(dst []byte, m lattice.Move) {
	p.items.Fetch(dst, m)
	p.file.count(m.Count * int64(m.Size))
}
