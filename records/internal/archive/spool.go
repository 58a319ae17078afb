package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"syscall"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/report/advice"
)

// InMemory is the size up to which unpacked bytes need no temporary file.
const InMemory = 1 << 20

// A spool is unpacked bytes. Its temporary file goes with its last holder, or with the process.
type spool struct {
	io.ReaderAt
	size    int64
	file    *os.File // nil if the bytes are in memory
	holders atomic.Int64
}

func spoolOf(data []byte) *spool {
	return &spool{ReaderAt: bytes.NewReader(data), size: int64(len(data))}
}

// newSpool copies all of r, which is known to have at least size bytes. The caller is its first holder.
func newSpool(path string, r io.Reader, size int64) (*spool, error) {
	if err := checkRoom(path, size); err != nil {
		return nil, err
	}
	start := bytes.NewBuffer(make([]byte, 0, min(size, InMemory)+bytes.MinRead))
	if n, err := start.ReadFrom(io.LimitReader(r, InMemory+1)); err != nil {
		return nil, err
	} else if n <= InMemory {
		return spoolOf(bytes.Clone(start.Bytes())), nil
	}
	file, err := disk.Scratch(os.TempDir())
	if err != nil {
		return nil, fmt.Errorf("%s: it cannot be unpacked in %s: %w; %v", path, os.TempDir(), errors.Unwrap(err), advice.ChooseTemporarySpace)
	}
	s := &spool{ReaderAt: file, file: file}
	s.holders.Store(1)
	s.size, err = io.Copy(file, io.MultiReader(start, r))
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		err = errNoRoom(path, max(size, s.size), s.size)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return s, nil
}

// checkRoom refuses bytes that the temporary space cannot hold, before any are unpacked.
func checkRoom(path string, size int64) error {
	var space unix.Statfs_t
	if size > InMemory {
		_ = unix.Statfs(os.TempDir(), &space) // if the room is unknown, unpacking will tell
	}
	if space.Blocks == 0 {
		return nil
	}
	free := space.Bavail * uint64(space.Bsize)
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil {
		free = min(free, limit.Cur)
	}
	if uint64(size) > free {
		return errNoRoom(path, size, int64(free))
	}
	return nil
}

func errNoRoom(path string, size, free int64) error {
	return fmt.Errorf("%s: %w: unpacking it takes at least %s of temporary space, and %s has room for %s; %v",
		path, syscall.ENOSPC, humanize.IBytes(uint64(size)), os.TempDir(), humanize.IBytes(uint64(free)), advice.ChooseTemporarySpace)
}

func (s *spool) release() {
	if s.file != nil && s.holders.Add(-1) == 0 {
		s.file.Close()
	}
}

// open returns a Source that holds the spool until it is closed.
func (s *spool) open(version disk.Version, from origin) disk.Source {
	s.holders.Add(1)
	return &spooled{s, version.Part(0, s.size), from}
}

// spooled is the disk.Source of a spool. Its bytes never change.
type spooled struct {
	*spool
	version disk.Version
	origin  origin
}

func (s *spooled) Version() (disk.Version, error) { return s.version, nil }
func (s *spooled) Displaced() bool                { return s.origin.hasChanged() }
func (s *spooled) Descriptor() (*os.File, int64)  { return s.file, 0 }
func (s *spooled) Rest()                          {}
func (s *spooled) Close() error                   { s.release(); return nil }

// An origin is the file on disk that bytes were unpacked from. That of standard input is the zero origin.
type origin struct {
	path    string // absolute
	version disk.Version
}

func (o origin) hasChanged() bool {
	now, err := disk.VersionAt(o.path)
	return o.path != "" && (err != nil || now != o.version)
}
