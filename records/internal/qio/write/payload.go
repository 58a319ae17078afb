package write

import (
	"fmt"
	"sort"
	"sync/atomic"

	"github.com/qiofs/qiofs/records/internal/disk"
)

// A Place is where a volume keeps its part of a payload.
type Place struct {
	Offset, Length int64
	// DIME may cut the data into chunks. Each has Chunk bytes, and begins Pitch bytes after the last.
	Chunk, Pitch int64
}

// add notes the next chunk.
func (p *Place) add(offset, size int64) {
	switch p.Length {
	case 0:
		p.Offset, p.Chunk, p.Pitch = offset, size, size
	case p.Chunk:
		p.Pitch = offset - p.Offset
	}
	p.Length += size
}

// A Payload is a record's stored bytes, to be filled by ranges: big-endian, with
// the volumes' parts one after another. Goroutines may share one.
type Payload struct {
	// Position returns the place of a site among the stored ones. It is nil if they are in rank order.
	Position func(rank int64) int64

	size   int64
	memory []byte // a small payload is gathered here, and written with its neighbours

	volumes *openVolumes
	places  []Place
	starts  []int64
	written []atomic.Bool
}

func payloadAt(volumes *openVolumes, places []Place) *Payload {
	p := &Payload{volumes: volumes, places: places, written: make([]atomic.Bool, len(places))}
	for _, place := range places {
		p.starts = append(p.starts, p.size)
		p.size += place.Length
	}
	return p
}

// Size returns the number of bytes.
func (p *Payload) Size() int64 { return p.size }

// WriteAt writes final bytes.
func (p *Payload) WriteAt(data []byte, offset int64) (int, error) {
	return p.write(data, offset, disk.File.WriteAt)
}

// Park writes bytes that will be read back and overwritten, and so are not hurried to the disk.
func (p *Payload) Park(data []byte, offset int64) (int, error) {
	return p.write(data, offset, disk.File.Park)
}

type transfer = func(file disk.File, data []byte, offset int64) (int, error)

func (p *Payload) write(data []byte, offset int64, write transfer) (int, error) {
	if err := p.checkRange(data, offset); err != nil {
		return 0, err
	}
	if p.memory != nil {
		return copy(p.memory[offset:], data), nil
	}
	return p.eachPiece(data, offset, func(volume int) transfer {
		p.written[volume].Store(true)
		return write
	})
}

// ReadAt reads what was written.
func (p *Payload) ReadAt(data []byte, offset int64) (int, error) {
	if err := p.checkRange(data, offset); err != nil {
		return 0, err
	}
	if p.memory != nil {
		return copy(data, p.memory[offset:]), nil
	}
	return p.eachPiece(data, offset, func(int) transfer { return disk.File.ReadAt })
}

func (p *Payload) checkRange(data []byte, offset int64) error {
	if offset < 0 || offset > p.size-int64(len(data)) {
		return fmt.Errorf("%d bytes at offset %d lie outside a payload of %d bytes", len(data), offset, p.size)
	}
	return nil
}

// eachPiece cuts a range where a volume or a chunk ends.
func (p *Payload) eachPiece(data []byte, offset int64, transferFor func(volume int) transfer) (done int, err error) {
	for done < len(data) && err == nil {
		at := offset + int64(done)
		volume := sort.Search(len(p.starts), func(v int) bool { return p.starts[v] > at }) - 1
		place, within := p.places[volume], at-p.starts[volume]
		size := min(int64(len(data)-done), place.Length-within, place.Chunk-within%place.Chunk)
		err = p.volumes.use(volume, func(file disk.File) error {
			n, err := transferFor(volume)(file, data[done:][:size], place.Offset+within/place.Chunk*place.Pitch+within%place.Chunk)
			done += n
			return err
		})
	}
	return done, err
}

// Sync waits until what was written is on disk. Only the Payload of a [Reservation] needs it.
func (p *Payload) Sync() error {
	for volume := range p.written {
		if !p.written[volume].Load() {
			continue
		}
		if err := p.volumes.use(volume, disk.File.Sync); err != nil {
			return err
		}
	}
	return nil
}

// Close closes the Payload of a [Reservation]. A network file system may report failed writes only now.
func (p *Payload) Close() error {
	if p.volumes == nil {
		return nil
	}
	return p.volumes.close()
}
