package records

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
)

// A watch notices that another program wrote to a file. A mapping shows such
// writes at once, and the index would then give them the wrong meaning.
type watch struct {
	appending  atomic.Bool  // the file's own Writer is at work
	generation atomic.Int64 // counts changes that left the metadata alone

	mu       sync.Mutex // also guards the info of every volume
	digest   uint32     // of the master's metadata
	digested int        // frames in digest
	changed  error
}

func sameStamp(a, b fs.FileInfo) bool { return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) }

// digestFrames extends a digest by the frames from to end, leaving out payloads.
func (v *volume) digestFrames(digest uint32, from, end int) uint32 {
	for _, f := range v.frames[from:end] {
		stop, together := f.Locate(0)
		if roleOf(f.Type).isText() {
			stop += together
		}
		digest = crc32.Update(digest, crc32.IEEETable, v.data[f.Offset:max(stop, f.Offset)])
	}
	return digest
}

// checkUnchanged lets a change pass if the metadata is as it was, as after
// touch or an append. Payloads are then verified afresh, which needs checksums.
func (f *File) checkUnchanged() error {
	w, master := &f.watch, f.master()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.changed != nil || w.appending.Load() {
		return w.changed
	}
	info, err := f.handle.Stat()
	if err != nil || sameStamp(info, master.info) {
		return err
	}
	var digest uint32
	err = guard(func() error { digest = master.digestFrames(0, 0, w.digested); return nil })
	if err != nil || digest != w.digest || f.unchecked || info.Size() < master.dataEnd() {
		return f.noteChange(master)
	}
	master.info = info
	w.generation.Add(1)
	return nil
}

// checkVolumes is checkUnchanged for the other volumes of a set. A volume that
// was renamed or removed has not changed: its mapping holds the old contents.
func (f *File) checkVolumes() error {
	f.watch.mu.Lock()
	defer f.watch.mu.Unlock()
	for _, v := range f.volumes[1:] {
		if info, err := os.Stat(v.path); err == nil && os.SameFile(info, v.info) && !sameStamp(info, v.info) {
			f.watch.generation.Add(1)
			if v.info = info; f.unchecked {
				return f.noteChange(v)
			}
		}
	}
	return f.watch.changed
}

func (f *File) noteChange(v *volume) error {
	f.watch.changed = fmt.Errorf("%s: %w: open or mount it again", v.path, ErrChanged)
	return f.watch.changed
}

// dataEnd returns the end of the last frame without its padding.
func (v *volume) dataEnd() int64 {
	const maxPadding = 7
	last := &v.frames[len(v.frames)-1]
	// More than padding follows the data if the last chunk is empty.
	if offset, _ := last.Locate(last.Length - 1); last.Length > 0 && last.End-offset <= maxPadding+1 {
		return offset + 1
	}
	return min(last.End, int64(len(v.data)))
}

func (w *watch) isVolume(v *volume, info fs.FileInfo) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return os.SameFile(v.info, info)
}
