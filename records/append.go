package records

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// A tail is how a volume ends. Its size differs from end if the last padding is
// missing, or if a stray newline or a pending append follows.
type tail struct{ size, dataEnd, end int64 }

func (w *Writer) findTails() {
	w.tails = nil
	for i, v := range w.file.volumes {
		if i > 0 {
			v.frames = v.frames[:1+w.file.siteful]
			w.file.rawEnds[i] = w.file.rawEnds[i-1] + len(v.frames)
		}
		w.tails = append(w.tails, tail{int64(len(v.data)), v.dataEnd(), v.end()})
	}
	// Appends to a set are not indexed, so they would look like the work of another program.
	w.file.watch.appending.Store(w.isSet())
}

func (w *Writer) isSet() bool { return w.file.set.plain != "" }

// Append adds a record after the others.
func (w *Writer) Append(g Group) error {
	return w.commit(func() error {
		e, err := w.newEntry(g)
		if err != nil {
			return err
		}
		return w.appendEntry(e)
	})
}

func (w *Writer) appendEntry(e *entry) error {
	if len(w.file.master().frames) > maxFrames-8 {
		return invalidf("%s: it has reached the limit of %d physical records", w.file.name, maxFrames)
	}
	if slices.ContainsFunc(w.tails, func(t tail) bool { return t.size != t.end }) {
		if err := w.cutTails(); err != nil {
			return err
		}
	}
	w.file.watch.appending.Store(true)
	ends := make([]int64, len(w.tails))
	if err := w.withVolume(0, func(master diskFile) error { return w.writeSealed(master, e, ends) }); err != nil {
		return errors.Join(err, w.cutTails())
	}
	for v, end := range ends {
		if end != 0 {
			w.tails[v] = tail{end, end, end}
		}
	}
	return w.refresh()
}

// writeSealed appends in three synced steps: a mark that means "pending" where
// the first header's magic belongs, the rest of the group, and the true magic.
func (w *Writer) writeSealed(master diskFile, e *entry, ends []int64) error {
	format, start := w.packaging.format(), w.tails[0].end
	if err := writeSynced(master, format.Pending[:], start); err != nil {
		return err
	}
	var others tally
	for v := 1; v < len(ends) && e.hasSites(); v++ {
		if err := w.withVolume(v, func(file diskFile) (err error) {
			ends[v], err = w.appendShare(file, v, e, &others)
			return err
		}); err != nil {
			return err
		}
	}
	out := &cursor{file: master, offset: start, skipUntil: start + int64(len(format.Sealed))}
	if err := w.encodeGroup(out, e, others.sum); err != nil {
		return err
	}
	if err := master.Sync(); err != nil {
		return err
	}
	ends[0] = out.offset
	return writeSynced(master, format.Sealed[:], start)
}

// appendShare writes a record's sites to a volume other than the master.
func (w *Writer) appendShare(file diskFile, volume int, e *entry, total *tally) (end int64, err error) {
	sites, err := w.sitesIn(volume, e)
	if err != nil {
		return 0, err
	}
	out, length, frameType := &cursor{file: file, offset: w.tails[volume].end}, sites*int64(e.SiteSize()), typeBinary
	if w.ildgFor(e) != nil {
		frameType = typeILDGBinary
	}
	enc := newEncoder(out, w.packaging, length)
	enc.frame(frameType, length, true, func(data io.Writer) error { return w.encodeSites(data, volume, e, total) })
	if err := enc.flush(); err != nil {
		return 0, err
	}
	return out.offset, file.Sync()
}

func writeSynced(file diskFile, p []byte, offset int64) error {
	if _, err := file.WriteAt(p, offset); err != nil {
		return err
	}
	return file.Sync()
}

// A cursor writes a stream to a file, all but the bytes before skipUntil.
type cursor struct {
	file              diskFile
	offset, skipUntil int64
}

func (c *cursor) Write(p []byte) (int, error) {
	skip := int(min(max(c.skipUntil-c.offset, 0), int64(len(p))))
	n, err := c.file.WriteAt(p[skip:], c.offset+int64(skip))
	c.offset += int64(skip + n)
	return skip + n, err
}

func (w *Writer) withVolume(volume int, use func(diskFile) error) error {
	v := w.file.volumes[volume]
	file, err := w.disk.open(v.path, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !w.file.watch.isVolume(v, info) {
		return errors.Join(err, fmt.Errorf("%s: %w: another program replaced it", v.path, ErrChanged))
	}
	return use(file)
}

// cutTails makes each volume end with its last sealed frame and that frame's
// padding. The master goes last: its pending mark excuses the others' tails.
func (w *Writer) cutTails() error {
	w.dirty = true
	w.file.watch.appending.Store(true)
	if len(w.tails) > 1 {
		if err := w.withVolume(0, w.unseal); err != nil {
			return err
		}
	}
	for v, t := range slices.Backward(w.tails) {
		if err := w.withVolume(v, func(file diskFile) error {
			if err := file.Truncate(t.dataEnd); err != nil {
				return err
			}
			if err := file.Truncate(t.end); err != nil {
				return err
			}
			return file.Sync()
		}); err != nil {
			return err
		}
		w.tails[v].size = t.end
	}
	w.dirty = false
	return w.refresh()
}

// unseal puts the pending mark back on a group whose append failed while it was being sealed.
func (w *Writer) unseal(master diskFile) error {
	format, start := w.packaging.format(), w.tails[0].end
	if info, err := master.Stat(); err != nil || info.Size() <= start+int64(format.HeaderSize) {
		return err
	}
	return writeSynced(master, format.Pending[:], start)
}

// refresh brings the File up to date with what this Writer did.
func (w *Writer) refresh() error {
	f := w.file
	f.watch.mu.Lock()
	defer f.watch.mu.Unlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.master().pending = false; w.isSet() {
		return nil
	}
	info, err := f.handle.Stat()
	if err == nil {
		f.master().info = info
		err = f.master().extend(f.handle, w.tails[0].end)
	}
	if err == nil {
		err = guard(func() error { f.master().scan(); f.extendIndex(); return f.master().damage })
	}
	if f.watch.appending.Store(false); err != nil {
		w.broken = fmt.Errorf("%s: it was written but cannot be read back, so open it again: %w", f.name, err)
	}
	return w.broken
}
