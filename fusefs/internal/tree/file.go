package tree

import (
	"io"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/commit"
	"github.com/qiofs/qiofs/fusefs/internal/rule"
)

// A file is a regular file that a user may write. It shows what is staged, and otherwise its base.
// It is the commit.Entry of its commit.File.
type file struct {
	place
	*commit.File
	base     source
	owner    *recordDir // of an array that nobody has changed
	identity *identity  // nil until it is asked for
	epoch    uint64
}

// Size is that of what the file shows. Once the file or its record is gone, it is the last that was known.
func (f *file) Size() int64 {
	if staged := f.Staged(); staged != nil {
		f.Attributes.Size = staged.Size()
	} else if f.base != nil {
		if size, err := f.base.size(); err == nil { // an open tells of the error
			f.Attributes.Size = size
		}
	}
	return f.Attributes.Size
}

// Needs is asked before every change to the file, so it also makes the tree keep the file in memory.
func (f *file) Needs() []*commit.Unit {
	if f.owner != nil {
		f.owner.keep()
		f.owner = nil
	}
	if f.parent != nil && f.parent.record != nil {
		f.parent.record.keep()
	}
	if f.Kind() == rule.Array {
		return append(f.tree.needsOfArray(f.name), f.Unit())
	}
	return []*commit.Unit{f.Unit()}
}

func (f *file) OpenStored() (io.ReaderAt, func(), error) {
	if f.base == nil {
		return nil, nil, syscall.ESTALE
	}
	r, err := f.base.open(&f.tree.errors)
	if err != nil {
		return nil, nil, err
	}
	return r, r.Close, nil
}

func (f *file) Written() {
	f.Modified = f.tree.clock.tick()
	// The change may have come through an older identity than the one that readers are caching.
	if id := f.identity; id != nil && !id.written {
		f.retire(false)
	}
	f.claimChecksum()
}

// claimChecksum notes that a checksum is the user's, and no longer one that a commit put there.
func (f *file) claimChecksum() {
	if f.parent != nil && f.parent.record != nil && f.name == rule.Checksum.String() {
		f.parent.record.checksumAppeared = false
	}
}

func (f *file) Committed(as commit.AsWritten) {
	switch {
	case as.Text != nil:
		f.show(fixed(as.Text))
	case as.Kept != nil:
		f.show(keptSource{as.Kept})
	case f.Kind() == rule.Array:
		f.show(payloadSource{dir: f.tree.recordOfArray(f.name), view: as.View, header: as.Header})
	default:
		f.show(f.parent.record.sourceOf(rule.Payload))
	}
}

func (f *file) Record(orNew bool) *commit.Record {
	name, _ := recordNameOf(f.name)
	d := f.tree.recordDir(name)
	switch {
	case d == nil && !orNew:
		return nil
	case d == nil:
		d = f.tree.newRecordDir(name)
	}
	d.keep()
	return d.Record
}

// show gives the file new committed contents.
func (f *file) show(base source) {
	f.base = base
	f.retire(true)
}

// detach takes the file out of the tree. Open handles keep what they had.
func (f *file) detach(c *commit.Change) {
	f.Remove(c)
	delete(f.parent.children, f.name)
	f.loseName()
}

func (f *file) loseName() {
	f.Size()
	f.parent, f.base = nil, nil
}
