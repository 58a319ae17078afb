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

func (d *ensembleDir) stat() (attributes, error) {
	return newAttributes(d.ino, dirMode, modifiedAt(d.path)), nil
}

// checkLinks refuses a directory with a link into the mount, since listing it would follow the link.
func (d *ensembleDir) checkLinks() error {
	entries, _ := os.ReadDir(d.path) // the listing tells of the error
	for _, entry := range entries {
		if path := filepath.Join(d.path, entry.Name()); entry.Type() == os.ModeSymlink && d.ensemble.avoids(path) {
			err := refuse(syscall.ELOOP, "%s: it links into the mount of its own directory: move the link elsewhere", plain.Line(path))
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

func (d *ensembleDir) list() ([]entry, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := d.refresh()
	var entries []entry
	for i, name := range slices.Concat(d.files, d.subdirs) {
		entries = append(entries, entry{name, d.ensemble.inoOf(filepath.Join(d.path, name), i >= len(d.files)), true})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	return entries, err
}

func (d *ensembleDir) lookup(name string, _ caller) (node, error) {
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

func (d *ensembleDir) find(name string) node {
	e, path := d.ensemble, filepath.Join(d.path, name)
	if _, isSubdir := slices.BinarySearch(d.subdirs, name); isSubdir {
		return e.directory(path, e.inoOf(path, true))
	}
	if _, isFile := slices.BinarySearch(d.files, name); !isFile {
		return nil
	}
	e.forgetIfChanged(path)
	return memberDir{memberNode{ensemble: e, file: path, base: e.inoOf(path, false) &^ inoRoot}}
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
func with[N node](m memberNode, use func(N) error) error {
	return m.ensemble.use(m.file, func(root directory) error {
		found, err := walk(root, m.names)
		if err != nil {
			return err
		}
		if n, ok := found.(N); ok {
			return use(n)
		}
		return syscall.ESTALE
	})
}

func (m memberNode) stat() (a attributes, err error) {
	if len(m.names) == 0 { // listing an ensemble indexes none of its files
		return newAttributes(m.base|inoRoot, dirMode, modifiedAt(m.file)), nil
	}
	err = with(m, func(n node) (err error) { a, err = n.stat(); return err })
	// Once the file is replaced, the same number may stand for another name.
	a.ino, a.gen = a.ino|m.base, uint64(crc32.ChecksumIEEE([]byte(filepath.Join(m.names...))))
	return a, err
}

func (m memberDir) list() (entries []entry, err error) {
	err = with(m.memberNode, func(dir directory) (err error) { entries, err = dir.list(); return err })
	for i := range entries {
		entries[i].ino |= m.base
	}
	return entries, err
}

func (m memberDir) lookup(name string, _ caller) (found node, err error) {
	child := m.memberNode
	child.names = append(slices.Clip(m.names), name)
	err = with(child, func(n node) error {
		if found = (memberFile{child}); isDirectory(n) {
			found = memberDir{child}
		}
		return nil
	})
	return found, err
}

func isDirectory(n node) bool {
	_, isDir := n.(directory)
	return isDir
}

func (m memberFile) open() (r reader, err error) {
	err = with(m.memberNode, func(f regular) (err error) { r, err = f.open(); return err })
	return r, err
}
