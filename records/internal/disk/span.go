package disk

import (
	"bytes"
	"sync"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/lattice"
)

// A Span is the data of a frame in an open file. DIME may store it in chunks,
// which end anywhere, even within a word. The zero Span is a frame that is absent.
//
// Its reads return no error. They fail by a fault, as a mapping does, so make them
// within [Guard] or [Watch.Access], which turn the fault into an error.
type Span struct {
	frame.Frame
	File *Contents
}

// SpanOf returns a plain range of a file, under a name.
func SpanOf(file *Contents, name string, offset, length int64) Span {
	s := Span{frame.Frame{Header: frame.Header{Type: name}, Offset: offset, End: offset + length}, file}
	_ = s.AddChunk(offset, length) // only later chunks can fail
	return s
}

// Exists reports whether s is not the zero Span.
func (s Span) Exists() bool { return s.File != nil }

// Together reports whether the data lies in one piece.
func (s Span) Together() bool {
	_, together := s.Locate(0)
	return together == s.Length
}

// Text returns the data up to its first NUL, or nil for an absent frame.
func (s Span) Text() []byte {
	text, _, _ := bytes.Cut(s.All(), []byte{0})
	return text
}

// All returns a copy of the data, or nil for an absent frame.
func (s Span) All() []byte {
	if !s.Exists() {
		return nil
	}
	data := make([]byte, s.Length)
	if offset, together := s.Locate(0); together == s.Length {
		s.File.read(data, offset)
	} else {
		s.Read(data, 0)
	}
	return data
}

// Read fills p from the data's byte at.
func (s *Span) Read(p []byte, at int64) {
	defer s.File.touch()
	for len(p) > 0 {
		offset, together := s.Locate(at)
		n := min(together, int64(len(p)))
		if mapped := s.File.mapping.bytes(offset, n); mapped != nil {
			copy(p, mapped)
		} else {
			s.File.read(p[:n], offset)
		}
		p, at = p[n:], at+n
	}
}

// maxCopy bounds what is copied at once from data that cannot be used in place.
const maxCopy = 1 << 20

var copies = sync.Pool{New: func() any { return new([maxCopy]byte) }}

// Use lends up to 1 MiB of the data from its byte at, in place if it can.
func (s *Span) Use(at, length int64, use func(data []byte)) {
	defer s.File.touch()
	if mapped := s.inPlace(at, length); mapped != nil {
		use(mapped)
		return
	}
	buffer := copies.Get().(*[maxCopy]byte)
	defer copies.Put(buffer)
	s.Read(buffer[:length], at)
	use(buffer[:length])
}

func (s *Span) inPlace(at, length int64) []byte {
	if offset, together := s.Locate(at); length <= together {
		return s.File.mapping.bytes(offset, length)
	}
	return nil
}

// Storage returns the data as sites of one size.
func (s Span) Storage(siteSize int) lattice.Storage {
	if mapped := s.inPlace(0, s.Length); mapped != nil {
		return &mappedSites{lattice.Contiguous{Data: mapped, SiteSize: siteSize}, s.File}
	}
	return &piecewiseSites{s, siteSize}
}

type mappedSites struct {
	sites lattice.Contiguous
	file  *Contents
}

func (s *mappedSites) Fetch(dst []byte, m lattice.Move) {
	s.sites.Fetch(dst, m)
	s.file.touch()
}

// piecewiseSites are chunked, or not mapped.
type piecewiseSites struct {
	span     Span
	siteSize int
}

func (s *piecewiseSites) Fetch(dst []byte, m lattice.Move) {
	at, stride, size := m.Position*int64(s.siteSize)+int64(m.Skip), m.Step*int64(s.siteSize), int64(m.Size)
	if stride == size && m.Pitch == m.Size {
		s.span.Read(dst[:m.Count*size], at)
		return
	}
	// Reading what lies between two sites costs more than a second call, if they are far apart.
	const near = 16 << 10
	for done := int64(0); done < m.Count; {
		_, together := s.span.Locate(at)
		n, to := int64(1), dst[int(done)*m.Pitch:]
		if reach := min(together, maxCopy); reach < size || stride <= 0 || stride > near {
			s.span.Read(to[:size], at)
		} else {
			n = min(m.Count-done, 1+(reach-size)/stride)
			s.span.Use(at, (n-1)*stride+size, func(data []byte) {
				lattice.Contiguous{Data: data, SiteSize: s.siteSize}.Fetch(to, lattice.Move{Step: m.Step, Count: n, Size: m.Size, Pitch: m.Pitch})
			})
		}
		done, at = done+n, at+n*stride
	}
}

// IsMapped reports whether the data is read through a mapping. Otherwise each read costs a system call and a copy.
func (s Span) IsMapped() bool { return s.File.mapping.bytes(s.Offset, 1) != nil }
