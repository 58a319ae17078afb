package frame

import (
	"fmt"
	"io"
)

// NewChunkWriter returns the writer behind a Format's NewWriter. It cuts length
// bytes into chunks of at most chunkSize, puts header(start, size) before each,
// and pads each with zeros to a multiple of alignment.
func NewChunkWriter(w io.Writer, length, chunkSize, alignment int64, header func(start, size int64) []byte) (io.WriteCloser, error) {
	c := &chunkWriter{w: w, length: length, chunkSize: chunkSize, padding: make([]byte, alignment), header: header}
	return c, c.startChunk()
}

type chunkWriter struct {
	w                 io.Writer
	header            func(start, size int64) []byte
	padding           []byte
	length, chunkSize int64
	written           int64
	size, left        int64 // of the current chunk
}

func (c *chunkWriter) startChunk() error {
	c.size = min(c.chunkSize, c.length-c.written)
	c.left = c.size
	_, err := c.w.Write(c.header(c.written, c.size))
	return err
}

func (c *chunkWriter) endChunk() error {
	if _, err := c.w.Write(c.padding[:-c.size&int64(len(c.padding)-1)]); err != nil || c.written == c.length {
		return err
	}
	return c.startChunk()
}

func (c *chunkWriter) Write(p []byte) (done int, err error) {
	if int64(len(p)) > c.length-c.written {
		return 0, fmt.Errorf("expected %d bytes of record data, got %d", c.length, c.written+int64(len(p)))
	}
	for done < len(p) && err == nil {
		var n int
		n, err = c.w.Write(p[done:][:min(c.left, int64(len(p)-done))])
		done, c.written, c.left = done+n, c.written+int64(n), c.left-int64(n)
		if err == nil && c.left == 0 {
			err = c.endChunk()
		}
	}
	return done, err
}

func (c *chunkWriter) Close() error {
	if c.written != c.length {
		return fmt.Errorf("expected %d bytes of record data, got %d", c.length, c.written)
	}
	return nil
}

// Skip is for a caller that puts a frame's data in place itself. It writes only
// what surrounds the data, and calls pass where each chunk of it would be
// written. data must come from a Format's NewWriter.
func Skip(data io.WriteCloser, pass func(size int64) error) error {
	c := data.(*chunkWriter)
	for c.written < c.length {
		if err := pass(c.left); err != nil {
			return err
		}
		c.written, c.left = c.written+c.left, 0
		if err := c.endChunk(); err != nil {
			return err
		}
	}
	return nil
}
