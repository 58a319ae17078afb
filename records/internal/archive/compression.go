package archive

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/report"
)

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte{0x1f, 0x8b, 8}) }

// isZstd also knows the skippable frame with which pzstd begins.
func isZstd(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")) || bytes.HasPrefix(head, []byte("\x50\x2a\x4d\x18"))
}

func isCompressed(head []byte) bool { return isGzip(head) || isZstd(head) }

// statedSize returns the size that a compressed file says it will unpack to, or 0.
// It is only a hint: gzip keeps its lowest 32 bits, and a file may have several parts.
func statedSize(file io.ReaderAt, head []byte, size int64) int64 {
	var header zstd.Header
	if header.Decode(head) == nil {
		return int64(min(header.FrameContentSize, 1<<62))
	}
	var trailer [4]byte
	_, _ = file.ReadAt(trailer[:], size-4) // what cannot be read gives 0
	return int64(binary.LittleEndian.Uint32(trailer[:]))
}

// An unpacker gives the bytes of a file or a pipe, decompressed if they are compressed.
// Its errors name the path, and tell damage from a failure to read.
type unpacker struct {
	path   string
	stored *input
	data   io.Reader
}

// An input is the stored bytes. It counts them as progress, and stops when its context does.
type input struct {
	ctx     context.Context
	from    io.Reader
	failure error
}

func (in *input) Read(p []byte) (n int, err error) {
	if err = context.Cause(in.ctx); err == nil {
		n, err = in.from.Read(p)
		report.Advance(in.ctx, int64(n))
	}
	if !errors.Is(err, io.EOF) {
		in.failure = err
	}
	return n, err
}

func newUnpacker(ctx context.Context, path string, from io.Reader) (*unpacker, error) {
	u := &unpacker{path: path, stored: &input{ctx: ctx, from: from}}
	buffered := bufio.NewReaderSize(u.stored, 64<<10)
	head, _ := buffered.Peek(4) // an error comes again at the next read
	var err error
	switch {
	case isGzip(head):
		parts := &gzipParts{from: buffered}
		u.data, err = parts, parts.begin()
	case isZstd(head):
		// With no concurrency the decoder has no goroutines, and need not be closed.
		u.data, err = zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(1<<31))
	default:
		u.data = buffered
	}
	return u, u.explain(err)
}

func (u *unpacker) Read(p []byte) (int, error) {
	if err := context.Cause(u.stored.ctx); err != nil { // a little input may unpack to a great deal
		return 0, err
	}
	n, err := u.data.Read(p)
	if err == io.EOF { //nolint:errorlint // a Reader returns it bare
		return n, err
	}
	return n, u.explain(err)
}

// errCorrupt means that any byte that was unpacked before it may be wrong.
var errCorrupt = errors.New("its compressed data is corrupt")

func (u *unpacker) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case u.stored.failure != nil:
		return fmt.Errorf("%s: %w", u.path, u.stored.failure)
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return errs.Damagedf("%s: it is cut short: its compressed data ends early", u.path)
	}
	return errs.Damagedf("%s: %w: %v", u.path, errCorrupt, err) //nolint:errorlint // the library's classes mean nothing to callers
}

// gzipParts reads one gzip stream after another, and allows the zeros with which a tape fills its last block.
type gzipParts struct {
	from *bufio.Reader
	part gzip.Reader
}

func (g *gzipParts) begin() error {
	err := g.part.Reset(g.from)
	g.part.Multistream(false)
	return err
}

func (g *gzipParts) Read(p []byte) (int, error) {
	n, err := g.part.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if next, _ := g.from.Peek(1); len(next) > 0 && next[0] != 0 {
		return n, g.begin()
	}
	if zeros, err := onlyZeros(g.from); err != nil {
		return n, err
	} else if !zeros {
		return n, gzip.ErrHeader
	}
	return n, io.EOF
}

// onlyZeros reads r to its end, or to its first byte that is not 0.
func onlyZeros(r io.Reader) (bool, error) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := r.Read(buffer)
		switch {
		case !isZero(buffer[:n]):
			return false, nil
		case errors.Is(err, io.EOF):
			return true, nil
		case err != nil:
			return false, err
		}
	}
}

func isZero(data []byte) bool { return bytes.Count(data, []byte{0}) == len(data) }
