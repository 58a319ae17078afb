package adapter

import (
	"container/list"
	"sync"

	"github.com/hanwen/go-fuse/v2/fs"
)

const (
	// maxInodes is how many inodes the kernel may remember. Each costs the server about a KiB.
	maxInodes = 8 << 10
	// pruneBatch is how many more are let in before the oldest are asked to go.
	pruneBatch = 1 << 10
)

// A roster bounds the inodes that the kernel remembers. Left alone it forgets
// them only when memory runs short, and a file may have a million.
type roster struct {
	mu      sync.Mutex
	inodes  list.List // the oldest first
	added   int       // since the last pruning began
	pruning bool
}

func (r *roster) add(n *inode) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n.place = r.inodes.PushBack(n)
	r.added++
	if r.added < pruneBatch || r.inodes.Len() <= maxInodes || r.pruning {
		return
	}
	// Those that are in use stay, and have their next turn after all the others.
	oldest := make([]*inode, min(r.inodes.Len()-maxInodes, 4*r.added))
	for i := range oldest {
		oldest[i] = r.inodes.Front().Value.(*inode)
		r.inodes.MoveToBack(oldest[i].place)
	}
	r.added, r.pruning = 0, true
	go r.prune(oldest)
}

// OnForget is called once the kernel has no more use for the inode.
func (n *inode) OnForget() {
	r := &n.mount.roster
	r.mu.Lock()
	defer r.mu.Unlock()
	if n.place != nil { // the root has none
		r.inodes.Remove(n.place)
	}
}

// prune asks the kernel to forget those of the inodes that nothing uses. Invalidating their
// names would work on older kernels too, but it waits for a directory's lock: see the package comment.
func (r *roster) prune(inodes []*inode) {
	var known []*fs.Inode
	for _, n := range inodes {
		if _, parent := n.Parent(); parent == nil {
			n.OnForget() // with no name it goes of itself, or it lost a race between two lookups
		} else {
			known = append(known, &n.Inode)
		}
	}
	if len(known) > 0 {
		_ = known[0].NotifyPrune(known) // before Linux 6.18 the kernel keeps them until memory runs short
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pruning = false
}
