package commit

import (
	"cmp"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
)

// Write shares its lease, so that writes to several files, even of one record, go side by side.
func (h *Handle) Write(p []byte, offset int64, by Caller) error {
	f := h.file
	c := f.engine.begin(by)
	defer c.end()
	return f.engine.failed(f.named(h.write(c, p, offset)))
}

func (h *Handle) write(c *Change, p []byte, offset int64) error {
	f := h.file
	// The first write to a committed text copies it, and that needs the unit alone.
	for f.unit.lease != nil || !h.holdsStaged() && f.unit.writes > 0 {
		f.engine.idle.Wait()
	}
	u := f.unit
	if h.lost != nil {
		return h.lost
	}
	if !h.holdsStaged() && !u.state.Bars(f.part, h.id) {
		c.Take(u)
		if err := h.stage(c, true); err != nil {
			return u.step(rule.WriteFailed{Part: f.part, Handle: h.id, Err: err}).Err
		}
		h.dirty = false
	}
	if err := u.step(rule.Write{Part: f.part, Handle: h.id, Thread: c.by.Thread, Offset: offset, Length: int64(len(p))}).Err; err != nil {
		return err
	}
	f.written(h)
	// Every Change waits for the unit's writes, so none sees one that is still behind.
	u.writes++
	ended := func(err error) {
		if u.writes--; err != nil {
			u.step(rule.WriteFailed{Part: f.part, Handle: h.id, Err: err})
		}
	}
	endedBehind := func(err error) {
		defer f.engine.begin(Caller{}).end()
		ended(err)
		h.lost = cmp.Or(h.lost, err)
	}
	// An unbroken run of writes behind would keep a Change waiting until the file ends.
	staged, mayLag, isBehind, isRerun := f.staged, f.engine.waiting == 0, false, false
	err := c.unlocked(func() (err error) {
		isRerun = staged.ContradictsEarlier(p, offset)
		if isBehind = mayLag && staged.AppendBehind(p, offset, endedBehind); !isBehind {
			_, err = staged.WriteAt(p, offset)
		}
		return err
	})
	if isRerun {
		f.startAgain()
	}
	if !isBehind {
		ended(err)
	}
	return err
}
