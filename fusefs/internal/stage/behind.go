package stage

import (
	"os"
	"sync"
)

const (
	// Only long runs of large appends are worth writing behind.
	minBehind, minRun = 128 << 10, 8 << 20
	reserveAhead      = 32 << 20
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// AppendBehind starts to write a copy of p, so that its writer can fetch the next bytes
// meanwhile. It does nothing and returns false unless p is large and goes at the end.
//
// The outcome goes to done, from another goroutine. Until then the File has its new Size,
// reads and writes wait, and nothing else may be called.
func (f *File) AppendBehind(p []byte, offset int64, done func(error)) bool {
	if len(p) < minBehind || offset < minRun {
		return false
	}
	buffer := buffers.Get().(*[]byte)
	*buffer = append((*buffer)[:0], p...)
	f.behind.Lock()
	f.mu.Lock()
	end, isAppend := offset+int64(len(p)), offset == f.size && f.written.Contains(offset-minRun, offset)
	if isAppend {
		f.size = end
	}
	f.mu.Unlock()
	if !isAppend {
		f.behind.Unlock()
		buffers.Put(buffer)
		return false
	}
	go func() {
		err := f.use(func(handle *os.File) error {
			if end/reserveAhead > offset/reserveAhead {
				reserve(handle, end, reserveAhead)
			}
			return f.write(handle, *buffer, offset)
		})
		if err != nil {
			f.mu.Lock()
			f.size = offset
			f.mu.Unlock()
		}
		f.behind.Unlock()
		buffers.Put(buffer)
		done(err)
	}()
	return true
}
