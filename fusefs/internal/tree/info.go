package tree

import (
	"io"
	"path/filepath"
	"sync"

	"github.com/qiofs/qiofs/records"
)

// infoFile is info.json. It is never held whole, since a file may have a million records.
type infoFile struct{ tree *Tree }

func (infoFile) entry(name string) Entry { return Entry{Name: name, Ino: inoInfo} }

func (i infoFile) node(uint64) Node { return i }

func (i infoFile) Stat() (Attributes, error) {
	a := NewAttributes(inoInfo, ReadOnlyMode, i.tree.created)
	a.Volatile = true
	a.Size = i.tree.summarise().infoSize
	return a, nil
}

func (i infoFile) Open() (Reader, error) {
	t := i.tree
	t.mu.Lock()
	s, err := t.snapshot()
	t.mu.Unlock()
	if err != nil {
		return nil, err
	}
	text := &replayed{write: t.listing(s).WriteJSON}
	return &textReader{text, func() { text.stop(); s.release() }, &t.errors}, nil
}

func (t *Tree) listing(s *snapshot) records.Listing {
	entries := func(yield func(records.ListingEntry) bool) {
		for r := range s.all() {
			if !yield(records.ListingEntry{Name: r.name, Record: s.file.Record(r.index), View: r.view}) {
				return
			}
		}
	}
	return records.Listing{File: s.file, Name: filepath.Base(t.path), View: s.view, Entries: entries}
}

// replayed reads a text that can only be written from its start. A read that goes back starts it again.
type replayed struct {
	write func(io.Writer) error

	mu     sync.Mutex
	pipe   *io.PipeReader
	ended  chan struct{}
	offset int64
}

func (r *replayed) ReadAt(p []byte, offset int64) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pipe == nil || offset < r.offset {
		r.stop()
		in, out := io.Pipe()
		ended := make(chan struct{})
		r.pipe, r.ended, r.offset = in, ended, 0
		go func() {
			defer close(ended)
			out.CloseWithError(r.write(out))
		}()
	}
	skipped, err := io.CopyN(io.Discard, r.pipe, offset-r.offset)
	n := 0
	for n < len(p) && err == nil {
		var more int
		more, err = r.pipe.Read(p[n:])
		n += more
	}
	r.offset += skipped + int64(n)
	return n, err
}

func (r *replayed) stop() {
	if r.pipe != nil {
		r.pipe.Close()
		<-r.ended
	}
}
