package adapter

import (
	"context"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/qiofs/qiofs/fusefs/internal/tree"
)

// An openFile passes FUSE requests to a reader, which is a tree.Handle if it can be written.
type openFile struct {
	reader tree.Reader
	cached bool // its reads fill the page cache
}

var (
	_ fs.FileReader   = (*openFile)(nil)
	_ fs.FileWriter   = (*openFile)(nil)
	_ fs.FileFlusher  = (*openFile)(nil)
	_ fs.FileReleaser = (*openFile)(nil)
)

func handleOf(fh fs.FileHandle) tree.Handle {
	if f, isFile := fh.(*openFile); isFile {
		h, _ := f.reader.(tree.Handle)
		return h
	}
	return nil
}

func (f *openFile) Read(request context.Context, spare []byte, offset int64) (fuse.ReadResult, syscall.Errno) {
	// A read may wait long: for a text that is computed, or for fields that are transposed.
	// One that fills the page cache is never given up, as a mapping would get SIGBUS.
	ctx, cancel := context.Background(), func() {}
	if !f.cached {
		ctx, cancel = whileWanted(request)
	}
	defer cancel()
	data, done, err := f.reader.Lend(ctx, spare, offset)
	switch {
	case err == nil:
		return &loan{data, done}, 0
	case ctx.Err() != nil:
		done()
		return nil, syscall.EINTR
	default:
		done()
		return nil, syscall.EIO
	}
}

func (f *openFile) Write(ctx context.Context, data []byte, offset int64) (uint32, syscall.Errno) {
	h := handleOf(f)
	if h == nil {
		return 0, syscall.EBADF
	}
	if err := h.Write(data, offset, callerOf(ctx)); err != nil {
		return 0, errnoOf(err)
	}
	return uint32(len(data)), 0
}

// Flush is one close of one duplicate.
func (f *openFile) Flush(ctx context.Context) syscall.Errno {
	if h := handleOf(f); h != nil {
		return errnoOf(h.Flush(processOf(ctx)))
	}
	return 0
}

func (f *openFile) Release(context.Context) syscall.Errno {
	f.reader.Close()
	return 0
}

// A loan is a reply that go-fuse sends straight from the lender's buffers.
type loan struct {
	data []byte
	done func()
}

func (l *loan) Size() int                          { return len(l.data) }
func (l *loan) Bytes([]byte) ([]byte, fuse.Status) { return l.data, fuse.OK }
func (l *loan) Done()                              { l.done() }
