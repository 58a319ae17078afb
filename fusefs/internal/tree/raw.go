package tree

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

// rawDir is raw/. Its files keep no state, since there may be millions.
type rawDir struct{ tree *Tree }

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._+-]`)

func (d *rawDir) name(n int) string {
	frameType, _ := d.tree.file.Raw(n)
	frameType = unsafeInName.ReplaceAllString(frameType[:min(len(frameType), 128)], "_")
	return numbered(n, d.tree.file.RawCount()) + "." + cmp.Or(frameType, "untyped")
}

func (d *rawDir) Stat() (Attributes, error) {
	return NewAttributes(inoRaw, dirMode, d.tree.created), nil
}

func (d *rawDir) Lookup(name string, _ Caller) (Node, error) {
	d.tree.mu.Lock()
	defer d.tree.mu.Unlock()
	number, _, _ := strings.Cut(name, ".")
	n, err := strconv.Atoi(number)
	if err != nil || n < 0 || n >= d.tree.file.RawCount() || d.name(n) != name {
		return nil, syscall.ENOENT
	}
	return rawFile{d.tree, n}, nil
}

func (d *rawDir) List() ([]Entry, error) {
	d.tree.mu.Lock()
	defer d.tree.mu.Unlock()
	entries := make([]Entry, d.tree.file.RawCount())
	for n := range entries {
		entries[n] = Entry{Name: d.name(n), Ino: inoFirstRaw + uint64(n)}
	}
	return entries, nil
}

type rawFile struct {
	tree *Tree
	n    int
}

func (f rawFile) Stat() (Attributes, error) {
	f.tree.mu.Lock()
	defer f.tree.mu.Unlock()
	a := NewAttributes(inoFirstRaw+uint64(f.n), ReadOnlyMode, f.tree.created)
	if f.n < f.tree.file.RawCount() {
		_, data := f.tree.file.Raw(f.n)
		a.Size = data.Size()
	}
	return a, nil
}

func (f rawFile) Open() (Reader, error) {
	f.tree.mu.Lock()
	defer f.tree.mu.Unlock()
	if f.n >= f.tree.file.RawCount() {
		return nil, syscall.ENOENT
	}
	_, data := f.tree.file.Raw(f.n)
	release, err := f.tree.file.Hold()
	if err != nil {
		return nil, err
	}
	return reporting{copyingReader{data, release}, f.tree}, nil
}
