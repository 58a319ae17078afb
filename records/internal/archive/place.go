package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// maxDepth bounds archives within archives, since one can be made to hold itself.
const maxDepth = 4

// A place is what a path leads to: something on disk, a member of an archive, or bytes that are held.
type place struct {
	Info
	path    string
	version disk.Version
	origin  origin
	depth   int // how many archives it lies in

	archive *place
	index   *index
	member  *member

	held *Held
}

func (p *place) isOnDisk() bool { return p.member == nil && p.held == nil }

func (n Names) find(name string) (*place, error) {
	if n.isStreamed(name) {
		return n.findHeld(name)
	}
	if IsStandardInput(name) {
		return stdin.place(n.ctx, name)
	}
	if IsInStandardInput(name) {
		return n.findInside(name, &fs.PathError{Op: "open", Path: name, Err: syscall.ENOTDIR})
	}
	p, err := findOnDisk(name)
	if errors.Is(err, syscall.ENOTDIR) {
		return n.findInside(name, err)
	}
	return p, err
}

func findOnDisk(name string) (*place, error) {
	// The version comes first, so that it is never newer than the size.
	version, _ := disk.VersionAt(name) // the next call fails too
	info, err := os.Stat(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.Unwrap(err)}
	}
	p := &place{path: name, version: version, Info: Info{Size: info.Size(), Modified: info.ModTime()}}
	if info.IsDir() {
		p.Kind = Directory
	} else if info.Mode().IsRegular() {
		p.Kind = Regular
	}
	absolute, err := filepath.Abs(name)
	p.origin = origin{absolute, version}
	return p, err
}

// findInside looks a path up in the archive that it passes through. If that is no archive, it fails with notFound.
func (n Names) findInside(name string, notFound error) (*place, error) {
	last := strings.LastIndexByte(name, '/')
	if last <= 0 {
		return nil, notFound
	}
	parent := name[:last]
	if !n.isStreamed(parent) && !IsInStandardInput(name) {
		parent = asFile(parent)
	}
	dir, err := n.find(parent)
	if err == nil {
		dir, err = n.enter(dir)
	}
	if errors.Is(err, syscall.ENOTDIR) || err == nil && dir.member == nil {
		return nil, notFound
	} else if err != nil {
		return nil, err
	}
	found := dir.child(name[last+1:])
	if found != nil {
		return dir.archive.placeOf(dir.index, found, name), nil
	}
	notFound = &fs.PathError{Op: "open", Path: name, Err: syscall.ENOENT}
	if dir.index.ending != nil {
		notFound = fmt.Errorf("%w, but %w", notFound, dir.index.ending)
	}
	return nil, notFound
}

// child returns nil for a name that the directory does not have, and for the one above the archive.
func (p *place) child(name string) *member {
	joined := path.Join(p.member.name, name)
	if joined == "." {
		joined = ""
	}
	return p.index.members[joined]
}

// placeOf returns the place of a member of this archive.
func (p *place) placeOf(x *index, m *member, name string) *place {
	return &place{
		Info: m.Info, path: name, version: p.version.Part(m.offset, m.Size), origin: p.origin, depth: p.depth + 1,
		archive: p, index: x, member: m,
	}
}

// enter returns a directory as it is, and an archive as its top directory.
func (n Names) enter(p *place) (*place, error) {
	if p.Kind == Directory {
		return p, nil
	}
	x := indexes.find(p)
	if x == nil {
		err := n.checkArchive(p)
		if err == nil {
			x, err = n.indexOf(p)
		}
		if err != nil {
			return nil, err
		}
	}
	top := p.placeOf(x, x.members[""], p.path)
	top.Modified = p.Modified
	return top, nil
}

func (n Names) checkArchive(p *place) error {
	peek, err := n.peek(p)
	switch {
	case p.Kind != Regular || err == nil && !peek.IsArchive:
		return &fs.PathError{Op: "open", Path: p.path, Err: syscall.ENOTDIR}
	case p.depth >= maxDepth:
		return fmt.Errorf("%s: it lies in %d archives, which is the limit", p.path, p.depth)
	}
	return err
}

// source opens the stored bytes of a place.
func (n Names) source(p *place) (disk.Source, error) {
	switch {
	case p.Kind == Directory:
		return nil, disk.IsADirectory(p.path)
	case p.held != nil:
		return p.held.open()
	case p.member != nil && p.Kind == Regular:
		return n.extract(p)
	case p.member != nil:
		return nil, errs.NotLatticef("%s: expected a regular file, found a device, or a link to no file of the archive", p.path)
	}
	return disk.OpenSource(p.path)
}

// sourceAsIndexed is source for an archive, whose members lie where its index says only in that version.
func (n Names) sourceAsIndexed(archive *place) (disk.Source, error) {
	source, err := n.source(archive)
	if err != nil {
		return nil, err
	}
	if now, err := source.Version(); err != nil || now != archive.version {
		source.Close()
		return nil, errChanged(archive)
	}
	return source, nil
}

func errChanged(archive *place) error {
	return fmt.Errorf("%s: %w: another program is writing to the archive", archive.path, errs.ErrChanged)
}
