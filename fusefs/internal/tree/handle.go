package tree

import (
	"os"

	"github.com/qiofs/qiofs/fusefs/internal/commit"
)

// A handle is a Handle. Its textReader reads and closes the commit.Handle.
type handle struct {
	*textReader
	writer *commit.Handle
}

func (f *file) open(c *commit.Change, flags int) (Handle, error) {
	h, err := f.Open(c, flags)
	if err != nil {
		return nil, err
	}
	return handle{&textReader{h, h.Close, &f.tree.errors}, h}, nil
}

func (h handle) Write(p []byte, offset int64, by Caller) error { return h.writer.Write(p, offset, by) }

func (h handle) Flush(by Caller) error { return h.writer.Flush(by) }

// writerOf returns nil for a call that came through no handle.
func writerOf(through Handle) *commit.Handle {
	h, _ := through.(handle)
	return h.writer
}

func (id *identity) OpenToWrite(flags int, by Caller) (h Handle, err error) {
	f := id.file
	err = f.tree.engine.Change(by, f.Needs, func(c *commit.Change) (err error) {
		if err := id.admitWriter(); err != nil {
			return err
		}
		h, err = f.open(c, flags&^(os.O_CREATE|os.O_EXCL))
		return err
	})
	return h, err
}

func (id *identity) Change(to Change, through Handle) error {
	f := id.file
	return f.tree.engine.Change(Caller{}, f.Needs, func(c *commit.Change) (err error) {
		if to.Size != nil && through == nil {
			err = id.admitWriter()
		}
		if to.Size != nil && err == nil {
			err = f.Truncate(c, *to.Size, writerOf(through))
		}
		if err == nil {
			f.apply(to)
		}
		return err
	})
}

func (id *identity) Sync(through Handle, by Caller) error {
	if !id.file.tree.engine.Writable() {
		return nil
	}
	return id.file.Sync(writerOf(through), by)
}
