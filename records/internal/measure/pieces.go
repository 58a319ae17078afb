package measure

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/qiofs/qiofs/records/internal/parallel"
)

const (
	// pieceWords makes a piece that stays in a core's own cache while it is worked on.
	pieceWords = 1 << 14
	// batchPieces bounds the results that wait to be added.
	batchPieces = 512
)

// A scratch is one worker's room for a piece, or for the same piece of two fields.
type scratch struct {
	words, others [pieceWords]float64
	integers      [8 * pieceWords]byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// inOrder cuts the range from 0 to total into pieces of a size. It runs work on
// them on all cores, and hands each result and its piece's length to add, in order.
func inOrder[R any](ctx context.Context, total, size int64, work func(room *scratch, from, to int64) (R, error), add func(result R, length int64)) error {
	results := make([]R, min(batchPieces, (total+size-1)/size))
	for start := int64(0); start < total; start += batchPieces * size {
		count := min(batchPieces, (total-start+size-1)/size)
		bounds := func(i int64) (from, to int64) { return start + i*size, min(total, start+(i+1)*size) }
		err := eachPiece(ctx, count, func(room *scratch, i int64) (err error) {
			from, to := bounds(i)
			results[i], err = work(room, from, to)
			return err
		})
		if err != nil {
			return err
		}
		for i := range count {
			from, to := bounds(i)
			add(results[i], to-from)
		}
	}
	return nil
}

// eachPiece gives the cores equal numbers of neighbouring pieces. Checksums are taken
// over larger sections, and two cores that began in the same one would both sum it.
func eachPiece(ctx context.Context, count int64, work func(room *scratch, piece int64) error) error {
	const most = 16 // pieces in a task
	cores := int64(runtime.GOMAXPROCS(0))
	tasks := min(count, (count+most*cores-1)/(most*cores)*cores)
	return parallel.Each(ctx, tasks, func(task int64) (err error) {
		room := scratches.Get().(*scratch)
		defer scratches.Put(room)
		for piece := task * count / tasks; piece < (task+1)*count/tasks && err == nil; piece++ {
			err = cmp.Or(work(room, piece), ctx.Err())
		}
		return err
	})
}
