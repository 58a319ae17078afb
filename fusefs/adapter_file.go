package fusefs

import (
	"context"
	"errors"
	"sync/atomic"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/qiofs/qiofs/fusefs/internal/tree"
)

// An openFile passes FUSE requests to a reader, which is a tree.Handle if it can be written.
type openFile struct {
	reader  tree.Reader
	adapter *adapter
	cached  *cachedFile // nil if reads bypass the page cache

	failed, closedSince atomic.Bool // a read has failed, and a duplicate was closed after that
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

func (f *openFile) Read(ctx context.Context, spare []byte, offset int64) (fuse.ReadResult, syscall.Errno) {
	reply, err := f.read(ctx, spare, offset)
	switch {
	case err == nil:
		return reply, 0
	case errors.Is(err, context.Canceled):
		return nil, syscall.EINTR
	default:
		f.failed.Store(true)
		f.adapter.cache.dropDamaged(f.cached, offset)
		return nil, syscall.EIO
	}
}

func (f *openFile) read(request context.Context, spare []byte, offset int64) (fuse.ReadResult, error) {
	// The last byte waits for the verdict, and only Lend can give up waiting.
	if f.cached != nil && offset+int64(len(spare)) < f.cached.Size() {
		return fuse.ReadResultData(spare), f.cached.read(spare, offset)
	}
	ctx := newVigil(request, f.cached != nil)
	defer ctx.cancel()
	parts, done, err := f.reader.Lend(ctx, spare, offset)
	if err != nil {
		done()
		return nil, err
	}
	return &loan{parts, done}, nil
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
//
// np.fromfile reads through a duplicate, ignores both its failure and its close,
// and returns an array of full length. It does test the close of the original.
// So the second close after a failed read fails, and a program with one
// descriptor, which has had its error, is left in peace.
func (f *openFile) Flush(ctx context.Context) syscall.Errno {
	if h := handleOf(f); h != nil {
		return errnoOf(h.Flush(processOf(ctx)))
	}
	if f.failed.Load() && f.closedSince.Swap(true) {
		return syscall.EIO
	}
	return 0
}

func (f *openFile) Release(context.Context) syscall.Errno {
	if f.cached != nil {
		f.cached.close()
	} else {
		f.reader.Close()
	}
	return 0
}

// A loan is a reply that go-fuse sends straight from the lender's buffers.
type loan struct {
	parts [][]byte
	done  func()
}

func (l *loan) Size() (size int) {
	for _, part := range l.parts {
		size += len(part)
	}
	return size
}

func (l *loan) Slices() ([][]byte, fuse.Status) { return l.parts, fuse.OK }

func (l *loan) Bytes(buffer []byte) ([]byte, fuse.Status) {
	buffer = buffer[:0]
	for _, part := range l.parts {
		buffer = append(buffer, part...)
	}
	return buffer, fuse.OK
}

func (l *loan) Done() { l.done() }
