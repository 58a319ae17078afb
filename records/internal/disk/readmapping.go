package disk

import (
	"os"
	"sync/atomic"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"
)

// A readMapping is a read-only map of a file that may grow. It may cover less than the file, or nothing.
type readMapping struct {
	latest atomic.Pointer[[]byte]
	// Readers may still use earlier, shorter maps, so all stay until close.
	all []mmap.MMap
}

// mappedBytes is the address space that all readMappings take.
var mappedBytes atomic.Int64

// roomFor leaves most of a limited address space (ulimit -v) to the Go runtime, which dies without it.
func roomFor(length int64) bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil || uint64(mappedBytes.Load()+length) <= limit.Cur/4
}

// cover maps size bytes of a file from start on, if it can. Each later map is twice as
// long as needed, so that a run of appends takes few.
func (m *readMapping) cover(file *os.File, start, size int64) {
	if size == 0 || m.bytes(0, size) != nil {
		return
	}
	if len(m.all) > 0 {
		size *= 2
	}
	if !roomFor(size) {
		return
	}
	before := start % int64(os.Getpagesize()) // a map begins with a whole page
	if mapped, err := mmap.MapRegion(file, int(before+size), mmap.RDONLY, 0, start-before); err == nil {
		mappedBytes.Add(before + size)
		m.all = append(m.all, mapped)
		m.latest.Store(new([]byte(mapped[before:])))
	}
}

// bytes returns a range in place, or nil if it is not mapped.
func (m *readMapping) bytes(offset, length int64) []byte {
	if mapped := m.latest.Load(); mapped != nil && offset+length <= int64(len(*mapped)) {
		return (*mapped)[offset : offset+length : offset+length]
	}
	return nil
}

func (m *readMapping) close() {
	m.latest.Store(nil)
	for _, mapped := range m.all {
		mappedBytes.Add(-int64(len(mapped)))
		_ = mapped.Unmap() // fails only for a range that is not mapped
	}
	m.all = nil
}
