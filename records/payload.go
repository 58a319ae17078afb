package records

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/qiofs/qiofs/lattice"
)

// Payload is a record's data in one view, translated on demand.
//
// Reads are verified. The read that completes the coverage of the payload, in
// any order and by any goroutines, fails if the checksum is wrong, and so does
// every later read. A partial read cannot be checked.
type Payload struct {
	record      *Record
	translation lattice.Translation
	layout      *lattice.Layout
	size        int64
	audit       audit
}

// Payload returns the record's data in a view. Calls with the same view share their coverage.
func (r *Record) Payload(view View) (*Payload, error) {
	view = view.normalized(r.Description)
	layout, err := r.layout(view)
	if err != nil {
		return nil, r.wrap(invalidf("%w", err))
	}
	if err := r.file.checkVolumes(); err != nil {
		return nil, err
	}
	key := fmt.Sprint(view)
	r.mu.Lock()
	defer r.mu.Unlock()
	if p, made := r.payloads[key]; made {
		return p, nil
	}
	p := &Payload{record: r, layout: layout, size: r.Size()}
	if err := r.file.access(func() (err error) { p.translation, err = r.translation(); return err }); err != nil {
		return nil, err
	}
	p.translation.Sites, p.translation.BigEndian = layout, view.ByteOrder.IsBig()
	if r.payloads == nil {
		r.payloads = map[string]*Payload{}
	}
	r.payloads[key] = p
	return p, nil
}

// Size returns the payload's length in bytes.
func (p *Payload) Size() int64 { return p.size }

// ReadAt implements io.ReaderAt. Any offset and length will do.
func (p *Payload) ReadAt(dst []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, p.record.wrap(invalidf("negative offset %d", offset))
	}
	n := int(max(0, min(int64(len(dst)), p.size-offset)))
	err := p.fill(dst[:n], offset)
	if err == nil {
		err = p.cover(offset, int64(n))
	}
	if err != nil {
		return 0, err
	}
	if n < len(dst) {
		return n, io.EOF
	}
	return n, nil
}

// fill translates a range, and sums each whole block of it in the same pass.
func (p *Payload) fill(dst []byte, offset int64) error {
	judged, err := p.record.judged()
	if err != nil {
		return err
	}
	generation := p.record.file.watch.generation.Load()
	return p.record.file.access(func() error {
		for len(dst) > 0 {
			block := offset / blockSize
			part := dst[:min(int64(len(dst)), blockSize-offset%blockSize)]
			if !judged && int64(len(part)) == blockLength(block, p.size) && !p.audit.hasSummed(block) {
				p.audit.addSum(block, p.translation.ReadSum(part, offset), generation)
			} else {
				readUnaligned(&p.translation, part, offset)
			}
			dst, offset = dst[len(part):], offset+int64(len(part))
		}
		return nil
	})
}

// readUnaligned is Translation.Read for a range that may begin or end within a word.
func readUnaligned(t *lattice.Translation, dst []byte, offset int64) {
	wordSize := t.Encoding.WordSize
	for len(dst) > 0 {
		skip, n := int(offset)%wordSize, len(dst)/wordSize*wordSize
		if skip == 0 && n > 0 {
			t.Read(dst[:n], offset)
		} else {
			word := make([]byte, wordSize)
			t.Read(word, offset-int64(skip))
			n = copy(dst, word[skip:])
		}
		dst, offset = dst[n:], offset+int64(n)
	}
}

// WriteTo streams the whole payload on all cores. If the checksum is wrong, it
// fails before it writes the last block.
func (p *Payload) WriteTo(w io.Writer) (written int64, err error) {
	err = pipeline(p.size, p.fill, func(block []byte) error {
		if err := p.cover(written, int64(len(block))); err != nil {
			return err
		}
		n, err := w.Write(block)
		written += int64(n)
		return err
	})
	return written, err
}

// sumBlocks returns the combined checksum of the wanted blocks.
func (p *Payload) sumBlocks(ctx context.Context, wanted func(block int64) bool, progress func(int64)) (sum lattice.Checksum, err error) {
	t := p.translation
	inPlace, isContiguous := t.Storage.(lattice.Contiguous)
	// Bytes that need no swap and no reordering are summed where they lie.
	isContiguous = isContiguous && p == p.record.storedPayload()
	var mu sync.Mutex
	err = eachBlock(ctx, p.size, func(buffer []byte, offset int64) error {
		if !wanted(offset / blockSize) {
			return nil
		}
		return p.record.file.access(func() error {
			var share lattice.Checksum
			if isContiguous {
				share = lattice.Sum(t.Stored, t.Encoding.SiteSize, inPlace.Data[offset:][:len(buffer)], offset)
			} else {
				share = t.ReadSum(buffer, offset)
			}
			mu.Lock()
			defer mu.Unlock()
			if sum = sum.Combine(share); progress != nil {
				progress(int64(len(buffer)))
			}
			return nil
		})
	})
	return sum, err
}

func (r *Record) storedPayload() *Payload {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.payloads[fmt.Sprint(storedView)]
}
