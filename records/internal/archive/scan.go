package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
)

const (
	// keptBytes bounds the small members that an index keeps, besides companions.
	keptBytes = 4 << 20
	// keptHead is enough of any other member to tell its format.
	keptHead = 1024
	// maxPassed is the most that is unpacked only to get past a member that has no room.
	maxPassed = 4 << 30
)

// A scan reads an archive from its start, and makes its index.
type scan struct {
	*tarReader
	source disk.Source
	size   int64 // of an archive that is read in place
	index  *index
	last   *member // the one whose data comes next
	failed error   // in reading that data
}

func (n Names) newScan(archive *place) (*scan, error) {
	s := &scan{index: newIndex(), size: archive.Size}
	source, err := n.sourceAsIndexed(archive)
	if err != nil {
		return nil, err
	}
	var data io.Reader = io.NewSectionReader(source, 0, archive.Size)
	if isCompressed(readHead(source)) {
		if data, err = newUnpacker(n.ctx, archive.path, data); err != nil {
			source.Close()
			return nil, err
		}
	}
	s.tarReader, s.source = newTarReader(archive.path, data), source
	return s, nil
}

// advance goes on to the next member. After the last it finishes the index, and returns false.
func (s *scan) advance() bool {
	err := s.failed
	if m := s.last; err == nil && m != nil && s.unpacker != nil && m.Size-(s.bytes.offset-m.offset) > maxPassed {
		if err = checkRoom(s.path+"/"+m.name, m.Size); err != nil {
			err = fmt.Errorf("%s: it is read no further than %w", s.path, err)
		}
	}
	var next *member
	if err == nil {
		next, err = s.next()
	}
	if err == nil {
		s.last = next
		return true
	}
	if m := s.last; m != nil && (s.failed != nil || s.reached()-m.offset < m.Size) {
		s.index.unread = m.number
	}
	if err == io.EOF { //nolint:errorlint // next returns it bare
		s.index.unread, err = 0, nil
	}
	s.index.finish(err)
	return false
}

// reached returns how many bytes the archive is known to have.
func (s *scan) reached() int64 {
	if s.unpacker == nil {
		return s.size
	}
	return s.bytes.offset
}

// Read notes a failure, since a decompressor may not repeat it.
func (s *scan) Read(p []byte) (int, error) {
	n, err := s.tarReader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a Reader returns it bare
		s.failed = err
	}
	return n, err
}

// isCompanion knows the small texts that describe the lattice file beside them.
func isCompanion(m *member) bool {
	return m.Size <= InMemory && (strings.HasSuffix(m.name, ".info") || strings.HasSuffix(m.name, ".xml"))
}

// indexOf returns the names in an archive. It reads them once for each version.
func (n Names) indexOf(archive *place) (*index, error) {
	cached := indexes.of(archive)
	cached.Lock()
	defer cached.Unlock()
	if cached.index != nil {
		return cached.index, nil
	}
	s, err := n.newScan(archive)
	if err != nil {
		return nil, err
	}
	defer s.source.Close()
	for room := int64(keptBytes); s.advance(); s.index.add(s.last) {
		switch m := s.last; {
		case m.Kind != Regular || m.inPlace:
		case isCompanion(m) || m.Size <= min(room, InMemory):
			m.kept, _ = newSpool(m.name, s, m.Size) // the scan has noted a failure
			room -= m.Size
		default:
			m.head = make([]byte, min(m.Size, keptHead))
			_, _ = io.ReadFull(s, m.head)
		}
	}
	if n.ctx.Err() != nil {
		return nil, s.index.ending
	}
	if s.index.isSettled() {
		cached.index = s.index
	}
	return s.index, nil
}

// isSettled reports whether another scan would end in the same way.
func (x *index) isSettled() bool { return x.ending == nil || errors.Is(x.ending, errs.ErrDamaged) }

// A bookmark is a scan that rests after the member that was unpacked last. It holds no
// descriptor. Whoever goes through an archive by name, in its own order, thus unpacks it once.
type bookmark struct {
	*scan
	of *index
}

var resting atomic.Pointer[bookmark]

// extract returns the data of a member.
func (n Names) extract(p *place) (disk.Source, error) {
	m := p.member
	if err := p.index.checkWhole(p); err != nil {
		return nil, err
	}
	if m.inPlace {
		whole, err := n.sourceAsIndexed(p.archive)
		if err != nil {
			return nil, err
		}
		return disk.PartOf(whole, m.offset, m.Size), nil
	}
	if kept := cmp.Or(m.kept, p.index.shelf.get(m)); kept != nil {
		return kept.open(p.version, p.origin), nil
	}
	data, err := n.unpackMember(p)
	if err != nil {
		return nil, err
	}
	defer data.release()
	return data.open(p.version, p.origin), nil
}

// checkWhole refuses a member that the end of its archive puts in doubt.
func (x *index) checkWhole(p *place) error {
	if !p.member.inPlace {
		if err := checkRoom(p.path, p.Size); err != nil {
			return err
		}
	}
	if p.member.number == x.unread || errors.Is(x.ending, errCorrupt) {
		return fmt.Errorf("%s: %w", p.path, x.ending)
	}
	return nil
}

func (n Names) unpackMember(p *place) (data *spool, err error) {
	b := resting.Swap(nil)
	if b == nil || b.of != p.index || b.count >= p.member.number {
		b = &bookmark{of: p.index}
		p.index.shelf.passes.Add(1)
		if b.scan, err = n.newScan(p.archive); err != nil {
			return nil, err
		}
	}
	if b.unpacker != nil {
		b.unpacker.stored.ctx = n.ctx
	}
	for err == nil && b.count < p.member.number {
		data, err = b.step(p)
	}
	if err == nil && p.archive.origin.hasChanged() {
		data.release()
		err = errChanged(p.archive)
	}
	if err == nil && p.archive.isOnDisk() {
		b.source.Rest()
		resting.Store(b)
	} else {
		b.source.Close()
	}
	return data, err
}

// step goes on to the next member, and unpacks it if it is the wanted one or is for the shelf.
func (b *bookmark) step(wanted *place) (*spool, error) {
	m, err := b.next()
	if err != nil {
		return nil, err
	}
	isForShelf := b.of.shelf.wants(m)
	if !isForShelf && m.number != wanted.member.number {
		return nil, nil
	}
	data, err := newSpool(wanted.path, b, m.Size)
	if err == nil && isForShelf {
		b.of.shelf.put(m, data)
	}
	return data, err
}
