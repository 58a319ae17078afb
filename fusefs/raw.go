package fusefs

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

// rawDir is raw/. Its files keep no state, since there may be millions.
type rawDir struct{ tree *tree }

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._+-]`)

func (d *rawDir) name(n int) string {
	frameType, _ := d.tree.file.Raw(n)
	frameType = unsafeInName.ReplaceAllString(frameType[:min(len(frameType), 128)], "_")
	return numbered(n, d.tree.file.RawCount()) + "." + cmp.Or(frameType, "untyped")
}

func (d *rawDir) stat() (attributes, error) {
	return newAttributes(inoRaw, dirMode, d.tree.created), nil
}

func (d *rawDir) lookup(name string, _ caller) (node, error) {
	d.tree.mu.Lock()
	defer d.tree.mu.Unlock()
	number, _, _ := strings.Cut(name, ".")
	n, err := strconv.Atoi(number)
	if err != nil || n < 0 || n >= d.tree.file.RawCount() || d.name(n) != name {
		return nil, syscall.ENOENT
	}
	return rawFile{d.tree, n}, nil
}

func (d *rawDir) list() ([]entry, error) {
	d.tree.mu.Lock()
	defer d.tree.mu.Unlock()
	entries := make([]entry, d.tree.file.RawCount())
	for n := range entries {
		entries[n] = entry{name: d.name(n), ino: inoFirstRaw + uint64(n)}
	}
	return entries, nil
}

type rawFile struct {
	tree *tree
	n    int
}

func (f rawFile) stat() (attributes, error) {
	f.tree.mu.Lock()
	defer f.tree.mu.Unlock()
	a := newAttributes(inoFirstRaw+uint64(f.n), readOnlyMode, f.tree.created)
	if f.n < f.tree.file.RawCount() {
		_, data := f.tree.file.Raw(f.n)
		a.size = data.Size()
	}
	return a, nil
}

func (f rawFile) open() (reader, error) {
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
