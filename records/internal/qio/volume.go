package qio

import (
	"hash/crc32"
	"io"
	"sync"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// A Volume is one file on disk: all of a single file, or a member of a set.
type Volume struct {
	*disk.Contents
	Node      int // the number in its name
	Container frame.Format

	frames pages[packedFrame]
	types  pages[string]
	typeOf map[string]uint32 // only the scan uses it

	mu      sync.Mutex
	chunked map[int]frame.Frame // the frames that a packedFrame cannot hold
	ending  ending
}

// An ending is what a scan leaves to be known of a volume as a whole.
type ending struct {
	pending  bool  // an append that was never sealed follows the frames
	damage   error // something else does
	gaps     []gap // what a salvage skipped
	metadata fingerprint
}

// A gap is broken bytes before a frame.
type gap struct {
	before int
	damage error
}

// A fingerprint is a CRC of the headers and texts of a volume's first frames. After the file
// has been touched, it tells whether the index still holds.
type fingerprint struct {
	frames int
	crc    uint32
}

// A packedFrame is a frame.Frame in half the room, with no pointer for the collector to follow.
type packedFrame struct {
	offset, length       int64
	headerSize, typeAt   uint32
	padding              uint8
	role                 Role
	begins, ends, chunks bool
}

// NumFrames returns the number of sealed frames.
func (v *Volume) NumFrames() int { return v.frames.len() }

// Role returns what frame n is for.
func (v *Volume) Role(n int) Role { return v.frames.at(n).role }

// Frame returns frame n, or the zero Span for [Absent].
func (v *Volume) Frame(n int) disk.Span {
	if n == Absent {
		return disk.Span{}
	}
	p := v.frames.at(n)
	if p.chunks {
		v.mu.Lock()
		defer v.mu.Unlock()
		return disk.Span{Frame: v.chunked[n], File: v.Contents}
	}
	s := disk.SpanOf(v.Contents, v.types.at(int(p.typeAt)), p.offset+int64(p.headerSize), p.length)
	s.Offset, s.End, s.Begins, s.Ends = p.offset, s.End+int64(p.padding), p.begins, p.ends
	return s
}

// Absent is the number of a frame that a file does not have.
const Absent = -1

// Find returns the number of the first frame with a role, or Absent.
func (v *Volume) Find(role Role) int {
	for n := range v.NumFrames() {
		if v.Role(n) == role {
			return n
		}
	}
	return Absent
}

// End returns where the next frame belongs.
func (v *Volume) End() int64 { return v.Frame(v.NumFrames() - 1).End }

// DataEnd returns the end of the last frame without its padding.
func (v *Volume) DataEnd() int64 {
	const maxPadding = 7
	last := v.Frame(v.NumFrames() - 1)
	// More than padding follows the data if the last chunk is empty.
	if offset, _ := last.Locate(last.Length - 1); last.Length > 0 && last.End-offset <= maxPadding+1 {
		return offset + 1
	}
	return min(last.End, v.Size())
}

// Pending reports whether an append that was never sealed follows the frames.
func (v *Volume) Pending() bool { return v.lastEnding().pending }

func (v *Volume) lastEnding() ending {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.ending
}

// untyped recognises the first version of QIO, whose frames only their position tells apart.
func (v *Volume) untyped() bool { return v.NumFrames() > 0 && v.types.at(0) == typeUntyped }

func (v *Volume) add(f frame.Frame) {
	n := v.NumFrames()
	typeAt, known := v.typeOf[f.Type]
	if !known {
		typeAt = uint32(v.types.len())
		v.typeOf[f.Type] = typeAt
		v.types.add(f.Type)
	}
	role := RoleOf(f.Type)
	if f.Type == typeUntyped && typeAt == 0 && (roleByPosition(n) == RoleBinary || f.Length <= MaxText) {
		role = roleByPosition(n)
	}
	data, together := f.Locate(0)
	data = max(data, f.Offset) // an empty frame has no place for its data
	if f.Length == 0 {
		data = f.End
	}
	padding := f.End - data - f.Length
	p := packedFrame{f.Offset, f.Length, uint32(data - f.Offset), typeAt, uint8(padding), role, f.Begins, f.Ends, false}
	// Empty chunks may lie before or after the data too.
	if together != f.Length || int64(p.padding) != padding || int64(p.headerSize) != data-f.Offset {
		p.chunks = true
		v.mu.Lock()
		v.chunked[n] = f
		v.mu.Unlock()
	}
	v.frames.add(p)
}

// extendFingerprint adds the frames up to end to a fingerprint. Payloads are left out.
func (v *Volume) extendFingerprint(file io.ReaderAt, from fingerprint, end int) fingerprint {
	buffer := make([]byte, 2048)
	for n := from.frames; n < end; n++ {
		f := v.Frame(n)
		stop, _ := f.Locate(0)
		if v.Role(n).isText() && f.Length > 0 {
			last, _ := f.Locate(f.Length - 1)
			stop = last + 1
		}
		for at := f.Offset; at < stop; at += int64(len(buffer)) {
			read, _ := file.ReadAt(buffer[:min(stop-at, int64(len(buffer)))], at) // what cannot be read changes the CRC
			from.crc = crc32.Update(from.crc, crc32.IEEETable, buffer[:read])
		}
	}
	return fingerprint{end, from.crc}
}

// intact reports whether the metadata still is what was scanned.
func (v *Volume) intact() bool {
	now, err := v.Version()
	scanned := v.lastEnding().metadata
	return err == nil && now.Size >= v.DataEnd() && v.extendFingerprint(disk.NewWindow(v.Contents), fingerprint{}, scanned.frames) == scanned
}
