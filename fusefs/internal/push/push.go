// Package push fills the kernel's page cache ahead of a sequential reader.
//
// Linux reads a FUSE file ahead by only 128 KiB, and only root can raise that.
// A server may also store pages unasked, but then the reader's reads no longer
// reach it, and it cannot tell how far the reader has come. So a file is cut
// into strides, and the first page of each is left out as a tripwire:
//
//	. . . . ▢■■■■■■■ ▢■■■■■■■ ▢■■■□□□□ ▢□□□□□□□
//	 read   ↑ the kernel asks for this page
//
// The request for a tripwire starts pushes further on, and is answered once the
// next stride is whole. That keeps the reader out of the pages that are being
// pushed, which the kernel would lock and ask for a second time.
//
// The last page of a file is never pushed: only a read may wait for a verdict.
//
// A push waits for any page that a read has locked, so a read waits for a push
// only for a bounded time, and Pusher.mu is never held across a call to the kernel.
package push

import (
	"io"
	"os"
	"runtime"
	"sync"
	"time"
)

const (
	// strideSize is large enough that one request for each costs little.
	strideSize = 4 << 20
	// pieceSize is small enough that a piece is still in the core's cache when the kernel copies it.
	pieceSize = 256 << 10
	// maxHold is the longest that a read waits for a push.
	maxHold = 100 * time.Millisecond
	// maxTracked bounds what a Pusher remembers of scattered reads.
	maxTracked = 4096
)

var (
	pageSize = int64(os.Getpagesize())
	workers  = min(runtime.GOMAXPROCS(0), 8)
	// depth is the most strides that are pushed beyond the reader's.
	depth = int64(workers + 2)
	// slots bounds the pushes of all files together, and so their memory.
	slots  = make(chan struct{}, workers)
	pieces = sync.Pool{New: func() any { return new([pieceSize]byte) }}
)

// A Source is an open file that pushes read from.
type Source interface {
	io.ReaderAt
	// Hold keeps the file open until release is called. It refuses once the file's user has closed it.
	Hold() (release func(), isOpen bool)
}

// A Pusher looks after the page cache of one inode, for all of its readers.
type Pusher struct {
	end   int64 // the start of the last page
	store func(offset int64, data []byte) error

	mu     sync.Mutex
	served map[int64]int64         // by stride: the bytes that the kernel has asked for
	ahead  map[int64]chan struct{} // strides whose tripwire is still set; closed when the push ends
}

// New returns a Pusher for a file of that size. store puts data in the page cache.
func New(size int64, store func(offset int64, data []byte) error) *Pusher {
	return &Pusher{end: (size - 1) / pageSize * pageSize, store: store}
}

// Missed is told of each range that the kernel asks for, before it is answered.
func (p *Pusher) Missed(from Source, offset, length int64) {
	next := p.plan(from, offset, length)
	if next == nil {
		return
	}
	select {
	case <-next:
	default:
		limit := time.NewTimer(maxHold)
		defer limit.Stop()
		select {
		case <-next:
		case <-limit.C:
		}
	}
}

// plan starts the pushes that a request calls for, and returns the one to wait for, or nil.
func (p *Pusher) plan(from Source, offset, length int64) <-chan struct{} {
	if p.end <= 2*strideSize {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.served == nil || len(p.served)+len(p.ahead) > maxTracked {
		p.served, p.ahead = map[int64]int64{}, map[int64]chan struct{}{}
	}
	stride := (offset + length - 1) / strideSize
	p.served[stride] += length
	if offset > stride*strideSize {
		return nil
	}
	// The reader is entering a stride. It is sequential if it has used up the one before.
	_, tripped := p.ahead[stride]
	reach := depth
	switch wasRead := p.served[stride-1] >= strideSize/2; {
	case !tripped && !wasRead:
		return nil
	case !tripped:
		reach = 2 // it may be about to stop
	}
	delete(p.ahead, stride)
	delete(p.served, stride-1)
	for n := stride + 1; n <= stride+reach && n*strideSize < p.end; n++ {
		if p.ahead[n] == nil {
			p.ahead[n] = make(chan struct{})
			go p.push(from, n, p.ahead[n])
		}
	}
	return p.ahead[stride+1]
}

// push stores a stride without its first page. It gives up at any error: the
// kernel then asks for what is missing, and that read tells of the error.
func (p *Pusher) push(from Source, stride int64, done chan<- struct{}) {
	defer close(done)
	slots <- struct{}{}
	defer func() { <-slots }()
	release, isOpen := from.Hold()
	if !isOpen {
		return
	}
	defer release()
	buffer := pieces.Get().(*[pieceSize]byte)
	defer pieces.Put(buffer)
	start, end := stride*strideSize, min((stride+1)*strideSize, p.end)
	for offset := start; offset < end; offset += pieceSize {
		piece := buffer[:min(pieceSize, end-offset)]
		skip := max(0, start+pageSize-offset)
		if _, err := from.ReadAt(piece, offset); err != nil || p.store(offset+skip, piece[skip:]) != nil {
			return
		}
	}
}
