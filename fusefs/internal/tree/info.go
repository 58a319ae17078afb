package tree

import (
	"fmt"
	"io"
	"path/filepath"
	"sync"

	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/survey"
)

// infoFile is info.json. It is never held whole, since a file may have a million records.
type infoFile struct{ tree *Tree }

func (infoFile) entry(name string) Entry { return Entry{Name: name, Ino: inoInfo} }

func (i infoFile) node(uint64) Node { return i }

func (i infoFile) Stat() (Attributes, error) {
	i.tree.mu.Lock()
	a := NewAttributes(inoInfo, ReadOnlyMode, i.tree.clock.latest)
	i.tree.mu.Unlock()
	a.Volatile = true
	a.Size = i.size()
	return a, nil
}

// infoSize is the length of info.json, for one state of the records and of a job.
type infoSize struct {
	revision uint64
	job      string
	bytes    int64
}

func (s *infoSize) Write(p []byte) (int, error) {
	s.bytes += int64(len(p))
	return len(p), nil
}

// size takes the lock, but not for the pass over the records.
func (i infoFile) size() int64 {
	t, job := i.tree, i.job()
	s, err := t.snapshot()
	if err != nil {
		return 0
	}
	defer s.release()
	size := &infoSize{revision: s.revision, job: fmt.Sprint(job)}
	if known := t.infoSize.Load(); known != nil && known.revision == size.revision && known.job == size.job {
		return known.bytes
	}
	_ = t.listing(s, job).WriteJSON(size) // a read tells of the error
	t.infoSize.Store(size)
	return size.bytes
}

// job returns nil if none is writing to the file.
func (i infoFile) job() *ingest.JobStatus {
	job, _ := ingest.PendingJob(i.tree.path) // status tells of the error
	return job
}

func (i infoFile) Open() (Reader, error) {
	t, job := i.tree, i.job()
	s, err := t.snapshot()
	if err != nil {
		return nil, err
	}
	text := &replayed{write: t.listing(s, job).WriteJSON}
	return &textReader{text, func() { text.stop(); s.release() }, &t.errors}, nil
}

func (t *Tree) listing(s *snapshot, job *ingest.JobStatus) survey.Listing {
	entries := func(yield func(survey.ListingEntry) bool) {
		for r := range s.all() {
			if !yield(survey.ListingEntry{Name: r.name, Record: s.file.Record(r.index), View: r.view}) {
				return
			}
		}
	}
	return survey.Listing{File: s.file, Name: filepath.Base(t.path), View: s.view, Entries: entries, Job: job}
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
