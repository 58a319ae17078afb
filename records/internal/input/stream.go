package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
)

// A stream counts the bytes of a pipe, to say by how much they fall short.
type stream struct {
	ctx    context.Context
	record *Record
	reader io.Reader
	count  int64
	head   []byte // the first bytes, for [explain]
}

// Read fills p, since only bytes that must come are asked for.
func (s *stream) Read(p []byte) (int, error) {
	n, err := s.fill(p)
	s.count += int64(n)
	s.head = append(s.head, p[:min(n, headSize-len(s.head))]...)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = s.wrongSize(fmt.Sprint("only ", s.count, s.record.precisionHint(s.count)))
	}
	return n, s.record.named(err)
}

func (s *stream) fill(p []byte) (int, error) {
	return patiently(s.ctx, func() (int, error) { return io.ReadFull(s.reader, p) })
}

// finish does not count the surplus, which may never end.
func (s *stream) finish() error {
	n, err := s.fill(make([]byte, 1))
	switch {
	case n > 0:
		err = s.wrongSize("more")
	case errors.Is(err, io.EOF):
		return nil
	}
	return s.record.named(err)
}

func (s *stream) wrongSize(found string) error {
	return explain(s.record.wrongSize(found), bytes.NewReader(s.head))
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
