package tree

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/qiofs/qiofs/records"
)

func payloadOf(r Reader) (*payloadReader, bool) {
	wrapped, _ := r.(reporting)
	p, isPayload := wrapped.Reader.(*payloadReader)
	return p, isPayload
}

// Copy writes all that a Reader has.
func Copy(w io.Writer, r Reader) error {
	p, isPayload := payloadOf(r)
	if !isPayload {
		return copyRange(w, r, 0, math.MaxInt64)
	}
	if _, err := w.Write(p.header); err != nil {
		return err
	}
	_, err := p.payload.WriteTo(w)
	return err
}

// CopyNode writes one node's slice of a field's payload.
func CopyNode(w io.Writer, r Reader, node int) error {
	p, isPayload := payloadOf(r)
	if !isPayload || p.header != nil || p.record.Kind != records.Field {
		return errors.New("only the payload of a field has a slice for each node")
	}
	nodes := p.view.Grid.Volume()
	if node < 0 || int64(node) >= nodes {
		return fmt.Errorf("there is no node %d, as the grid has %d: give the grid with --grid", node, nodes)
	}
	slice := p.payload.Size() / nodes
	return copyRange(w, r, int64(node)*slice, int64(node+1)*slice)
}
