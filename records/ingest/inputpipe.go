package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// A pipe is any input that can be read only once. It is opened when it is first read.
type pipe struct {
	path   string
	reader io.Reader
	own    *os.File // unless the reader is the caller's
	head   []byte   // nil until it is open
}

// peek returns the first bytes, and leaves them to be read.
func (p *pipe) peek(ctx context.Context) (_ *bytes.Reader, err error) {
	if p.head != nil {
		return bytes.NewReader(p.head), nil
	}
	if p.reader == nil { // opening a named pipe waits for its writer
		if p.own, err = patiently(ctx, func() (*os.File, error) { return openPlainly(p.path) }); err != nil {
			return nil, err
		}
		p.reader = p.own
	}
	if file, isFile := p.reader.(*os.File); isFile {
		widenPipe(file)
	}
	head := make([]byte, headSize)
	n, err := p.reading(ctx).Read(head)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	p.head, p.reader = head[:n], io.MultiReader(bytes.NewReader(head[:n]), p.reader)
	return bytes.NewReader(p.head), nil
}

// reading returns a reader that fills its buffer unless the pipe ends, and stops waiting when the context ends.
// It is not io.ReadFull, which could not tell the end from a decompressor's io.ErrUnexpectedEOF.
func (p *pipe) reading(ctx context.Context) io.Reader {
	reader := p.reader
	return readerFunc(func(buffer []byte) (int, error) {
		return patiently(ctx, func() (filled int, err error) {
			for n := 0; filled < len(buffer) && err == nil; filled += n {
				n, err = reader.Read(buffer[filled:])
			}
			if filled == len(buffer) && errors.Is(err, io.EOF) { // the next call says so again
				err = nil
			}
			return filled, err
		})
	})
}

func (p *pipe) close() {
	if p.own != nil {
		p.own.Close()
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// lendPipe makes sure that the pipe has neither too few bytes nor too many.
func (in *input) lendPipe(ctx context.Context, use func(content) error) error {
	defer in.close()
	head, err := in.pipe.peek(ctx)
	if err != nil {
		return in.named(err)
	}
	wrongSize := func(found string) error {
		if in.array != nil {
			return in.wrongSize(found)
		}
		return explain(in.wrongSize(found), head)
	}
	reader, count := in.pipe.reading(ctx), int64(0)
	counting := readerFunc(func(buffer []byte) (int, error) {
		n, err := reader.Read(buffer)
		if count += int64(n); errors.Is(err, io.EOF) {
			err = wrongSize(fmt.Sprint("only ", count, in.precisionHint(count)))
		}
		return n, in.named(err)
	})
	if err := use(piped{counting, in.size()}); err != nil {
		return err
	}
	// The surplus is not counted, as it may never end.
	switch n, err := reader.Read(make([]byte, 1)); {
	case n > 0:
		return in.named(wrongSize("more"))
	case !errors.Is(err, io.EOF):
		return in.named(err)
	}
	return nil
}

// patiently makes a call that may block for ever, and leaves it behind if the context ends.
func patiently[T any](ctx context.Context, call func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := call()
		done <- outcome{value, err}
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		var zero T
		return zero, ctx.Err()
	}
}
