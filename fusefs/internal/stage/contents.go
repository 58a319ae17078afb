package stage

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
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

// Lend runs a function on the file on disk, which has all the bytes and may have more.
func (f *File) Lend(run func(*os.File) error) error {
	return f.use(func(handle *os.File) error {
		if info, err := handle.Stat(); err != nil || info.Size() < f.Size() {
			return cmp.Or(err, changed(handle))
		}
		return run(handle)
	})
}
