package measure

import (
	"context"
	"sync"

	"github.com/qiofs/qiofs/records/internal/parallel"
)

const (
	// pieceWords makes a piece that stays in a core's own cache while it is worked on.
	pieceWords = 1 << 14
	// batchPieces bounds the results that wait to be added.
	batchPieces = 512
)

// wholeSites returns the words in a piece that cuts no site.
func wholeSites(siteWords int64) int64 { return max(1, pieceWords/siteWords) * siteWords }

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
		err := parallel.Each(ctx, count, func(i int64) (err error) {
			room := scratches.Get().(*scratch)
			defer scratches.Put(room)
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
