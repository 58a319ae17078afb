package ensemble

import (
	"hash/maphash"
	"sync"

	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records/survey"
)

var seed = maphash.MakeSeed()

// A stamp sums up a version in a few bytes that outlast the open file. A file
// that is closed and opened again then keeps its inode numbers.
type stamp struct {
	identity uint64 // of all volumes
	version  uint64
	size     int64
}

// stampOf returns the zero stamp if a volume is gone.
func stampOf(volumes []string) (s stamp) {
	for _, path := range volumes {
		v, err := survey.VersionAt(path)
		if err != nil {
			return stamp{}
		}
		s.identity = mix(s.identity, maphash.Comparable(seed, v.Identity()), 0)
		s.version = mix(s.version, maphash.Comparable(seed, v), 0)
		s.size += v.Size
	}
	return s
}

func mix(a, b, c uint64) uint64 { return maphash.Comparable(seed, [3]uint64{a, b, c}) }

// A numbering gives each path a range of inode numbers, above those of its tree.
// Its lock is taken last of all.
type numbering struct {
	mu    sync.Mutex
	next  uint64
	paths map[string]*numbers
}

type numbers struct {
	directories uint64 // stay as they are, so that a working directory outlives its file
	files       uint64
	stamp       stamp // of the version that files stands for
}

func (n *numbering) newBase() uint64 {
	n.next++
	return (n.next - 1) << tree.InoBits // after 16 million it starts again, and Gen tells them apart
}

// of returns the numbers of a path, new ones the first time. The caller holds n.mu.
func (n *numbering) of(key string) *numbers {
	if n.paths == nil {
		n.paths = map[string]*numbers{}
	}
	if n.paths[key] == nil {
		base := n.newBase()
		n.paths[key] = &numbers{directories: base, files: base}
	}
	return n.paths[key]
}

// ofTree returns the base for the directories of a file's tree.
func (n *numbering) ofTree(path string) uint64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.of(path).directories
}

// ofDirectory returns the base for a directory on disk, which a file of the same name may replace.
func (n *numbering) ofDirectory(path string) uint64 { return n.ofTree(path + "/") }

// ofVersion returns the base for the regular files of a version. An append keeps
// the numbers, since cp refuses a file whose number changes under it.
func (n *numbering) ofVersion(path string, now stamp) uint64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	known := n.of(path)
	hasGrown := now.identity == known.stamp.identity && now.size > known.stamp.size
	if known.stamp != (stamp{}) && known.stamp != now && !hasGrown {
		known.files = n.newBase()
	}
	known.stamp = now
	return known.files
}
