package qio

import (
	"bytes"
	"io"

	"github.com/qiofs/qiofs/codec/frame"
)

// A landmark is bytes that stand at a fixed place in each of QIO's headers.
type landmark struct {
	text   []byte
	offset int64
}

func landmarkOf(container frame.Format) landmark {
	if container.Name == "dime" { // it has no magic number, but QIO always gives the same id
		return landmark{[]byte("http://www.lqcd.org"), int64(container.HeaderSize)}
	}
	return landmark{container.Sealed[:], 0}
}

// searchOn finds the next sound header. It starts within the last frame, since
// the fault may be that frame's length, and tries every byte, since some may be missing.
func (v *Volume) searchOn(file io.ReaderAt) (offset int64, found bool) {
	mark, buffer := landmarkOf(v.Container), make([]byte, 64<<10)
	from := v.Frame(v.NumFrames()-1).Offset + 1 + mark.offset
	for ; from < v.Size(); from += int64(len(buffer) - len(mark.text)) {
		n, _ := v.ReadAt(buffer, from) // what cannot be read holds no header
		for at := 0; ; at++ {
			next := bytes.Index(buffer[at:n], mark.text)
			if next < 0 {
				break
			}
			at += next
			offset = from + int64(at) - mark.offset
			if _, err := v.parse(file, offset); err == nil {
				return offset, true
			}
		}
	}
	return 0, false
}
