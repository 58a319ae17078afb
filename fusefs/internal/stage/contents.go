package stage

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/edsrzf/mmap-go"
)

// Size returns the File's length.
func (f *File) Size() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.size
}

// FirstGap returns the first range that nobody wrote. It is empty if there is none.
func (f *File) FirstGap() (from, to int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if start, end, found := f.written.Next(0); found && start == 0 {
		from = end
	}
	if next, _, found := f.written.Next(from); found {
		return from, next
	}
	return from, f.size
}

// WriteAt writes all of p, or counts none of it as written.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	f.behind.RLock()
	defer f.behind.RUnlock()
	if err := f.use(func(handle *os.File) error { return f.write(handle, p, offset) }); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (f *File) write(handle *os.File, p []byte, offset int64) error {
	if _, err := handle.WriteAt(p, offset); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.written.Add(offset, offset+int64(len(p)))
	if f.recent != nil {
		f.recent.Add(offset, offset+int64(len(p)))
	}
	f.size = max(f.size, offset+int64(len(p)))
	return nil
}

// Truncate sets the File's length. It must not run beside a write.
func (f *File) Truncate(size int64) error {
	return f.use(func(handle *os.File) error {
		// A write that failed may have left bytes past the end, which must not come back.
		for _, length := range []int64{min(size, f.Size()), size} {
			// ext4 writes out a file at its close if it was ever emptied, even when it was empty already.
			if info, err := handle.Stat(); err == nil && info.Size() == length {
				continue
			}
			if err := handle.Truncate(length); err != nil {
				return err
			}
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.size, f.written, f.recent = size, f.written.Below(size), nil
		return nil
	})
}

// ReadAt reads what was written, and zeros in the gaps.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	f.behind.RLock()
	defer f.behind.RUnlock()
	want := p[:max(0, min(int64(len(p)), f.Size()-offset))]
	err = f.use(func(handle *os.File) error {
		_, err := handle.ReadAt(want, offset)
		if errors.Is(err, io.EOF) {
			return changed(handle)
		}
		return err
	})
	switch {
	case err != nil:
		return 0, err
	case len(want) < len(p):
		return len(want), io.EOF
	}
	return len(p), nil
}

func changed(handle *os.File) error {
	return fmt.Errorf("%s: another program changed the staged file", handle.Name())
}

// Sync makes the File durable.
func (f *File) Sync() error { return f.use((*os.File).Sync) }

// ErrUnmappable means that a File can be read only with ReadAt.
var ErrUnmappable = errors.New("the staged file cannot be mapped")

// Map returns the bytes on disk, until unmap is called, even past Remove. Read them under a fault.Guard.
func (f *File) Map() (data []byte, unmap func(), err error) {
	var mapping mmap.MMap
	err = f.use(func(handle *os.File) error {
		info, err := handle.Stat()
		if err != nil {
			return err
		}
		if info.Size() < f.Size() {
			return changed(handle)
		}
		mapping, err = mmap.MapRegion(handle, int(f.Size()), mmap.RDONLY, 0, 0)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrUnmappable, err)
		}
		return nil
	})
	return mapping, func() { _ = mapping.Unmap() }, err
}
