package survey

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/qiofs/qiofs/codec/nersc"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// classify tells what a file is by its first bytes. One that cannot be read counts as a lattice file, whose opening says why.
func (f finder) classify(path string) (Item, error) {
	item := Item{Entry: Entry{Path: path}, finder: f}
	info, err := f.names.Stat(path)
	if err != nil || info.Kind != archive.Regular {
		item.Skipped = true
		return item, nil //nolint:nilerr // a link that leads nowhere
	}
	item.stored, item.size = []string{path}, info.Size
	peek, err := f.names.Peek(path)
	switch {
	case err != nil:
	case peek.IsArchive && peek.IsCompressed:
		item.kind = streamedArchive
	case peek.IsArchive:
		item.kind = plainArchive
	default:
		item.spooled = peek.IsCompressed && max(peek.Size, info.Size) > archive.InMemory
		if item.findSet(); item.set.Plain == "" {
			item.Skipped, item.start = !f.isLattice(path, peek), startOf(peek)
		}
	}
	return item, err
}

// findSet gives a volume the name of its set.
func (item *Item) findSet() {
	if _, named := qio.SetByName(item.Path); !named {
		return
	}
	file, err := item.names.Open(item.Path)
	if err != nil {
		return
	}
	defer file.Close()
	set, isVolume := qio.SetOf(file)
	if !isVolume {
		return
	}
	if item.set, item.Path = set, set.Plain; item.names.Exists(set.Plain) {
		item.Path = set.Path(0)
	}
}

// absorb adds another volume to a set.
func (item *Item) absorb(volume Item) {
	item.stored, item.size = append(item.stored, volume.stored...), item.size+volume.size
}

func (f finder) isLattice(path string, peek archive.Peek) bool {
	if peek.Err != nil || archive.CheckReadable(path, peek.Head) != nil || f.startsLattice(path, peek.Head, max(peek.Size, int64(len(peek.Head)))) {
		return true
	}
	isText := bytes.IndexByte(peek.Head, 0) < 0 && utf8.Valid(peek.Head[:max(len(peek.Head)-utf8.UTFMax, 0)])
	if !peek.IsCompressed || isText {
		return false
	}
	// Some formats are known only by their size, which a compressed file need not state.
	size, err := f.names.UnpackedSize(path)
	return err != nil || f.startsLattice(path, peek.Head, size)
}

func (f finder) startsLattice(path string, head []byte, size int64) bool {
	start, _ := disk.ContentsOf(disk.SourceOf(io.NewSectionReader(paddedHead(head), 0, size), size), path, f.names) // bytes in memory cannot fail
	found, err := f.read.Recognise(start)
	if err != nil || !found.Doubtful {
		return !errors.Is(err, errs.ErrNotQIO)
	}
	err = disk.Guard(func() error {
		index, err := found.Open(start, f.read.ForIndex(path))
		if err == nil {
			index.Watch().Release()
		}
		return err
	})
	return !errors.Is(err, errs.ErrNotQIO)
}

// A paddedHead is a file's start, and then as many zeros as the parser of a header may ask for.
type paddedHead []byte

func (h paddedHead) ReadAt(p []byte, offset int64) (int, error) {
	if offset > nersc.MaxHeader {
		return 0, io.EOF
	}
	clear(p)
	copy(p, h[min(offset, int64(len(h))):])
	return len(p), nil
}
