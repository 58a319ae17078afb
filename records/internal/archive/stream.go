package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/records/internal/disk"
)

// A Stream gives the members of an archive that cannot be read in place, in the order in which they lie.
type Stream struct {
	names   Names
	archive *place
	scan    *scan
	// known is the index from an earlier pass, and paths the names of each member in it, by number.
	known *index
	paths map[int][]string
}

// Stream begins a pass over a compressed archive, or one on standard input. Close it.
func (n Names) Stream(path string) (*Stream, error) {
	if IsStandardInput(path) && stdin.held() == nil {
		return n.streamPipe(path)
	}
	archive, err := n.find(path)
	if err == nil {
		err = n.checkArchive(archive)
	}
	if err != nil {
		return nil, err
	}
	s := &Stream{names: n, archive: archive, known: indexes.find(archive), paths: map[int][]string{}}
	if s.known != nil {
		for _, name := range slices.Sorted(maps.Keys(s.known.members)) {
			if m := s.known.members[name]; m.Kind == Regular {
				s.paths[m.number] = append(s.paths[m.number], s.pathOf(m))
			}
		}
	}
	s.scan, err = n.newScan(archive)
	return s, err
}

func (n Names) streamPipe(path string) (*Stream, error) {
	rest, err := stdin.take(n.ctx)
	if err != nil {
		return nil, err
	}
	data, err := newUnpacker(n.ctx, path, rest)
	if err != nil {
		return nil, err
	}
	pass := &scan{tarReader: newTarReader(path, data), source: disk.SourceOf(nil, 0), index: newIndex()}
	return &Stream{names: n, archive: &place{path: path}, scan: pass}, nil
}

func (s *Stream) pathOf(m *member) string { return filepath.Join(s.archive.path, m.name) }

// Next goes on to the next regular file, and returns its path, or none at the end.
// In a later pass it also returns the paths of the links to that file.
func (s *Stream) Next() (paths []string) {
	for len(paths) == 0 && s.scan.advance() {
		m := s.scan.last
		if m.Kind == Regular && isCompanion(m) {
			m.kept, _ = newSpool(m.name, s.scan, m.Size) // the scan has noted a failure
		}
		s.scan.index.add(m)
		if s.known != nil {
			paths = s.paths[m.number]
		} else if m.Kind == Regular && m.name != "" {
			paths = []string{s.pathOf(m)}
		}
	}
	if x := s.scan.index; len(paths) == 0 && s.known == nil && x.isSettled() && s.CanRepeat() {
		indexes.of(s.archive).set(x)
	}
	return paths
}

// Hold unpacks the file that Next came to, under each of the paths. Release each.
func (s *Stream) Hold(paths []string) (all []*Held) {
	m := s.scan.last
	data, err := m.kept, s.scan.failed
	if s.known != nil && errors.Is(s.known.ending, errCorrupt) {
		err = fmt.Errorf("%s: %w", paths[0], s.known.ending)
	}
	if data == nil && err == nil {
		data, err = newSpool(paths[0], s.scan, m.Size)
	}
	if s.scan.failed != nil {
		err = fmt.Errorf("%s: %w", paths[0], err)
	}
	for _, path := range paths {
		all = append(all, s.hold(m, path, data, err))
	}
	if err == nil {
		data.release()
	}
	return all
}

func (s *Stream) hold(m *member, path string, data *spool, err error) *Held {
	h := &Held{place: s.archive.placeOf(nil, m, path), data: data, err: err}
	h.place.member, h.place.held = nil, h
	if err == nil {
		data.holders.Add(1)
	}
	return h
}

// Companion returns a small text such as NAME.info or NAME.xml, if the archive is so far known to have it.
func (s *Stream) Companion(path string) *Held {
	x := s.known
	if x == nil {
		x = s.scan.index
	}
	name, _ := filepath.Rel(s.archive.path, path) // both come from the archive's path
	switch m := x.members[name]; {
	case m == nil || m.Kind != Regular:
		return nil
	case m.kept == nil:
		return s.hold(m, path, nil, fmt.Errorf("%s: it is too large to be kept while the archive is unpacked", path))
	default:
		return s.hold(m, path, m.kept, nil)
	}
}

// Links returns, once Next has ended, the paths that it did not give: links to files, and all that is no file.
func (s *Stream) Links() (toFiles, others []string) {
	for _, m := range s.scan.index.members {
		if m.Kind == Other {
			others = append(others, s.pathOf(m))
		} else if m.isLink && s.known == nil {
			toFiles = append(toFiles, s.pathOf(m))
		}
	}
	return toFiles, others
}

// Ending returns, once Next has ended, why the archive could not be read to its end. Nil means that it is whole.
func (s *Stream) Ending() error { return s.scan.index.ending }

// CanRepeat reports whether the archive can be streamed again.
func (s *Stream) CanRepeat() bool { return s.archive.Kind == Regular }

// Close gives up the archive. What is held stays.
func (s *Stream) Close() { s.scan.source.Close() }

// With returns the Names in which the archive has only these members. Nothing that is looked up there disturbs the pass.
func (s *Stream) With(members ...*Held) Names {
	n := Names{ctx: s.names.ctx, root: filepath.Clean(s.archive.path), held: map[string]*Held{}}
	for _, h := range members {
		n.held[h.Path()] = h
	}
	return n
}

// Held is a member that has been unpacked, or the error that kept it from being so.
type Held struct {
	place *place
	data  *spool
	err   error
}

// Path returns the member's path, which begins with the archive's.
func (h *Held) Path() string { return h.place.path }

// Size returns the member's size.
func (h *Held) Size() int64 { return h.place.Size }

// Release frees the temporary space, once the files that were opened from it are closed.
func (h *Held) Release() {
	if h.err == nil {
		h.data.release()
	}
}

func (h *Held) open() (disk.Source, error) {
	if h.err != nil {
		return nil, h.err
	}
	return h.data.open(h.place.version, h.place.origin), nil
}

func (n Names) isStreamed(path string) bool {
	return n.root != "" && (path == n.root || strings.HasPrefix(path, n.root+"/"))
}

func (n Names) findHeld(path string) (*place, error) {
	if h := n.held[path]; h != nil {
		return h.place, nil
	}
	if path == n.root || len(n.heldUnder(path)) > 0 {
		return &place{path: path, Info: Info{Kind: Directory}}, nil
	}
	return n.findInside(path, &fs.PathError{Op: "open", Path: path, Err: syscall.ENOENT})
}

func (n Names) heldUnder(dir string) (children []Child) {
	for path := range n.held {
		if rest, isUnder := strings.CutPrefix(path, dir+"/"); isUnder {
			name, _, isDirectory := strings.Cut(rest, "/")
			children = append(children, Child{name, isDirectory})
		}
	}
	return children
}
