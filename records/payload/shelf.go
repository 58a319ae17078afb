package payload

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/system/room"
)

// A shelf is where transposed fields wait for a reader that takes them in order.
type shelf interface {
	size() int64
	// stock drafts a band from an offset on. It wraps errShelf if the fault is the shelf's own.
	stock(ctx context.Context, p *Payload, b band, offset int64) error
	// lend returns len(spare) bytes from an offset on. They may lie in spare, and are valid until the next stock.
	lend(spare []byte, offset int64) ([]byte, error)
	close()
}

var errShelf = errors.New("the temporary file failed")

// shelfMemory is for the memory shelves of all readers together.
const shelfMemory = 48 << 20

// freeMemory is what they have not taken.
var freeMemory = struct {
	sync.Mutex
	bytes int64
}{bytes: shelfMemory}

// A memoryShelf lies outside Go's heap, which the collector would let grow to twice the size.
type memoryShelf []byte

// newMemoryShelf makes room for up to most stretches. It returns nil if there is none for two.
func newMemoryShelf(stretch, most int64) shelf {
	freeMemory.Lock()
	defer freeMemory.Unlock()
	size := min(most, freeMemory.bytes/stretch) * stretch
	if size < 2*stretch {
		return nil
	}
	memory, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil
	}
	preferHugePages(memory)
	freeMemory.bytes -= size
	return memoryShelf(memory)
}

func (s memoryShelf) size() int64 { return int64(len(s)) }

func (s memoryShelf) stock(ctx context.Context, p *Payload, b band, offset int64) error {
	return p.transposeInto(ctx, s[offset:], b)
}

func (s memoryShelf) lend(spare []byte, offset int64) ([]byte, error) {
	return s[offset:][:len(spare)], nil
}

func (s memoryShelf) close() {
	freeMemory.Lock()
	defer freeMemory.Unlock()
	freeMemory.bytes += s.size()
	_ = unix.Munmap(s) // it fails only for a range that is not mapped
}

// A fileShelf is a nameless temporary file.
type fileShelf struct {
	file  *os.File
	limit int64
}

// newFileShelf returns nil if there is no room for two stretches.
func newFileShelf(stretch int64) shelf {
	dir, limit := room.Temporary()
	if limit < 2*stretch {
		return nil
	}
	file, err := disk.Scratch(dir)
	if err != nil {
		return nil
	}
	return fileShelf{file, limit}
}

func (s fileShelf) size() int64 { return s.limit }

func (s fileShelf) stock(ctx context.Context, p *Payload, b band, offset int64) error {
	return p.transposeTo(ctx, s, offset, b)
}

// WriteAt implements io.WriterAt.
func (s fileShelf) WriteAt(data []byte, offset int64) (int, error) {
	n, err := s.file.WriteAt(data, offset)
	if err != nil {
		return n, errors.Join(errShelf, err)
	}
	return n, nil
}

func (s fileShelf) lend(spare []byte, offset int64) ([]byte, error) {
	if _, err := io.ReadFull(io.NewSectionReader(s.file, offset, int64(len(spare))), spare); err != nil {
		return nil, errors.Join(errShelf, err)
	}
	return spare, nil
}

func (s fileShelf) close() { s.file.Close() }
