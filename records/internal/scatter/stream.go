package scatter

import (
	"encoding/binary"
	"hash/crc32"
	"hash/fnv"
	"io"
	"iter"
)

// A Stream gives a node's bytes, once and in order. It must itself report an
// end that comes too early. If it is also an [io.ReaderAt], whose offset 0 is
// the node's first byte, only that is used.
type Stream = io.Reader

// A reader takes the segments of one node from a stream.
type reader struct {
	stream      Stream
	progress    func(int64)
	fingerprint uint64
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// read fills p with the node's bytes at offset, which for a pipe must be the next ones.
func (r *reader) read(p []byte, offset int64) (err error) {
	if len(p) == 0 {
		return nil
	}
	if file, isFile := r.stream.(io.ReaderAt); isFile {
		err = readAt(file, p, offset)
	} else {
		_, err = io.ReadFull(r.stream, p)
	}
	if err != nil {
		return err
	}
	// A sum does not depend on the order in which the segments are read.
	hash := fnv.New64a()
	hash.Write(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(nil, uint64(offset)), crc32.Checksum(p, castagnoli)))
	r.fingerprint += hash.Sum64()
	if r.progress != nil {
		r.progress(int64(len(p)))
	}
	return nil
}

func readAt(file io.ReaderAt, p []byte, offset int64) error {
	n, err := file.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case err == io.EOF:
		return io.ErrUnexpectedEOF
	}
	return err
}

// Fingerprint reads a node's stream, and returns the fingerprint that Write would.
func (p *Plan) Fingerprint(node int, stream Stream) (uint64, error) {
	in := &reader{stream: stream}
	var buffer []byte
	for g := range p.segments(node) {
		buffer = sized(buffer, g.length)
		if err := in.read(buffer, g.offset); err != nil {
			return 0, err
		}
	}
	return in.fingerprint, nil
}

// segments yields a node's segments in the order of its stream.
func (p *Plan) segments(node int) iter.Seq[span] {
	if p.isOneSite() {
		return p.pieces()
	}
	block := p.Box(node)
	return func(yield func(span) bool) {
		for pass := range p.passes() {
			for s := range p.slabs(block) {
				if g := p.segment(s, block, pass); !yield(span{g.inNode, g.length}) {
					return
				}
			}
		}
	}
}

// pieces cuts a record that is one site.
func (p *Plan) pieces() iter.Seq[span] {
	return func(yield func(span) bool) {
		size, step := p.NodeSize(), p.limits.segment
		for offset := int64(0); offset < size && yield(span{offset, min(step, size-offset)}); {
			offset += step
		}
	}
}

// sized returns a buffer of the given length, the old one if it is large enough.
func sized(buffer []byte, length int64) []byte {
	if int64(cap(buffer)) < length {
		return make([]byte, length)
	}
	return buffer[:length]
}
