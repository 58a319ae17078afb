package tree

import (
	"context"
	"os"
	"sync"
	"syscall"
)

// A pin keeps committed contents readable through a handle, whatever becomes of their record.
type pin struct {
	reader Reader
	err    error
	loans  sync.WaitGroup
}

// show gives the file new committed contents, also for the handles that are open.
func (f *file) show(base source) {
	f.base = base
	for _, h := range f.handles {
		h.repin()
	}
}

func (h *handle) repin() {
	h.unpin()
	if h.flags&syscall.O_ACCMODE != os.O_WRONLY && h.file.base != nil {
		h.pin = new(pin)
		h.pin.reader, h.pin.err = h.file.base.open()
	}
}

func (h *handle) unpin() {
	if p := h.pin; p != nil && p.err == nil {
		// A read that is under way may need the tree's lock to end.
		go func() {
			p.loans.Wait()
			p.reader.Close()
		}()
	}
	h.pin = nil
}

func (*handle) Cacheable() bool { return false }

// Lend reads the file as it is now.
func (h *handle) Lend(ctx context.Context, spare []byte, offset int64) ([][]byte, func(), error) {
	t := h.file.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	switch p := h.pin; {
	case h.file.draft != nil:
		parts, done, err := copyingReader{data: h.file.draft}.Lend(ctx, spare, offset)
		return parts, done, t.report(err)
	case p == nil:
		return nil, func() {}, syscall.ESTALE
	case p.err != nil:
		return nil, func() {}, t.report(p.err)
	default:
		p.loans.Add(1)
		t.mu.Unlock()
		parts, done, err := p.reader.Lend(ctx, spare, offset)
		t.mu.Lock()
		return parts, func() { done(); p.loans.Done() }, t.report(err)
	}
}
