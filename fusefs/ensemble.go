package fusefs

import (
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/codec/plain"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
)

// An ensemble keeps this much open at once, besides what readers hold. A file
// weighs 1, and more with many records or volumes.
const maxEnsembleWeight = 256

// An ensemble shows each QIO file under a directory as a tree.
type ensemble struct {
	options Options
	avoid   string // the mount point, which the server must not enter

	mu     sync.Mutex
	ids    map[string]uint64 // by path, for inode numbers
	open   []*member         // the latest used last
	weight int
}

// A member is one file of an ensemble, while it is open.
type member struct {
	path   string
	once   sync.Once
	root   tree.Directory
	tree   *tree.Tree // nil if it could not be opened
	weight int
	users  int
	stamp  os.FileInfo
}

func newEnsemble(avoid string, options Options) *ensemble {
	return &ensemble{options: options, avoid: avoid, ids: map[string]uint64{}}
}

// avoids reports whether a path leads into the mount. A server that looked there would wait for itself.
func (e *ensemble) avoids(path string) bool {
	return e.avoid != "" && resolveOutside(path, e.avoid) == e.avoid
}

func (e *ensemble) inoOf(path string, isDir bool) uint64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	if isDir {
		path += "/"
	}
	if e.ids[path] == 0 {
		e.ids[path] = uint64(len(e.ids)+1) << tree.InoBits
	}
	return e.ids[path] | tree.InoRoot
}

// use runs a function on a member's tree, which it opens if need be.
func (e *ensemble) use(path string, use func(root tree.Directory) error) error {
	e.mu.Lock()
	m := &member{path: path}
	if i := slices.IndexFunc(e.open, func(m *member) bool { return m.path == path }); i >= 0 {
		m = e.open[i]
		e.open = slices.Delete(e.open, i, i+1)
	}
	e.open = append(e.open, m)
	m.users++
	e.mu.Unlock()
	m.once.Do(func() { e.load(m) })
	err := use(m.root)
	e.mu.Lock()
	defer e.mu.Unlock()
	m.users--
	e.evict(func(*member) bool { return e.weight > maxEnsembleWeight })
	return err
}

func (e *ensemble) load(m *member) {
	stamp, _ := os.Stat(m.path) // a volume set has no file of its plain name
	t, err := tree.Open(m.path, e.options.tree())
	weight := 1
	if err != nil {
		m.root = brokenMember{tree.NewReport(tree.InoStatus, time.Now(), func() ([]byte, error) { return []byte(plain.Line(err.Error()) + "\n"), nil })}
	} else {
		m.root, m.tree, weight = t.Root(), t, 1+t.File().RawCount()/1024+len(t.File().Paths())/16
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	m.stamp, m.weight, e.weight = stamp, weight, e.weight+weight
}

// evict closes idle members that should go, least recently used first. The latest stays, however heavy.
func (e *ensemble) evict(should func(*member) bool) {
	latest := e.open[len(e.open)-1:]
	e.open = append(slices.DeleteFunc(e.open[:len(e.open)-1:len(e.open)-1], func(m *member) bool { return e.closeIf(m, should) }), latest...)
}

func (e *ensemble) closeIf(m *member, should func(*member) bool) bool {
	if m.users > 0 || !should(m) {
		return false
	}
	if e.weight -= m.weight; m.tree != nil {
		m.tree.Close()
	}
	return true
}

// forgetIfChanged lets the next use index a file afresh once it has been replaced or has grown.
func (e *ensemble) forgetIfChanged(path string) {
	now, err := os.Stat(path)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.open = slices.DeleteFunc(e.open, func(m *member) bool {
		return m.path == path && e.closeIf(m, func(m *member) bool {
			return m.tree == nil || err == nil && m.stamp != nil &&
				(!os.SameFile(now, m.stamp) || now.Size() != m.stamp.Size() || !now.ModTime().Equal(m.stamp.ModTime()))
		})
	})
}

func (e *ensemble) close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.open = slices.DeleteFunc(e.open, func(m *member) bool { return e.closeIf(m, func(*member) bool { return true }) })
	return nil
}

// A brokenMember shows only a status that says why its file cannot be opened.
type brokenMember struct{ status tree.Regular }

func (b brokenMember) Stat() (tree.Attributes, error) {
	return tree.NewAttributes(tree.InoRoot, tree.ReadOnlyDirMode, time.Time{}), nil
}

func (b brokenMember) List() ([]tree.Entry, error) {
	return []tree.Entry{{Name: "status", Ino: tree.InoStatus}}, nil
}

func (b brokenMember) Lookup(name string, _ tree.Caller) (tree.Node, error) {
	if name != "status" {
		return nil, syscall.ENOENT
	}
	return b.status, nil
}
