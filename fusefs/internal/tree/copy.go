package tree

import (
	"context"
	"io"
)

// Copy writes all that a Reader has.
func Copy(ctx context.Context, w io.Writer, r Reader) error {
	spare := make([]byte, 1<<20)
	for offset := int64(0); ; {
		parts, done, err := r.Lend(ctx, spare, offset)
		start := offset
		for _, part := range parts {
			if err == nil {
				_, err = w.Write(part)
				offset += int64(len(part))
			}
		}
		done()
		if err != nil || offset == start {
			return err
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
	}
}
