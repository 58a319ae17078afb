// Package parallel moves data in blocks, on several cores and in bounded memory.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// BlockSize is the size of the largest request that FUSE makes.
const BlockSize = 1 << 20

// maxWorkers is enough to saturate memory, and bounds the buffers in use.
const maxWorkers = 8

var buffers = sync.Pool{New: func() any { return new([BlockSize]byte) }}

// Buffer returns room for a block. Give it back with Recycle.
func Buffer() *[BlockSize]byte { return buffers.Get().(*[BlockSize]byte) }

// Recycle takes back a Buffer.
func Recycle(buffer *[BlockSize]byte) { buffers.Put(buffer) }

// BlockCount returns the number of blocks in size bytes.
func BlockCount(size int64) int64 { return (size + BlockSize - 1) / BlockSize }

// BlockLength returns the length of a block: the last may be short.
func BlockLength(block, size int64) int64 { return min(BlockSize, size-block*BlockSize) }

// Each calls work for 0 up to count, on several cores. The calls begin in rising order.
func Each(ctx context.Context, count int64, work func(n int64) error) error {
	var next atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	worker := func() error {
		for n := next.Add(1) - 1; n < count; n = next.Add(1) - 1 {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			if err := work(n); err != nil {
				return err
			}
		}
		return nil
	}
	if count == 1 { // not worth a goroutine
		defer workers.Wait() //nolint:errcheck // it only frees the context
		return worker()
	}
	for range min(int64(runtime.GOMAXPROCS(0)), maxWorkers, count) {
		workers.Go(worker)
	}
	return workers.Wait()
}

// EachBlock calls work for the blocks of size bytes. The buffer has the block's length.
func EachBlock(ctx context.Context, size int64, work func(buffer []byte, offset int64) error) error {
	return Each(ctx, BlockCount(size), func(block int64) error {
		buffer := Buffer()
		defer Recycle(buffer)
		return work(buffer[:BlockLength(block, size)], block*BlockSize)
	})
}
