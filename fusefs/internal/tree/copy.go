package tree

import (
	"context"
	"errors"
	"io"
	"math"
)

// Copy writes all that a Reader has.
func Copy(w io.Writer, r Reader) error {
	p, isPayload := r.(*payloadReader)
	if !isPayload {
		return copyRange(w, r, 0, math.MaxInt64)
	}
	if err := p.start(); err != nil {
		return err
	}
	if _, err := w.Write(p.header); err != nil {
		return err
	}
	_, err := p.payload.WriteTo(w)
	return err
}

// CopyNode writes one node's slice of a field's payload.
func CopyNode(w io.Writer, r Reader, node int) error {
	p, isPayload := r.(*payloadReader)
	if !isPayload || p.header != nil {
		return errors.New("only the payload of a field has a slice for each node")
	}
	slice, err := p.record.Node(p.view, node)
	if err != nil {
		return err
	}
	// A half record's slices lie in another view than the one that shows it whole.
	shown, err := p.record.In(slice.View)
	if err != nil {
		return err
	}
	sliced := &payloadReader{record: p.record, view: slice.View, size: shown.Size(), release: func() {}}
	defer sliced.Close()
	return copyRange(w, sliced, slice.Offset, slice.Offset+slice.Length)
}

// copyRange writes what a reader has from offset up to end, or up to its own end.
func copyRange(w io.Writer, r Reader, offset, end int64) error {
	spare := make([]byte, min(end-offset, 1<<20))
	for offset < end {
		parts, done, err := r.Lend(context.Background(), spare[:min(int64(len(spare)), end-offset)], offset)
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
	}
	return nil
}
