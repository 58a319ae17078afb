package tree

import (
	"context"
	"io"
)

// Copy writes all that a Reader has.
func Copy(ctx context.Context, w io.Writer, r Reader) error {
	spare := make([]byte, 1<<20)
	for offset := int64(0); ctx.Err() == nil; {
		data, done, err := r.Lend(ctx, spare, offset)
		if err == nil {
			_, err = w.Write(data)
		}
		done()
		if err != nil || len(data) == 0 {
			return err
		}
		offset += int64(len(data))
	}
	return context.Cause(ctx)
}
