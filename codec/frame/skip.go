package frame

import "io"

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
