package archive

import (
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/qiofs/qiofs/records/internal/disk"
)

const (
	// freePasses is how often an archive is unpacked from its start for one member, before it gets a shelf.
	freePasses = 2
	maxShelf   = 1 << 30
)

// A shelf is a temporary file with the small members of a compressed archive that is read out of
// order, as through a mount. Without it, each step back would unpack the archive from its start.
// The garbage collector closes the file.
type shelf struct {
	passes atomic.Int64

	mu      sync.Mutex
	file    *os.File
	size    int64
	members map[int]*spool // by number
}

func (s *shelf) wants(m *member) bool {
	return s.passes.Load() > freePasses && m.Kind == Regular && m.Size <= InMemory && s.get(m) == nil
}

// get returns nil for a member that is not there.
func (s *shelf) get(m *member) *spool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.members[m.number]
}

// put leaves most of the temporary space to others. What does not fit is only slower to get.
func (s *shelf) put(m *member, data *spool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	end := s.size + data.size
	if end > maxShelf || checkRoom(m.name, 4*end) != nil {
		return
	}
	if s.file == nil {
		file, err := disk.Scratch(os.TempDir())
		if err != nil {
			return
		}
		s.file, s.members = file, map[int]*spool{}
	}
	if _, err := io.Copy(io.NewOffsetWriter(s.file, s.size), io.NewSectionReader(data, 0, data.size)); err == nil {
		s.members[m.number], s.size = &spool{ReaderAt: io.NewSectionReader(s.file, s.size, data.size), size: data.size}, end
	}
}
