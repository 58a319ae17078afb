package tree

import (
	"errors"
	"io"
	"os"

	"github.com/edsrzf/mmap-go"

	"github.com/qiofs/qiofs/lattice"
)

// A draft is a file's new contents, on disk, before they are committed.
type draft struct {
	path    string   // empty once its name is gone
	handle  *os.File // open only while it is in use
	size    int64
	written lattice.Coverage
	// under is the committed payload that shows through what is not written yet.
	under     Reader
	underSize int64

	whole   bool // its writer meant it to be all there is
	gaps    gapRule
	spoiled string // why it must not commit as it is
	failure string // why it last failed to commit
	binx    *parsedBinX
}

// A gapRule says whether bytes that nobody wrote are meant to be zeros.
type gapRule struct {
	zeros  bool
	writer *handle // the one handle whose rising writes keep zeros true
}

func (d *draft) file() (*os.File, error) {
	if d.handle == nil {
		handle, err := os.OpenFile(d.path, os.O_RDWR, 0)
		if err != nil {
			return nil, err
		}
		d.handle = handle
	}
	return d.handle, nil
}

// rest closes the descriptor, so that thousands of drafts need none.
func (d *draft) rest() {
	if d.handle != nil {
		d.handle.Close()
		d.handle = nil
	}
}

func (d *draft) ReadAt(p []byte, offset int64) (int, error) {
	handle, err := d.file()
	if err != nil {
		return 0, err
	}
	n, err := handle.ReadAt(p, offset)
	for at, end := offset, min(offset+int64(n), d.underSize); at < end; {
		gapEnd, next, found := d.written.Next(at)
		if !found {
			gapEnd, next = end, end
		}
		if gapEnd = min(gapEnd, end); at < gapEnd {
			if err := copyRange(&filler{p[at-offset:]}, d.under, at, gapEnd); err != nil {
				return 0, err
			}
		}
		at = next
	}
	return n, err
}

type filler struct{ rest []byte }

func (f *filler) Write(p []byte) (int, error) {
	f.rest = f.rest[copy(f.rest, p):]
	return len(p), nil
}

func (d *draft) truncate(size int64) error {
	handle, err := d.file()
	if err != nil {
		return err
	}
	// ext4 writes out a file at its close if it was ever emptied, even when it was empty already.
	if info, err := handle.Stat(); err != nil || info.Size() != size {
		if err := handle.Truncate(size); err != nil {
			return err
		}
	}
	d.size, d.written, d.underSize = size, d.written.Below(size), min(d.underSize, size)
	d.spoiled, d.failure, d.binx = "", "", nil
	return nil
}

func (d *draft) text() ([]byte, error) {
	if d.path != "" {
		return os.ReadFile(d.path)
	}
	return io.ReadAll(io.NewSectionReader(d, 0, d.size))
}

// mapped returns the draft's bytes, until unmap is called.
func (d *draft) mapped() (data []byte, unmap func(), err error) {
	handle, err := os.Open(d.path)
	if err != nil {
		return nil, nil, err
	}
	defer handle.Close()
	return mapFile(handle, d.size)
}

func mapFile(handle *os.File, size int64) (data []byte, unmap func(), err error) {
	if info, err := handle.Stat(); err != nil || info.Size() != size {
		return nil, nil, errors.Join(err, errors.New(handle.Name()+": another program changed the staged file"))
	}
	mapping, err := mmap.MapRegion(handle, int(size), mmap.RDONLY, 0, 0)
	return mapping, func() { _ = mapping.Unmap() }, err
}

// unname removes the draft from the staging directory. An open descriptor keeps its bytes.
func (d *draft) unname(s staging) {
	if d.path != "" {
		os.Remove(d.path)
		s.prune(d.path)
		d.path = ""
	}
}

func (d *draft) discard(s staging) {
	d.unname(s)
	d.rest()
	if d.under != nil {
		d.under.Close()
		d.under = nil
	}
}

// moveTo gives the draft the staging name of a path in the tree.
func (d *draft) moveTo(s staging, treePath string) error {
	path, err := s.prepare(treePath)
	if err == nil {
		err = os.Rename(d.path, path)
	}
	if err != nil {
		return err
	}
	s.prune(d.path)
	d.path = path
	return nil
}
