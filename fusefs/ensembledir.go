package fusefs

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/codec/plain"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records"
)

// An ensembleDir is a directory on disk, with its QIO files shown as directories.
type ensembleDir struct {
	ensemble *ensemble
	path     string
	ino      uint64

	mu             sync.Mutex
	files, subdirs []string // sorted
	listed         time.Time
}

func (e *ensemble) directory(path string, ino uint64) *ensembleDir {
	return &ensembleDir{ensemble: e, path: path, ino: ino}
}

func modifiedAt(path string) (modified time.Time) {
	if info, err := os.Stat(path); err == nil {
		modified = info.ModTime()
	}
	return modified
}

func (d *ensembleDir) Stat() (tree.Attributes, error) {
	return tree.NewAttributes(d.ino, tree.ReadOnlyDirMode, modifiedAt(d.path)), nil
}

// checkLinks refuses a directory with a link into the mount, since listing it would follow the link.
func (d *ensembleDir) checkLinks() error {
	entries, _ := os.ReadDir(d.path) // the listing tells of the error
	for _, entry := range entries {
		if path := filepath.Join(d.path, entry.Name()); entry.Type() == os.ModeSymlink && d.ensemble.avoids(path) {
			err := tree.Refuse(syscall.ELOOP, "%s: it links into the mount of its own directory: move the link elsewhere", plain.Line(path))
			if log := d.ensemble.options.Log; log != nil {
				log.Print(err)
			}
			return err
		}
	}
	return nil
}

func (d *ensembleDir) refresh() (err error) {
	if err := d.checkLinks(); err != nil {
		return err
	}
	d.files, d.subdirs, err = records.List(d.path)
	d.subdirs = slices.DeleteFunc(d.subdirs, func(name string) bool { return d.ensemble.avoids(filepath.Join(d.path, name)) })
	d.listed = time.Now()
	return err
}

func (d *ensembleDir) List() ([]tree.Entry, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := d.refresh()
	var entries []tree.Entry
	for i, name := range slices.Concat(d.files, d.subdirs) {
		entries = append(entries, tree.Entry{Name: name, Ino: d.ensemble.inoOf(filepath.Join(d.path, name), i >= len(d.files)), IsDir: true})
	}
	slices.SortFunc(entries, func(a, b tree.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

func (d *ensembleDir) Lookup(name string, _ tree.Caller) (tree.Node, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	found := d.find(name)
	// Listing reads the start of every file, so a run of misses does it only once a second.
	if found == nil && (time.Since(d.listed) > time.Second || modifiedAt(d.path).After(d.listed.Add(-10*time.Millisecond))) {
		if err := d.refresh(); err != nil {
			return nil, err
		}
		found = d.find(name)
	}
	if found == nil {
		return nil, syscall.ENOENT
	}
	return found, nil
}

func (d *ensembleDir) find(name string) tree.Node {
	e, path := d.ensemble, filepath.Join(d.path, name)
	if _, isSubdir := slices.BinarySearch(d.subdirs, name); isSubdir {
		return e.directory(path, e.inoOf(path, true))
	}
	if _, isFile := slices.BinarySearch(d.files, name); !isFile {
		return nil
	}
	e.forgetIfChanged(path)
	return memberDir{memberNode{ensemble: e, file: path, base: e.inoOf(path, false) &^ tree.InoRoot}}
}

// A memberNode names a node in a member's tree, so that the tree can be closed while the kernel remembers the node.
type memberNode struct {
	ensemble *ensemble
	file     string
	base     uint64 // of the member's inode numbers
	names    []string
}

type (
	memberDir  struct{ memberNode }
	memberFile struct{ memberNode }
)

// with runs a function on the node, which must be of the kind N.
func with[N tree.Node](m memberNode, use func(N) error) error {
	return m.ensemble.use(m.file, func(root tree.Directory) error {
		found, err := tree.Walk(root, m.names)
		if err != nil {
			return err
		}
		if n, ok := found.(N); ok {
			return use(n)
		}
		return syscall.ESTALE
	})
}

func (m memberNode) Stat() (a tree.Attributes, err error) {
	if len(m.names) == 0 { // listing an ensemble indexes none of its files
		return tree.NewAttributes(m.base|tree.InoRoot, tree.ReadOnlyDirMode, modifiedAt(m.file)), nil
	}
	err = with(m, func(n tree.Node) (err error) { a, err = n.Stat(); return err })
	// Once the file is replaced, the same number may stand for another name.
	a.Ino, a.Gen = a.Ino|m.base, uint64(crc32.ChecksumIEEE([]byte(filepath.Join(m.names...))))
	return a, err
}

func (m memberDir) List() (entries []tree.Entry, err error) {
	err = with(m.memberNode, func(dir tree.Directory) (err error) { entries, err = dir.List(); return err })
	for i := range entries {
		entries[i].Ino |= m.base
	}
	return entries, err
}

func (m memberDir) Lookup(name string, _ tree.Caller) (found tree.Node, err error) {
	child := m.memberNode
	child.names = append(slices.Clip(m.names), name)
	err = with(child, func(n tree.Node) error {
		if found = (memberFile{child}); isDirectory(n) {
			found = memberDir{child}
		}
		return nil
	})
	return found, err
}

func isDirectory(n tree.Node) bool {
	_, isDir := n.(tree.Directory)
	return isDir
}

func (m memberFile) Open() (r tree.Reader, err error) {
	err = with(m.memberNode, func(f tree.Regular) (err error) { r, err = f.Open(); return err })
	return r, err
}
