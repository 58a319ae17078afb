package records

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Payloads move, and are summed, in blocks. One is the largest request that FUSE makes.
const blockSize = 1 << 20

// maxWorkers is enough to saturate memory, and bounds the buffers in use.
const maxWorkers = 8

var buffers = sync.Pool{New: func() any { return new([blockSize]byte) }}

func blockCount(size int64) int64 { return (size + blockSize - 1) / blockSize }

func blockLength(block, size int64) int64 { return min(blockSize, size-block*blockSize) }

func workersFor(size int64) int64 {
	return min(int64(runtime.GOMAXPROCS(0)), maxWorkers, blockCount(size))
}

// eachBlock calls work for the blocks of size bytes, on several cores and in no
// fixed order. The buffer has the block's length.
func eachBlock(ctx context.Context, size int64, work func(buffer []byte, offset int64) error) error {
	var next atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	for range workersFor(size) {
		workers.Go(func() error {
			buffer := buffers.Get().(*[blockSize]byte)
			defer buffers.Put(buffer)
			for block := next.Add(1) - 1; block < blockCount(size); block = next.Add(1) - 1 {
				if err := context.Cause(ctx); err != nil {
					return err
				}
				if err := work(buffer[:blockLength(block, size)], block*blockSize); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

// pipeline fills blocks on several cores, and hands them to use one at a time, in order.
func pipeline(size int64, fill func(buffer []byte, offset int64) error, use func(block []byte) error) error {
	var (
		mu     sync.Mutex
		turn   = sync.NewCond(&mu)
		used   int64
		failed error
	)
	return eachBlock(context.Background(), size, func(buffer []byte, offset int64) error {
		err := fill(buffer, offset)
		mu.Lock()
		defer mu.Unlock()
		defer turn.Broadcast()
		for used < offset && failed == nil {
			turn.Wait()
		}
		if failed == nil && err == nil {
			err = use(buffer)
		}
		if used += int64(len(buffer)); failed == nil {
			failed = err
		}
		return failed
	})
}
