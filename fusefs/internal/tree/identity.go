package tree

import (
	"errors"
	"sync"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/stage"
)

// An identity is a file as the kernel knows it: one inode, with one size and one
// page cache. So that the cache never holds two contents, a file retires its
// identity whenever they change. Those who have the old one open go on undisturbed.
type identity struct {
	file     *file
	ino, gen uint64
	size     int64
	// written says that a writer has come through it. Its size then follows the file's, and it is not cached.
	written bool
	awaited bool // a writer was sent here from an older identity
	cached  int  // open readers that the kernel may cache for
}

func (f *file) entry(name string) Entry { return Entry{Name: name, Ino: f.Ino} }

// node returns the file's present identity, and makes one if the last was retired.
func (f *file) node(epoch uint64) Node {
	f.followEpoch(epoch)
	f.dismissWriters()
	if f.identity == nil {
		f.identity = &identity{file: f, ino: f.Ino, gen: f.Gen, size: f.Size(), written: f.Staged() != nil}
	}
	return f.identity
}

// followEpoch retires an identity that is older than another program's change to the file.
func (f *file) followEpoch(epoch uint64) {
	if epoch > f.epoch && !f.InUse() {
		f.identity, f.Gen, f.epoch = nil, f.Gen+epoch-f.epoch, epoch
	}
}

// retire makes the next Lookup give a new identity. Programs see a new inode number only if the contents are new.
func (f *file) retire(newContents bool) {
	const count = 1<<commitBits - 1
	f.identity = nil
	f.Gen++
	if newContents && f.Ino < inoFirstRaw {
		f.Ino = f.Ino&^count | (f.Ino+1)&count
	}
}

func (id *identity) Stat() (Attributes, error) {
	f := id.file
	f.tree.mu.Lock()
	defer f.tree.mu.Unlock()
	a := f.Attributes
	a.Ino, a.Gen, a.Size = id.ino, id.gen, id.size
	if id.written {
		a.Size = f.Size()
	}
	return a, nil
}

func (id *identity) Open() (Reader, error) {
	t := id.file.tree
	for gone := (*stage.File)(nil); ; {
		r, staged, err := id.openCommitted(t.epoch())
		if staged != nil && staged == gone {
			return nil, syscall.ESTALE // the file itself was removed
		} else if staged != nil {
			r, err = keptSource{staged}.open(&t.errors)
		}
		if !errors.Is(err, stage.ErrRemoved) {
			return r, t.errors.report(err)
		}
		gone = staged // a commit may have come in between
	}
}

// openCommitted returns the staged file instead, if there is one. It takes the lock.
func (id *identity) openCommitted(epoch uint64) (Reader, *stage.File, error) {
	f := id.file
	f.tree.mu.Lock()
	defer f.tree.mu.Unlock()
	f.followEpoch(epoch)
	f.dismissWriters()
	switch {
	case id != f.identity && !id.written, f.Staged() == nil && f.base == nil:
		return nil, nil, syscall.ESTALE
	case f.Staged() != nil:
		return nil, f.Staged(), nil
	}
	r, err := f.base.open(&f.tree.errors)
	if err != nil || id.written {
		return r, nil, err
	}
	if p, isPayload := r.(*payloadReader); isPayload {
		id.cached++
		p.uncache = sync.OnceFunc(id.uncache)
	} else if _, isKept := f.base.(keptSource); isKept {
		id.cached++
		r = cachedReader{r, id.uncache}
	}
	return r, nil, nil
}

// A cachedReader lets the kernel cache a file that is no payload, so that it can be mapped.
type cachedReader struct {
	openSource
	uncache func()
}

func (cachedReader) Cacheable() bool { return true }

func (r cachedReader) Close() {
	r.openSource.Close()
	r.uncache()
}

func (id *identity) uncache() {
	id.file.tree.mu.Lock()
	defer id.file.tree.mu.Unlock()
	id.cached--
}

// admitWriter lets a writer in, unless readers rely on this inode's size and cache,
// which the kernel would change under them. It then finds a new identity when it tries again.
func (id *identity) admitWriter() error {
	f := id.file
	if id.cached > 0 {
		if id == f.identity {
			f.retire(false)
		}
		next := f.node(f.epoch).(*identity)
		next.written, next.awaited = next.cached == 0, true
		return syscall.ESTALE
	}
	// The writer came through an old inode. Readers may be caching the present one, so that must go too.
	if id != f.identity && f.identity != nil && !f.identity.written {
		f.retire(false)
	}
	id.written, id.awaited = true, false
	return nil
}

// dismissWriters lets readers cache again, once writers have come and gone without a change.
func (f *file) dismissWriters() {
	if id := f.identity; id != nil && !id.awaited && !f.InUse() {
		id.written, id.size = false, f.Size()
	}
}
