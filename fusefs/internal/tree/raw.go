package tree

import (
	"io"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/commit"
	"github.com/qiofs/qiofs/records/survey"
)

// A rawFile is a physical record in raw/. It keeps no state, since there may be
// millions. One that somebody edits is replaced by a file.
type rawFile struct {
	tree     *Tree
	n        int
	name     string
	size     int64
	edits    uint64 // the tree's: each edit may put other bytes under a name
	epoch    uint64
	modified time.Time
	editable bool
}

// findRaw returns nil if no physical record has that name.
func (t *Tree) findRaw(name string) *rawFile {
	number, _, _ := strings.Cut(name, ".")
	n, err := strconv.Atoi(number)
	if err != nil || n < 0 || n >= t.engine.File.RawCount() {
		return nil
	}
	info := survey.Listing{File: t.engine.File}.Raw(n)
	if info.Name != name {
		return nil
	}
	return &rawFile{
		tree: t, n: n, name: name, size: info.Size, edits: t.engine.Edits, modified: t.rawWritten.Add(-time.Duration(n) * time.Second),
		editable: t.engine.Writable() && t.engine.File.RawEditable(n),
	}
}

// listRaw adds the physical records to the files that raw/ has in memory.
func (s *snapshot) listRaw(entries []Entry) []Entry {
	listed := map[string]bool{}
	for _, e := range entries {
		listed[e.Name] = true
	}
	for n := range s.file.RawCount() {
		if name := (survey.Listing{File: s.file}).Raw(n).Name; !listed[name] {
			entries = append(entries, Entry{Name: name, Ino: inoFirstRaw + uint64(n)})
		}
	}
	return entries
}

func (r *rawFile) entry(name string) Entry { return Entry{Name: name, Ino: inoFirstRaw + uint64(r.n)} }

func (r *rawFile) node(epoch uint64) Node {
	r.epoch = epoch
	return r
}

func (r *rawFile) Stat() (Attributes, error) {
	a := NewAttributes(r.entry("").Ino, ReadOnlyMode, r.modified)
	a.Size, a.Gen = r.size, r.edits+r.epoch
	if r.editable {
		a.Mode = fileMode
	}
	return a, nil
}

func (r *rawFile) Open() (Reader, error) {
	t := r.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	if r.edits != t.engine.Edits {
		return nil, syscall.ESTALE
	}
	release, err := t.engine.File.Hold()
	if err != nil {
		return nil, err
	}
	_, data := t.engine.File.Raw(r.n)
	return &textReader{data, release, &t.errors}, nil
}

// makeWritable puts a file in the rawFile's place.
func (r *rawFile) makeWritable() error {
	t := r.tree
	if !r.editable {
		return Refuse(syscall.EACCES, "raw/%s: only a text record that qiofs does not interpret can be edited here", r.name)
	}
	if r.edits != t.engine.Edits || t.raw.children[r.name] != nil {
		return nil
	}
	_, data := t.engine.File.Raw(r.n)
	text, err := io.ReadAll(data)
	if err != nil {
		return err
	}
	// It keeps the inode number, which editors check, under a generation that no rawFile has.
	f := t.raw.addFile(r.name, r.entry("").Ino, fixed(text))
	f.Gen, f.Modified = t.newIDs(1)<<32, r.modified
	return nil
}

// bounce makes the kernel look the name up again, and find a file that can be written.
func (r *rawFile) bounce() error {
	return r.tree.engine.Change(Caller{}, func() []*commit.Unit { return nil }, func(*commit.Change) error {
		if err := r.makeWritable(); err != nil {
			return err
		}
		return syscall.ESTALE
	})
}

func (r *rawFile) OpenToWrite(int, Caller) (Handle, error) { return nil, r.bounce() }

func (r *rawFile) Change(Change, Handle) error { return r.bounce() }

func (*rawFile) Sync(Handle, Caller) error { return nil }

// forgetRaw follows an edit, which may have put other bytes under any name of raw/.
func (t *Tree) forgetRaw(c *commit.Change) {
	t.rawWritten = t.clock.tick()
	for name := range t.raw.children {
		if f := t.raw.file(name); f != nil {
			f.forget(c)
		}
	}
}
