package records

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/qiofs/qiofs/codec/dime"
	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/lime"
)

const (
	// MaxText is the limit on one metadata record, in bytes.
	MaxText   = 64 << 20
	maxFrames = 10_000_000
)

// A volume is one file on disk: all of a single file, or a member of a set.
type volume struct {
	mapping
	path    string
	node    int         // the number in its name
	info    fs.FileInfo // as it was when last known to match the frames
	format  frame.Format
	frames  []frame.Frame
	pending bool  // an append that was never sealed follows the frames
	damage  error // something else does
}

// A span is the data of a frame in a mapping. The zero span is a frame that is absent.
type span struct {
	*frame.Frame
	file []byte
}

func (v *volume) span(n int) span { return span{&v.frames[n], v.data} }

func (s span) exists() bool { return s.Frame != nil }

// read fills p from the data's byte at. It needs a guard.
func (s span) read(p []byte, at int64) {
	for len(p) > 0 {
		offset, together := s.Locate(at)
		n := copy(p, s.file[offset:offset+together])
		p, at = p[n:], at+int64(n)
	}
}

// whole returns the data in place, unless it is chunked.
func (s span) whole() (data []byte, ok bool) {
	offset, together := s.Locate(0)
	return s.file[offset : offset+together], together == s.Length
}

// text returns a copy of the data up to its first NUL. It needs a guard.
func (s span) text() []byte {
	if !s.exists() {
		return nil
	}
	data := make([]byte, s.Length)
	s.read(data, 0)
	text, _, _ := bytes.Cut(data, []byte{0})
	return text
}

// openRegular opens a file without blocking on a FIFO.
func openRegular(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s: %w: expected a regular file, found a directory, pipe or device", path, ErrNotQIO)
	}
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// sniff tells the container by the first bytes of a file.
func sniff(file *os.File) (frame.Format, error) {
	var start [4]byte
	n, err := file.ReadAt(start[:], 0)
	switch {
	case start == lime.Format().Sealed:
		return lime.Format(), nil
	case err != nil && err != io.EOF:
		return frame.Format{}, err
	case n == 0:
		return frame.Format{}, fmt.Errorf("%s: %w: it is empty", file.Name(), ErrNotQIO)
	case start[0]&^3 == dime.Format(0).Sealed[0] && start[1]&^0x70 == 0 && start[1] != 0:
		return dime.Format(0), nil
	default:
		return frame.Format{}, fmt.Errorf("%s: %w: expected a LIME or DIME header, found %q; "+
			"unpack it if it is compressed, or have its program save it as SciDAC or ILDG", file.Name(), ErrNotQIO, start[:n])
	}
}

// openVolume maps and scans a file. The caller closes the descriptor.
func openVolume(path string) (*volume, *os.File, error) {
	file, info, err := openRegular(path)
	if err != nil {
		return nil, nil, err
	}
	v := &volume{path: path, info: info}
	if v.format, err = sniff(file); err == nil {
		err = v.extend(file, info.Size())
	}
	if err == nil {
		err = guard(func() error { v.scan(); return nil })
	}
	if err == nil && len(v.frames) == 0 {
		err = v.damage
	}
	if err != nil {
		v.close()
		file.Close()
		return nil, nil, err
	}
	return v, file, nil
}

// end returns where the next frame belongs.
func (v *volume) end() int64 {
	if len(v.frames) == 0 {
		return 0
	}
	return v.frames[len(v.frames)-1].End
}

// scan parses the frames that follow those already known.
func (v *volume) scan() {
	file, size := bytes.NewReader(v.data), int64(len(v.data))
	for v.pending = false; !frame.AtEnd(file, v.end(), size); {
		if v.pending = isPending(v.format, v.data[v.end():]); v.pending {
			return
		}
		f, err := v.format.Parse(file, v.end(), size)
		switch {
		case err != nil:
		case len(v.frames) == maxFrames:
			err = fmt.Errorf("more than the limit of %d physical records", maxFrames)
		case f.Length > MaxText && roleOf(f.Type).isText():
			err = fmt.Errorf("%q has %d bytes, more than the limit of 64 MiB for metadata", f.Type, f.Length)
		default:
			v.frames = append(v.frames, f)
			continue
		}
		v.damage = damagedf("%s: damaged from byte %d (physical record %d): %w", v.path, v.end(), len(v.frames), err)
		return
	}
}

// isPending reports whether a tail is no more than what an interrupted append leaves.
func isPending(format frame.Format, tail []byte) bool {
	mark := format.Pending[:]
	if len(tail) <= format.HeaderSize {
		written := bytes.TrimRight(tail, "\x00")
		return bytes.HasPrefix(mark, written) || bytes.HasPrefix(tail, mark)
	}
	if !bytes.HasPrefix(tail, mark) {
		return false
	}
	// An append writes one message. If more follows, another program added it, and it must not be cut.
	file, size := sealedTail{tail, format.Sealed}, int64(len(tail))
	for offset := int64(0); ; {
		f, err := format.Parse(file, offset, size)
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
	tail []byte
	seal [4]byte
}

func (s sealedTail) ReadAt(p []byte, offset int64) (int, error) {
	n, err := bytes.NewReader(s.tail).ReadAt(p, offset)
	if offset == 0 {
		copy(p, s.seal[:])
	}
	return n, err
}
