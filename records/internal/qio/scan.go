package qio

import (
	"bytes"
	"fmt"
	"io"

	"github.com/qiofs/qiofs/codec/dime"
	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/lime"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
)

const (
	// MaxText is the limit on one frame of metadata, in bytes.
	MaxText = 64 << 20
	// MaxFrames is the limit on the frames of one volume.
	MaxFrames = 10_000_000
	// At this many frames the rest are first only counted, so that a refusal takes little memory.
	manyFrames = 1 << 18
)

// IsLIME recognises a LIME file by its first bytes.
func IsLIME(head []byte, _ int64) bool {
	magic := lime.Format().Sealed
	return bytes.HasPrefix(head, magic[:])
}

// IsDIME recognises a DIME file: version 1, the start of a message, and a type.
func IsDIME(head []byte, _ int64) bool {
	return len(head) >= 2 && head[0]&^3 == dime.Format(0).Sealed[0] && head[1]&^0x70 == 0 && head[1] != 0
}

// containerOf tells the container by a file's first bytes.
func containerOf(file io.ReaderAt) (container frame.Format, known bool) {
	head := make([]byte, 4)
	n, _ := file.ReadAt(head, 0) // a scan meets the error again
	if IsDIME(head[:n], 0) {
		return dime.Format(0), true
	}
	return lime.Format(), IsLIME(head[:n], 0)
}

// scanVolume reads the headers of a file.
func scanVolume(file *disk.Contents, salvage bool) (*Volume, error) {
	v := &Volume{Contents: file, typeOf: map[string]uint32{}, chunked: map[int]frame.Frame{}}
	var known bool
	v.Container, known = containerOf(file)
	if !known && !salvage {
		return nil, errs.Damagedf("%s: expected a LIME or DIME header", file.Path)
	}
	if err := v.scanWhileGrowing(salvage); err != nil {
		return nil, err
	}
	if v.NumFrames() > 0 {
		return v, nil
	}
	if damage := v.lastEnding().damage; damage != nil {
		return nil, damage
	}
	return nil, errs.Damagedf("%s: it has no physical record", file.Path)
}

// scanWhileGrowing follows an append that is sealed during the scan. Its frames
// would otherwise seem cut short, at the size that the file had before.
func (v *Volume) scanWhileGrowing(salvage bool) error {
	const maxRounds = 1000
	last := v.Opened()
	for range maxRounds {
		if err := v.scan(salvage); err != nil {
			return err
		}
		now, err := v.Version()
		if err != nil || now == last || v.Pending() {
			return err
		}
		last = now
		v.Resize(now.Size)
	}
	return fmt.Errorf("%s: %w: another program keeps writing to it", v.Path, errs.ErrChanged)
}

// scan parses the frames that follow those already known. It fails only past the limit.
func (v *Volume) scan(salvage bool) error {
	file, size, ending := disk.NewWindow(v.Contents), v.Size(), v.lastEnding()
	ending.pending, ending.damage = false, nil
	for offset := v.End(); !frame.AtEnd(file, offset, size); {
		if v.NumFrames() == manyFrames && v.countFrames(file, offset) > MaxFrames {
			return errs.Damagedf("%s: it has more than the limit of %d physical records", v.Path, MaxFrames)
		}
		f, err := v.parse(file, offset)
		if err == nil {
			v.add(f)
			offset = f.End
			continue
		}
		if isPending(v.Container, io.NewSectionReader(file, offset, size-offset)) {
			ending.pending = true
			break
		}
		damage := errs.Damagedf("%s: damaged from byte %d (physical record %d): %w", v.Path, offset, v.NumFrames(), err)
		next, found := int64(0), false
		if salvage {
			next, found = v.searchOn(file)
		}
		if !found {
			ending.damage = damage
			break
		}
		offset, ending.gaps = next, append(ending.gaps, gap{v.NumFrames(), damage})
	}
	ending.metadata = v.extendFingerprint(file, ending.metadata, v.NumFrames())
	v.mu.Lock()
	defer v.mu.Unlock()
	v.ending = ending
	return nil
}

func (v *Volume) parse(file io.ReaderAt, offset int64) (frame.Frame, error) {
	f, err := v.Container.Parse(file, offset, v.Size())
	if err == nil && f.Length > MaxText && RoleOf(f.Type).isText() {
		err = fmt.Errorf("%q has %d bytes, more than the limit of 64 MiB for metadata", f.Type, f.Length)
	}
	return f, err
}

// countFrames stops just past the limit.
func (v *Volume) countFrames(file io.ReaderAt, offset int64) int {
	count := v.NumFrames()
	for ; count <= MaxFrames; count++ {
		f, err := v.parse(file, offset)
		if err != nil {
			break
		}
		offset = f.End
	}
	return count
}
