package tree

import (
	"bytes"
	"context"
	"math"
	"sync"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/store"
)

// computed is a text that takes a whole record to work out, which the first read
// does. Its size must be told before that, so spaces pad it to the longest it can be.
type computed struct {
	compute func(context.Context) ([]byte, error)
	size    int64
	release func()
	errors  *journal

	mu   sync.Mutex
	text []byte
}

func openComputed(r *store.Record, size int64, errors *journal, compute func(context.Context) ([]byte, error)) (openSource, error) {
	release, err := r.File().Hold()
	if err != nil {
		return nil, err
	}
	return &computed{compute: compute, size: size, release: release, errors: errors}, nil
}

func (c *computed) get(ctx context.Context) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.text != nil {
		return c.text, nil
	}
	text, err := c.compute(ctx)
	if err != nil {
		return nil, c.errors.report(err)
	}
	// A text that ends its last line still does.
	body := bytes.TrimSuffix(text, []byte{'\n'})
	padding := bytes.Repeat([]byte{' '}, max(0, int(c.size)-len(text)))
	c.text = bytes.Join([][]byte{body, padding, text[len(body):]}, nil)
	return c.text, nil
}

func (c *computed) Lend(ctx context.Context, spare []byte, offset int64) ([]byte, func(), error) {
	text, err := c.get(ctx)
	n := copy(spare, text[min(offset, int64(len(text))):])
	return spare[:n], func() {}, err
}

func (c *computed) ReadAt(p []byte, offset int64) (int, error) {
	text, err := c.get(context.Background())
	if err != nil {
		return 0, err
	}
	return bytes.NewReader(text).ReadAt(p, offset)
}

func (*computed) Cacheable() bool { return false }

func (c *computed) Close() { c.release() }

// checksumSource is the SciDAC sum of the payload beside it: the stored record if that is the one, and otherwise computed.
type checksumSource struct {
	dir  *recordDir
	view field.View
}

var longestChecksum = int64(len(scidac.Checksum{A: math.MaxUint32, B: math.MaxUint32}.Marshal()))

// storedText returns no text if the sum has to be computed.
func (s checksumSource) storedText() (r *store.Record, text []byte, err error) {
	r, err = s.dir.Stored()
	if err != nil {
		return nil, nil, err
	}
	if _, applies := r.StoredChecksumIn(s.view); applies {
		text, err = r.ChecksumXML()
	}
	return r, text, err
}

func (s checksumSource) size() (int64, error) {
	_, text, err := s.storedText()
	if text == nil {
		return longestChecksum, err
	}
	return int64(len(text)), err
}

func (s checksumSource) open(errors *journal) (openSource, error) {
	r, text, err := s.storedText()
	switch {
	case err != nil:
		return nil, err
	case text != nil:
		return fixed(text).open(errors)
	}
	return openComputed(r, longestChecksum, errors, func(ctx context.Context) ([]byte, error) {
		sum, err := r.ChecksumIn(ctx, s.view)
		return scidac.Checksum(sum).Marshal(), err
	})
}
