package archive

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/qiofs/qiofs/records/errs"
)

// StandardInput is the path that stands for it. A file of that name is "./-".
const StandardInput = "-"

// IsStandardInput also knows /dev/stdin, where that is a pipe.
func IsStandardInput(path string) bool {
	if path != "/dev/stdin" {
		return path == StandardInput
	}
	info, err := os.Stdin.Stat()
	return err == nil && !info.Mode().IsRegular()
}

// A pipe can be read once: as a Stream, or into a spool that lasts as long as the process.
type pipe struct {
	mu      sync.Mutex
	peeked  *Peek
	rest    io.Reader // all that was not yet taken, or nil
	spooled *Held
}

var stdin pipe

var errReadOnce = errors.New("standard input can be read only once: save the archive as a file")

func (p *pipe) peek(ctx context.Context) (Peek, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.peeked != nil {
		return *p.peeked, nil
	}
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&fs.ModeCharDevice != 0 {
		return Peek{}, errs.Invalidf("%s: expected a file or a pipe on standard input", StandardInput)
	}
	var start bytes.Buffer
	all, peek := cancellable(ctx, os.Stdin), Peek{}
	peek.Head, peek.Err = New(ctx).unpackHead(StandardInput, io.TeeReader(all, &start))
	peek.IsArchive, peek.IsCompressed = isTar(StandardInput, peek.Head), isCompressed(start.Bytes())
	p.peeked, p.rest = &peek, io.MultiReader(&start, os.Stdin)
	return peek, context.Cause(ctx)
}

// take gives all of the pipe to one reader.
func (p *pipe) take(ctx context.Context) (io.Reader, error) {
	if _, err := p.peek(ctx); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	rest := p.rest
	if p.rest = nil; rest == nil {
		return nil, errReadOnce
	}
	return cancellable(ctx, rest), nil
}

// place unpacks all of the pipe, the first time.
func (p *pipe) place(ctx context.Context, name string) (*place, error) {
	if held := p.held(); held != nil {
		return held.place, held.err
	}
	rest, err := p.take(ctx)
	if err != nil {
		return nil, err
	}
	held := &Held{place: &place{path: name, Info: Info{Kind: Regular, Modified: time.Now()}}}
	held.place.held = held
	data, err := newUnpacker(ctx, name, rest)
	if err == nil {
		held.data, err = newSpool(name, data, 0)
	}
	if held.err = err; err == nil {
		held.place.Size, held.place.version.Size = held.data.size, held.data.size
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spooled = held
	return held.place, held.err
}

func (p *pipe) held() *Held {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.spooled
}

// cancellable returns a reader that stops waiting for a silent pipe when ctx ends.
func cancellable(ctx context.Context, from io.Reader) io.Reader {
	return &abandoning{ctx: ctx, from: from, buffer: make([]byte, 1<<20)}
}

// An abandoning reader reads into a buffer of its own, since a read that it gives up goes on.
type abandoning struct {
	ctx    context.Context
	from   io.Reader
	buffer []byte
}

func (a *abandoning) Read(p []byte) (int, error) {
	if err := context.Cause(a.ctx); err != nil {
		return 0, err
	}
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = a.from.Read(a.buffer[:min(len(p), len(a.buffer))])
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, a.buffer[:n]), err
	case <-a.ctx.Done():
		return 0, context.Cause(a.ctx)
	}
}

// IsInStandardInput reports whether a path is that of a member of the archive on standard input.
func IsInStandardInput(path string) bool {
	stdin.mu.Lock()
	defer stdin.mu.Unlock()
	return stdin.peeked != nil && strings.HasPrefix(path, StandardInput+"/")
}
