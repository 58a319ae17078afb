package disk

import (
	"errors"
	"io"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/system/fault"
)

// Unmapped is lattice.Storage whose sites lie one after another in a file that
// cannot be mapped, or behind any other reader. Its Fetch needs a guard.
type Unmapped struct {
	Reader   io.ReaderAt
	SiteSize int
}

// Fetch implements lattice.Storage. It reads sites that lie close together in one call.
func (u Unmapped) Fetch(dst []byte, m lattice.Move) {
	at, stride, size := m.Position*int64(u.SiteSize)+int64(m.Skip), m.Step*int64(u.SiteSize), int64(m.Size)
	if stride == size && m.Pitch == m.Size {
		u.read(dst[:m.Count*size], at)
		return
	}
	const near = 16 << 10
	buffer := copies.Get().(*[maxCopy]byte)
	defer copies.Put(buffer)
	for done := int64(0); done < m.Count; {
		n, to := int64(1), dst[int(done)*m.Pitch:]
		if stride > near {
			u.read(to[:size], at)
		} else {
			n = min(m.Count-done, maxCopy/stride)
			u.read(buffer[:(n-1)*stride+size], at)
			lattice.Contiguous{Data: buffer[:], SiteSize: u.SiteSize}.Fetch(to, lattice.Move{Step: m.Step, Count: n, Size: m.Size, Pitch: m.Pitch})
		}
		done, at = done+n, at+n*stride
	}
}

func (u Unmapped) read(p []byte, offset int64) {
	if n, err := u.Reader.ReadAt(p, offset); n < len(p) && errors.Is(err, io.EOF) {
		fault.Raise(errShrank)
	} else if n < len(p) {
		fault.Raise(err)
	}
}
