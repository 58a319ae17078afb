package commit

import (
	"bytes"
	"context"
	"io"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/records/ingest"
)

// A rawTarget is a physical record by its number. That number holds only while the Engine's shifts are still these.
type rawTarget struct {
	n      int
	shifts uint64
}

// commitText stores the file's XML, or a physical record.
func (f *File) commitText(c *Change) error {
	text, err := f.text(c)
	if err != nil {
		return err
	}
	if raw := f.unit.raw; raw != nil {
		_, err = c.write(func() call { return f.engine.setRaw(*raw, text) })
	} else if old, oldErr := f.engine.File.XML(); oldErr != nil || !bytes.Equal(old, text) {
		_, err = c.write(func() call {
			f.engine.shifts++
			return func(ctx context.Context, w *ingest.Writer) error { return w.SetFileXML(ctx, text) }
		})
	}
	if err == nil {
		f.settle(c, AsWritten{Text: text})
	}
	return err
}

func (e *Engine) setRaw(raw rawTarget, text []byte) call {
	isRenumbered := raw.shifts != e.shifts
	return func(ctx context.Context, w *ingest.Writer) error {
		if isRenumbered {
			return rule.Refusef(syscall.EINVAL, "another edit has renumbered the physical records; remove it and edit it afresh")
		}
		_, data := w.File().Raw(raw.n)
		if old, err := io.ReadAll(data); err == nil && bytes.Equal(old, text) {
			return nil
		}
		return w.SetRaw(ctx, raw.n, text)
	}
}
