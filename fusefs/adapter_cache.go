package fusefs

import (
	"sync"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/push"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
)

// A cache knows the open files that are read through the page cache.
type cache struct {
	pushes sync.WaitGroup

	mu     sync.Mutex
	inodes map[*inode]*cachedInode
}

// A cachedInode is what the open files of one inode share.
type cachedInode struct {
	pusher  *push.Pusher
	files   map[*cachedFile]struct{}
	emptied bool // after a bad verdict
}

// A cachedFile is one open of committed data. Pushes read through it too, and may outlast its user.
type cachedFile struct {
	tree.Committed
	cache  *cache
	inode  *inode
	pusher *push.Pusher

	// These belong to cache.mu.
	holds  int
	closed bool
}

func (c *cache) open(n *inode, data tree.Committed) *cachedFile {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inodes == nil {
		c.inodes = map[*inode]*cachedInode{}
	}
	if c.inodes[n] == nil {
		c.inodes[n] = &cachedInode{pusher: push.New(data.Size(), n.store), files: map[*cachedFile]struct{}{}}
	}
	f := &cachedFile{Committed: data, cache: c, inode: n, pusher: c.inodes[n].pusher, holds: 1}
	c.inodes[n].files[f] = struct{}{}
	return f
}

func (n *inode) store(offset int64, data []byte) error {
	if errno := n.WriteCache(offset, data); errno != 0 {
		return errno
	}
	return nil
}

// evict drops cached pages. A length of 0 means all from the offset on.
func (n *inode) evict(offset, length int64) {
	_ = n.NotifyContent(offset, length) // it fails only if the inode or the mount is gone, and the pages with it
}

// read serves a range that ends before the last byte.
func (f *cachedFile) read(p []byte, offset int64) error {
	if _, err := f.ReadAt(p, offset); err != nil {
		return err
	}
	f.pusher.Missed(f, offset, int64(len(p)))
	return nil
}

// Hold implements push.Source.
func (f *cachedFile) Hold() (release func(), isOpen bool) {
	c := f.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if f.closed {
		return nil, false
	}
	f.holds++
	c.pushes.Add(1)
	return func() {
		defer c.pushes.Done()
		if f.Err() != nil {
			f.inode.evict(0, 0) // this push may have landed after the cache was emptied
		}
		f.release()
	}, true
}

func (f *cachedFile) close() {
	c := f.cache
	c.mu.Lock()
	f.closed = true
	shared := c.inodes[f.inode]
	delete(shared.files, f)
	if len(shared.files) == 0 {
		delete(c.inodes, f.inode)
	}
	c.mu.Unlock()
	f.release()
}

func (f *cachedFile) release() {
	f.cache.mu.Lock()
	f.holds--
	isLast := f.holds == 0
	f.cache.mu.Unlock()
	if isLast {
		f.Close()
	}
}

// dropDamaged follows a failed read, through a file that may be nil, at an offset.
// It empties the cache of each open file that has a bad verdict: one record is
// both a payload and an .npy file. Files that are not open are emptied by their next open.
func (c *cache) dropDamaged(failed *cachedFile, offset int64) {
	// The read has locked the pages from offset on, so those can go only after
	// its answer. The others should go first, lest its reader go back to them.
	const patience = 100 * time.Millisecond
	damaged, most := c.damaged(), make(chan struct{})
	if len(damaged) == 0 {
		return
	}
	go func() {
		for _, n := range damaged {
			if failed == nil || n != failed.inode {
				n.evict(0, 0)
			} else if offset > 0 {
				n.evict(0, offset)
			}
		}
		close(most)
		if failed != nil && failed.Err() != nil {
			failed.inode.evict(offset, 0)
		}
	}()
	select {
	case <-most:
	case <-time.After(patience):
	}
}

// damaged returns the inodes whose verdict is newly known to be bad.
func (c *cache) damaged() (inodes []*inode) {
	var files []*cachedFile
	c.mu.Lock()
	for _, shared := range c.inodes {
		for f := range shared.files {
			if !shared.emptied {
				files = append(files, f)
			}
		}
	}
	c.mu.Unlock()
	for _, f := range files {
		if f.Err() != nil && c.markEmptied(f.inode) {
			inodes = append(inodes, f.inode)
		}
	}
	return inodes
}

// markEmptied reports whether the inode is open, and was not marked before.
func (c *cache) markEmptied(n *inode) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	shared := c.inodes[n]
	if shared == nil || shared.emptied {
		return false
	}
	shared.emptied = true
	return true
}
