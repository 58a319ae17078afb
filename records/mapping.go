package records

import (
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/edsrzf/mmap-go"
)

// guard runs f, which reads mapped memory. Touching a mapping of a file that
// shrank raises SIGBUS, and guard turns that into an error.
func guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface {
			runtime.Error
			Addr() uintptr
		}:
			err = fmt.Errorf("%w: it shrank, or its disk failed", ErrChanged)
		default:
			panic(cause)
		}
	}()
	return f()
}

// A mapping is a read-only map of a file that may grow.
type mapping struct {
	data []byte
	// Readers may still use earlier, shorter maps, so all stay until close.
	maps []mmap.MMap
}

// extend makes data the file's first size bytes. Each new map is twice as long
// as needed, so that a run of appends takes few.
func (m *mapping) extend(file *os.File, size int64) error {
	if size > int64(cap(m.data)) {
		length := size
		if m.data != nil {
			length *= 2
		}
		mapped, err := mmap.MapRegion(file, int(length), mmap.RDONLY, 0, 0)
		if err != nil {
			return &fs.PathError{Op: "map", Path: file.Name(), Err: err}
		}
		m.data, m.maps = mapped, append(m.maps, mapped)
	}
	m.data = m.data[:size]
	return nil
}

func (m *mapping) close() {
	for _, mapped := range m.maps {
		_ = mapped.Unmap() // fails only for a range that is not mapped
	}
	*m = mapping{}
}
