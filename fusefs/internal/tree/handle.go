package tree

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

const maxText = records.MaxText - 1

// A handle is an open file description of a file that is, or may be, written.
// Duplicates and children share it.
type handle struct {
	file   *file
	flags  int
	opener int // a thread group
	writer int // the thread of the latest write
	pin    *pin

	writing bool  // it is in the middle of writing
	wrote   bool  // since its opener last closed or synced it
	owner   bool  // it truncated the file or made it exclusively, so it answers for the size
	failure error // what every close returns until the next write
}

func (f *file) newHandle(flags int, by Caller) *handle {
	h := &handle{file: f, flags: flags, opener: by.Process}
	f.handles = append(f.handles, h)
	if flags&os.O_TRUNC == 0 && f.draft == nil {
		h.repin()
	}
	return h
}

// openToWrite opens a file that exists.
func (f *file) OpenToWrite(flags int, by Caller) (_ Handle, err error) {
	var h *handle
	err = f.tree.mutate(func() error {
		if h = f.newHandle(flags, by); flags&os.O_TRUNC == 0 {
			return nil
		}
		err := f.truncate(0, h)
		if err != nil {
			h.forget()
		}
		return err
	})
	return h, err
}

// limit returns the most bytes that a file may have, and why.
func (f *file) limit() (int64, string) {
	switch f.role() {
	case roleText:
		return maxText, "the limit for metadata"
	case rolePayload:
		if binx := f.parent.file(nameBinX); binx != nil && binx.draft != nil && binx.obstacle() == "" {
			if parsed := binx.parseBinX(); parsed.err == nil {
				return parsed.description.Size(), "what binx.xml describes"
			}
		}
	}
	return 1 << 62, "the limit for a file"
}

func (f *file) checkLength(length int64) error {
	if limit, why := f.limit(); length > limit {
		return Refuse(syscall.EFBIG, "%s: expected at most %d bytes, %s, but it would have %d", f.path(), limit, why, length)
	}
	return nil
}

func (h *handle) Write(p []byte, offset int64, by Caller) error {
	f := h.file
	return f.tree.mutate(func() error {
		if err := f.startChange(); err != nil {
			return err
		}
		d, end := f.draft, offset+int64(len(p))
		if d.gaps.writer != h || offset < d.size {
			d.gaps = gapRule{}
		} else {
			d.gaps.zeros = true
		}
		if !h.wrote && h.failure == nil && f.role() == roleText {
			d.spoiled = "" // a new writer takes over
		}
		h.writing, h.wrote, h.writer, h.failure, d.failure, d.binx = true, true, by.Thread, nil, "", nil
		if h.failure = f.checkLength(end); h.failure != nil {
			d.spoiled = "more was written than fits"
			return h.failure
		}
		staged, err := d.file()
		if err == nil {
			err = f.tree.unlocked(func() error { _, err := staged.WriteAt(p, offset); return err })
		}
		if err != nil {
			return h.failWrite(err)
		}
		d.written.Add(offset, end)
		d.size, f.Modified = max(d.size, end), time.Now()
		return nil
	})
}

func (h *handle) failWrite(err error) error {
	f, d := h.file, h.file.draft
	if d.gaps = (gapRule{}); f.role() != rolePayload && f.role() != roleArray {
		d.spoiled = "a write to it failed"
	}
	// A part of the write may have landed past the end.
	h.failure = fmt.Errorf("%s: %w", f.path(), errors.Join(err, d.handle.Truncate(d.size)))
	return h.failure
}

// truncate sets the size, through a handle or (if h is nil) by name.
func (f *file) truncate(size int64, h *handle) error {
	err := f.checkLength(size)
	if err == nil && size == 0 {
		err = f.startDraft(seedEmpty)
	} else if err == nil {
		err = f.startChange()
	}
	if err == nil {
		err = f.draft.truncate(size)
	}
	if err != nil {
		return err
	}
	d := f.draft
	d.whole, f.Modified = false, time.Now()
	switch {
	case size == 0 && h != nil && h.flags&syscall.O_ACCMODE == os.O_WRONLY:
		d.gaps = gapRule{writer: h}
	case size == 0 || d.gaps.writer != h || !d.gaps.zeros:
		d.gaps = gapRule{}
	}
	if h != nil {
		h.writing, h.owner, h.failure = true, true, nil
	}
	f.restIfIdle()
	return nil
}

// flush is one close of one duplicate. Only the opener's, after a write, ends the writing.
func (h *handle) Flush(by Caller) error {
	if h.flags&syscall.O_ACCMODE == os.O_RDONLY {
		return nil
	}
	process, killed := by.Process, by.Killed
	return h.file.tree.mutate(func() error {
		if killed && h.writing && (process == h.opener || by.Thread == h.writer) {
			h.abandon()
		}
		if process != h.opener {
			return nil
		}
		if h.wrote && h.failure == nil {
			h.failure = h.finish(true)
		} else if h.wrote {
			h.writing, h.wrote = false, false
		}
		return h.failure
	})
}

// abandon keeps what a killed writer left from passing for all that it meant to write.
// A payload's length is known, so the rule for gaps is enough, unless it may have been mapped.
func (h *handle) abandon() {
	h.owner = false
	if d := h.file.draft; d != nil {
		if d.gaps = (gapRule{}); h.file.role() == roleText {
			d.spoiled = "its writer was killed"
		} else if h.wrote && h.flags&syscall.O_ACCMODE == os.O_RDWR {
			// The kernel writes a mapping back in whole pages, however little of each was filled.
			d.written = lattice.Coverage{}
		}
	}
}

// finish ends the writing, and commits what that completes.
func (h *handle) finish(closing bool) error {
	h.writing, h.wrote, h.file.author = false, false, h.opener
	if d := h.file.draft; d != nil && closing {
		d.whole = h.owner
	}
	return h.file.arrived(closing)
}

// sync commits what is complete, and otherwise makes the staged file durable.
func (f *file) Sync(through Handle, by Caller) error {
	h, _ := through.(*handle)
	if f.tree.writer == nil {
		return nil
	}
	process := by.Process
	return f.tree.mutate(func() (err error) {
		if h != nil && h.wrote && h.failure == nil && process == h.opener {
			// Its close is still to say whether the file is as it should be.
			err = h.finish(false)
			h.wrote = f.draft != nil
		} else {
			err = f.commit(false)
		}
		if err != nil || f.draft == nil {
			return err
		}
		staged, err := f.draft.file()
		if err != nil {
			return err
		}
		defer f.restIfIdle()
		return f.tree.unlocked(staged.Sync)
	})
}

// Close is the release of the last duplicate. Its error reaches only status.
func (h *handle) Close() {
	_ = h.file.tree.mutate(func() error {
		defer h.forget()
		if !h.writing {
			return nil
		}
		// Without a write there is nothing to judge, but an empty file may complete a record.
		return h.finish(h.wrote && h.failure == nil)
	})
}

func (h *handle) forget() {
	f := h.file
	h.unpin()
	f.handles = slices.DeleteFunc(f.handles, func(other *handle) bool { return other == h })
	f.restIfIdle()
}
