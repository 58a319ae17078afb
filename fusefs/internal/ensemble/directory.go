package ensemble

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records/report/plain"
	"github.com/qiofs/qiofs/records/survey"
)

// A directory is one on disk or in an archive, with its lattice files shown as directories.
type directory struct {
	ensemble *Ensemble
	path     string
	ino      uint64

	mu      sync.Mutex
	listing listing
}

// A listing costs a read of the start of every file, so lookups share one.
type listing struct {
	files, subdirs []string // sorted
	begun, ended   time.Time
	modified       time.Time // of the directory
	removals       int64     // of the ensemble
}

func (d *directory) Stat() (tree.Attributes, error) {
	return tree.NewAttributes(d.ino, tree.ReadOnlyDirMode, survey.Modified(d.path)), nil
}

// checkLinks refuses a directory with a link into the mount, since listing it would follow the link.
func (d *directory) checkLinks() error {
	entries, _ := os.ReadDir(d.path) // the listing tells of the error
	for _, entry := range entries {
		if path := filepath.Join(d.path, entry.Name()); entry.Type() == os.ModeSymlink && d.ensemble.avoids(path) {
			err := tree.Refuse(syscall.ELOOP, "%s: it links into the mount of its own directory: move the link elsewhere", plain.Line(path))
			d.ensemble.logf("%v", err)
			return err
		}
	}
	return nil
}

// relist reads the directory again. The caller holds d.mu.
func (d *directory) relist() error {
	e := d.ensemble
	if err := d.checkLinks(); err != nil {
		return err
	}
	next := listing{begun: time.Now(), modified: survey.Modified(d.path), removals: e.removals.Load()}
	found, err := survey.Survey(d.path, e.options.Read)
	if isOutOfDescriptors(err) {
		e.closeIdle(func(*member) bool { return true })
		found, err = survey.Survey(d.path, e.options.Read)
	}
	if err != nil {
		return err
	}
	if err := survey.Ending(d.path); err != nil && d.listing.ended.IsZero() {
		e.logf("%s", plain.Line(err.Error()))
	}
	next.files = slices.Sorted(slices.Values(found.Files))
	next.subdirs = slices.DeleteFunc(slices.Sorted(slices.Values(found.Subdirectories)), func(name string) bool { return e.avoids(filepath.Join(d.path, name)) })
	next.ended = time.Now()
	d.listing = next
	return nil
}

func (d *directory) List() ([]tree.Entry, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.relist(); err != nil {
		return nil, err
	}
	var entries []tree.Entry
	for _, name := range d.listing.files {
		entries = append(entries, tree.Entry{Name: name, Ino: d.ensemble.numbers.ofTree(filepath.Join(d.path, name)) | tree.InoRoot, IsDir: true})
	}
	for _, name := range d.listing.subdirs {
		entries = append(entries, tree.Entry{Name: name, Ino: d.ensemble.numbers.ofDirectory(filepath.Join(d.path, name)) | tree.InoRoot, IsDir: true})
	}
	slices.SortFunc(entries, func(a, b tree.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

func (d *directory) Lookup(name string, _ tree.Caller) (tree.Node, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	found := d.find(name)
	if d.needsRelisting(found != nil) {
		if err := d.relist(); err != nil {
			return nil, err
		}
		found = d.find(name)
	}
	if found == nil {
		return nil, syscall.ENOENT
	}
	return found, nil
}

// needsRelisting lets a new name show at once, and a removed one go within half a second.
func (d *directory) needsRelisting(isListed bool) bool {
	l, age := &d.listing, time.Since(d.listing.ended)
	if isListed && age < time.Second/2 {
		return false
	}
	// File systems keep coarse times, so a change just after the listing may leave the same one.
	const tick = 20 * time.Millisecond
	modified := survey.Modified(d.path)
	hasChanged := !modified.Equal(l.modified) || l.begun.Sub(modified).Abs() < tick
	if isListed {
		return hasChanged || l.removals != d.ensemble.removals.Load()
	}
	// A file that was still empty may have become a lattice file, which leaves its directory alone.
	return hasChanged || age > time.Second
}

func (d *directory) find(name string) tree.Node {
	e, path := d.ensemble, filepath.Join(d.path, name)
	if _, isSubdir := slices.BinarySearch(d.listing.subdirs, name); isSubdir {
		return &directory{ensemble: e, path: path, ino: e.numbers.ofDirectory(path) | tree.InoRoot}
	}
	if _, isFile := slices.BinarySearch(d.listing.files, name); isFile {
		return e.memberRoot(path)
	}
	return nil
}
