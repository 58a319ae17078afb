package ingest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/edsrzf/mmap-go"

	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// A content is the bytes of a payload, wherever they lie. It is read only once: in any order or, if it is sequential, from start to end.
type content interface {
	anyOrder(ctx context.Context, room *workspace) (randomAccess, error)
}

// A sequential content can also be read from its start to its end, as every input can.
type sequential interface {
	content
	inOrder() io.Reader
}

// A randomAccess gives bytes in any order, under [disk.Guard].
type randomAccess interface {
	Storage(itemSize int) lattice.Storage
	// Bytes returns them all in place, or nil if they are not in memory or mapped.
	Bytes() []byte
}

// A workspace holds the memory, mappings and nameless files that one record needs, and frees them together.
type workspace struct {
	dir      string // for nameless files
	cleanups []func()
}

func (w *workspace) later(cleanup func()) { w.cleanups = append(w.cleanups, cleanup) }

func (w *workspace) clear() {
	for _, cleanup := range slices.Backward(w.cleanups) {
		cleanup()
	}
}

// allocate asks the kernel, so that a lack of memory is an error and not a crash.
func (w *workspace) allocate(size int64) ([]byte, error) {
	memory, err := mmap.MapRegion(nil, int(size), mmap.COPY, mmap.ANON, 0)
	if err == nil {
		w.later(func() { _ = memory.Unmap() }) // it has nothing to lose
	}
	return memory, err
}

type inMemory []byte

func (m inMemory) inOrder() io.Reader                                         { return bytes.NewReader(m) }
func (m inMemory) anyOrder(context.Context, *workspace) (randomAccess, error) { return m, nil }
func (m inMemory) Bytes() []byte                                              { return m }
func (m inMemory) Storage(itemSize int) lattice.Storage {
	return lattice.Contiguous{Data: m, SiteSize: itemSize}
}

type inFile struct {
	file        *os.File
	start, size int64
}

func (f inFile) inOrder() io.Reader { return io.NewSectionReader(f.file, f.start, f.size) }

func (f inFile) anyOrder(_ context.Context, room *workspace) (randomAccess, error) {
	mapped := disk.Map(f.file, f.start, f.size)
	room.later(mapped.Close)
	return mapped, nil
}

// piped bytes come only once, and in order.
type piped struct {
	reader io.Reader
	size   int64
}

// maxHeld is the most that waits in memory.
const maxHeld = 32 << 20

func (p piped) inOrder() io.Reader { return p.reader }

func (p piped) anyOrder(ctx context.Context, room *workspace) (randomAccess, error) {
	if p.size <= maxHeld {
		held := make(inMemory, p.size)
		_, err := io.ReadFull(p.reader, held)
		return held, err
	}
	return startSpool(ctx, room, p)
}

// transposed streams an array that is in Fortran order with its last axis fastest.
// That jumps about so much that the array must be mapped whole, or else loaded.
func transposed(ctx context.Context, room *workspace, array content, header npy.Header) (content, error) {
	items, err := array.anyOrder(ctx, room)
	if err != nil {
		return nil, err
	}
	var data []byte
	if err := disk.Guard(func() error { data = items.Bytes(); return nil }); err != nil {
		return nil, err
	}
	size := Array{Header: header}.Size()
	if data == nil {
		if data, err = room.allocate(size); err != nil {
			return nil, fmt.Errorf("an array in Fortran order must fit in memory (%w): save it in C order, with np.ascontiguousarray", err)
		}
		all := lattice.Move{Step: 1, Count: size, Size: 1, Pitch: 1}
		if err := disk.Guard(func() error { items.Storage(1).Fetch(data, all); return nil }); err != nil {
			return nil, err
		}
	}
	reader, writer := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		writer.CloseWithError(disk.Guard(func() error { return header.WriteCOrder(writer, data) }))
	}()
	room.later(func() { reader.Close(); <-done })
	return piped{reader, size}, nil
}
