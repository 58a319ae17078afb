package write

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report"
)

// bufferSize gathers headers, chunks and small records. It is less than a block, so that blocks pass it by.
const bufferSize = parallel.BlockSize / 4

// A cursor writes frames to one volume, one after another.
type cursor struct {
	// volumes is nil in a dry run, which only finds out where things would lie.
	volumes   *openVolumes
	volume    int
	container packing.Container
	chunkSize int64

	offset  int64  // of the next byte
	buffer  []byte // the bytes before it that are still to be written
	midway  bool   // in a message
	failure error  // a failed write leaves a gap, so nothing may follow it
}

func (c *cursor) Write(p []byte) (int, error) {
	switch {
	case c.volumes == nil:
	case len(c.buffer)+len(p) > bufferSize && c.flush() != nil:
	case len(p) >= bufferSize:
		c.writeAt(p, c.offset)
	default:
		c.buffer = append(c.buffer, p...)
	}
	if c.failure != nil {
		return 0, c.failure
	}
	c.offset += int64(len(p))
	return len(p), nil
}

func (c *cursor) writeAt(p []byte, offset int64) {
	if c.failure == nil && c.volumes != nil && len(p) > 0 {
		c.failure = c.volumes.use(c.volume, func(file disk.File) error {
			_, err := file.WriteAt(p, offset)
			return err
		})
	}
}

func (c *cursor) flush() error {
	c.writeAt(c.buffer, c.offset-int64(len(c.buffer)))
	c.buffer = c.buffer[:0]
	return c.failure
}

// rest flushes, and frees the buffer until the next write, since a set may have thousands of cursors.
func (c *cursor) rest() error {
	err := c.flush()
	c.buffer = nil
	return err
}

// rewind takes back all that was written from offset on, which is between two messages.
func (c *cursor) rewind(offset int64) {
	if c.flush() == nil {
		c.failure = c.volumes.use(c.volume, func(file disk.File) error { return file.Truncate(offset) })
	}
	c.offset, c.midway = offset, false
}

// skip passes over bytes that the kernel will copy, or that a dry run only counts.
func (c *cursor) skip(size int64) error {
	err := c.flush()
	c.offset += size
	return err
}

// copyFrom copies a range of another file.
func (c *cursor) copyFrom(ctx context.Context, source *os.File, from, size int64) error {
	const step = 16 << 20 // between two looks at ctx
	for end := from + size; from < end; from += step {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		n := min(step, end-from)
		if err := c.copyOnce(source, from, n); err != nil {
			return err
		}
		report.Advance(ctx, n)
	}
	return nil
}

func (c *cursor) copyOnce(source *os.File, from, size int64) error {
	if size < bufferSize/8 { // not worth a write of its own
		data := make([]byte, size)
		if _, err := source.ReadAt(data, from); err != nil {
			return err
		}
		_, err := c.Write(data)
		return err
	}
	if err := c.skip(size); err != nil {
		return err
	}
	return c.volumes.use(c.volume, func(file disk.File) error { return file.CopyAt(source, from, size, c.offset-size) })
}

// header returns the header of the next frame. DIME's types have a prefix that LIME's lack.
func (c *cursor) header(frameType string, length int64, ends bool) frame.Header {
	if c.container == packing.LIME {
		frameType = strings.TrimPrefix(frameType, qio.DIMEPrefix)
	} else if !strings.Contains(frameType, "/") {
		frameType = qio.DIMEPrefix + frameType
	}
	return frame.Header{Type: frameType, Length: length, Begins: !c.midway, Ends: ends}
}

// frame writes a frame whose data comes from write. Only binary data is cut into chunks.
func (c *cursor) frame(h frame.Header, write func(data io.WriteCloser) error) error {
	var chunkSize int64
	if qio.RoleOf(h.Type) == qio.RoleBinary {
		chunkSize = c.chunkSize
	}
	data, err := framing(c.container, chunkSize).NewWriter(c, h)
	if err != nil {
		return err
	}
	if err := write(data); err != nil {
		return err
	}
	c.midway = !h.Ends
	return data.Close()
}

// bytes writes a frame whose data is the parts together.
func (c *cursor) bytes(h frame.Header, parts ...[]byte) error {
	h.Length = 0
	for _, part := range parts {
		h.Length += int64(len(part))
	}
	return c.frame(h, func(data io.WriteCloser) error {
		for _, part := range parts {
			if _, err := data.Write(part); err != nil {
				return err
			}
		}
		return nil
	})
}

var nul = []byte{0}

func (c *cursor) text(t text, ends bool) error {
	return c.bytes(c.header(t.Type, 0, ends), t.Data, nul)
}

// texts writes frames that do not end the message.
func (c *cursor) texts(texts ...text) error {
	for _, t := range texts {
		if err := c.text(t, false); err != nil {
			return err
		}
	}
	return nil
}

// hollow passes over a frame in a dry run.
func (c *cursor) hollow(h frame.Header) error {
	return c.frame(h, func(data io.WriteCloser) error { return frame.Skip(data, c.skip) })
}

// kept writes another program's frame.
func (c *cursor) kept(f Frame) error {
	h := c.header(f.Type, f.Data.Size(), false)
	if c.volumes == nil {
		return c.hollow(h)
	}
	return c.frame(h, func(data io.WriteCloser) error {
		_, err := io.Copy(data, io.NewSectionReader(f.Data, 0, f.Data.Size()))
		return err
	})
}
