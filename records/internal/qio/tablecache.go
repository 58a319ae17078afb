package qio

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/edsrzf/mmap-go"

	"github.com/qiofs/qiofs/codec/sealed"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// newTable attaches to a box's table in the cache, or makes it.
func (x *SiteIndex) newTable(box lattice.Box) (*table, error) {
	layout, err := lattice.NewBoxLayout(x.file.HeaderExtents(), box)
	if err != nil {
		return nil, err
	}
	t := &table{index: x, layout: layout}
	t.setMarks()
	if x.cacheDir == "" {
		return t, t.make(os.TempDir())
	}
	name, err := x.cacheName(box)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(x.cacheDir, name)
	if t.attach(path) {
		return t, nil
	}
	// A cache that is full or cannot be written only costs later processes time.
	if os.MkdirAll(x.cacheDir, 0o777) != nil || disk.Guard(func() error { return t.make(x.cacheDir) }) != nil {
		return t, t.make(os.TempDir())
	}
	_ = t.save(path)
	return t, nil
}

// make fills the table in a nameless file, since it has 8 bytes a site and need not stay in memory.
func (t *table) make(dir string) error {
	file, err := disk.Scratch(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.Truncate(t.length() * entrySize); err != nil {
		return err
	}
	mapping, err := mmap.Map(file, mmap.RDWR, 0)
	t.entries = mapping
	if err != nil { // not every file system can map
		t.entries = make([]byte, t.length()*entrySize)
	} else {
		t.index.file.watch.OnClose(func() { _ = mapping.Unmap() })
	}
	return t.fill()
}

func (t *table) save(path string) error {
	header, err := sealed.Header(t.length(), entrySize)
	if err != nil {
		return err
	}
	return disk.Overwrite(path, func(file disk.File) error {
		if _, err := file.WriteAt(header, 0); err != nil {
			return err
		}
		_, err := file.WriteAt(t.entries, int64(len(header)))
		return err
	})
}

// attach reports false if the cached table is absent, unfinished or damaged.
func (t *table) attach(path string) bool {
	file, err := disk.OpenContents(path)
	if err != nil {
		return false
	}
	array, err := sealed.Open(path, t.length(), entrySize)
	if err != nil {
		file.Close()
		return false
	}
	t.entries = array.Bytes()
	_ = disk.Guard(func() error { t.cached = array.Sealed() && t.sound(); return nil }) // a fault leaves it false
	if !t.cached {
		file.Close()
		array.Close()
		return false
	}
	t.index.file.watch.AddAid(file)
	t.index.file.watch.OnClose(func() { array.Close() })
	return true
}

// cacheName depends on all that a table depends on, so an outdated table is never found.
func (x *SiteIndex) cacheName(box lattice.Box) (string, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, x.file.HeaderExtents(), box)
	for _, list := range x.lists {
		fmt.Fprintln(hash, list.Length, list.width)
		if _, err := io.Copy(hash, list.Open(list.File)); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("sites-v2-%x.table", hash.Sum(nil)[:16]), nil
}
