package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// Names finds files on disk and in archives. It implements disk.Namespace.
type Names struct {
	ctx context.Context
	// While a Stream is read, the paths under root lead only to what is held.
	root string
	held map[string]*Held
}

// New returns the Names whose unpacking ctx can cancel, and hears of.
func New(ctx context.Context) Names { return Names{ctx: ctx} }

// In returns the same Names under another context.
func (n Names) In(ctx context.Context) Names {
	n.ctx = ctx
	return n
}

// Context returns the context that the Names work under.
func (n Names) Context() context.Context { return n.ctx }

// Kind says what a name stands for. An archive is Regular: see [Names.Peek].
type Kind int

// The kinds.
const (
	Other Kind = iota // a pipe, a device, or a link that leads to no file
	Regular
	Directory
)

// Info is what is known of a file without reading it.
type Info struct {
	Kind     Kind
	Size     int64 // as stored
	Modified time.Time
}

// A Child is a name in a directory.
type Child struct {
	Name        string
	IsDirectory bool // and no link to one
}

// Stat follows links, as os.Stat does.
func (n Names) Stat(path string) (Info, error) {
	p, err := n.find(path)
	if err != nil {
		return Info{}, err
	}
	return p.Info, nil
}

// Exists implements disk.Namespace.
func (n Names) Exists(path string) bool {
	_, err := n.find(path)
	return err == nil || !n.isStreamed(path) && disk.Exists(path)
}

// Version returns the version of a file's stored bytes. It fails as Stat does.
func (n Names) Version(path string) (disk.Version, error) {
	p, err := n.find(path)
	if err != nil {
		return disk.Version{}, err
	}
	return p.version, nil
}

// Names implements disk.Namespace.
func (n Names) Names(dir string) (names []string) {
	children, _ := n.List(dir) // what cannot be listed is not there
	for _, child := range children {
		names = append(names, child.Name)
	}
	return names
}

// List returns what a directory or an archive holds, sorted by name.
func (n Names) List(dir string) (children []Child, err error) {
	p, err := n.find(dir)
	if err == nil {
		p, err = n.enter(p)
	}
	switch {
	case err != nil:
		return nil, err
	case p.member != nil:
		for _, name := range p.member.children {
			children = append(children, Child{name, p.child(name).Kind == Directory})
		}
	case n.isStreamed(dir):
		children = n.heldUnder(dir)
	default:
		var entries []fs.DirEntry
		entries, err = os.ReadDir(dir)
		for _, entry := range entries {
			children = append(children, Child{entry.Name(), entry.IsDir()})
		}
	}
	slices.SortFunc(children, func(a, b Child) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Compact(children), err
}

// Packed returns the compressed archive that a path lies in, or "" if there is none.
func (n Names) Packed(path string) string {
	p, err := n.find(path)
	if err != nil || p.member == nil {
		return ""
	}
	if peek, _ := n.peek(p.archive); !peek.IsCompressed {
		return ""
	}
	return p.archive.path
}

// Ending returns why an archive cannot be read to its end, or nil if it is whole.
func (n Names) Ending(archive string) error {
	p, err := n.find(archive)
	if err == nil {
		p, err = n.enter(p)
	}
	if err != nil || p.index == nil {
		return err
	}
	return p.index.ending
}

// Stored opens a file's bytes as they are, even if they are compressed or an archive.
func (n Names) Stored(path string) (disk.Source, error) {
	p, err := n.find(path)
	if err != nil {
		return nil, err
	}
	return n.source(p)
}

// Open implements disk.Namespace. It unpacks a file that is compressed.
func (n Names) Open(path string) (*disk.Contents, error) {
	p, err := n.find(path)
	if err != nil {
		return nil, err
	}
	source, err := n.source(p)
	if err != nil {
		return nil, err
	}
	peek := n.peekAt(p, source)
	if err := CheckReadable(path, peek.Head); err != nil {
		source.Close()
		return nil, err
	}
	if !peek.IsArchive && !peek.IsCompressed {
		return disk.ContentsOf(source, path, n)
	}
	defer source.Close()
	if peek.IsArchive {
		return nil, errs.NotLatticef("%s is an archive, which counts as a directory: name one of the lattice files in it", path)
	}
	data, err := n.unpack(p, source, peek)
	if err != nil {
		return nil, err
	}
	defer data.release()
	return disk.ContentsOf(data.open(p.version, p.origin), path, n)
}

func (n Names) unpack(p *place, source disk.Source, peek Peek) (*spool, error) {
	data, err := newUnpacker(n.ctx, p.path, io.NewSectionReader(source, 0, p.Size))
	if err != nil {
		return nil, err
	}
	least := peek.Size
	if isGzip(readHead(source)) { // its last bytes are a size only if it is not cut
		least = min(least, p.Size)
	}
	return newSpool(p.path, data, least)
}

// Join is filepath.Join, but never gives the name of standard input.
func Join(dir, name string) string { return asFile(filepath.Join(dir, name)) }

func asFile(path string) string {
	if path == StandardInput {
		return "./" + path
	}
	return path
}

// readOnly is syscall.EROFS in other words.
type readOnly string

func (e readOnly) Error() string { return string(e) }
func (readOnly) Unwrap() error   { return syscall.EROFS }

// CheckWritable refuses a path that is an archive, lies in one or is compressed.
func CheckWritable(path string) error {
	for at := path; ; at = filepath.Dir(at) {
		info, err := os.Stat(at)
		if errors.Is(err, syscall.ENOTDIR) && strings.Contains(at, "/") {
			continue
		}
		if err != nil || !info.Mode().IsRegular() {
			return nil //nolint:nilerr // the writer meets the error itself
		}
		switch peek, _ := New(context.Background()).Peek(asFile(at)); {
		case peek.IsArchive:
			return readOnly(fmt.Sprintf("%s: archives are read-only, so write to a file outside %s", path, at))
		case peek.IsCompressed && at == path:
			return readOnly(path + ": compressed files are read-only, so unpack it first, or write to another file")
		}
		return nil
	}
}
