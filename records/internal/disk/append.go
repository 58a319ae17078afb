package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"time"

	"github.com/qiofs/qiofs/records/errs"
)

// A Mark is the first four bytes of a tail. A disk writes them all or not at all.
type Mark = [4]byte

const markSize = int64(len(Mark{}))

// A Tail is the place where a volume grows.
type Tail struct {
	// DataEnd and End are where the last frame ends, without and with its padding.
	DataEnd, End int64
}

// An Append writes at the end of files that exist. While it does, the master has a
// mark where its first new frame's magic number belongs, and readers stop there.
// The mark is the container's own ("qiof" in LIME, 0xb0 and "qio" in DIME) or, with
// a Limit, "Q" and a hash of the file's size. Releases keep both, as files outlive them.
type Append struct {
	// These have an element for each volume. The append fails if a path no longer leads to its file.
	Paths []string
	Files []Version
	Tails []Tail
	// Pending and Sealed are the container's marks.
	Pending, Sealed Mark
	// Limit is the most that the master will grow to. The file has that size at once, and its mark
	// depends on it, so readers can tell whether another program has added to it: see [IsReserved].
	// With 0 the master grows as it is filled, which spares two syncs. The tail must then be
	// one message, that is one group of frames, so that readers can find its end by parsing it.
	Limit int64
	// End is where the master ends. With a Limit, set it before the seal.
	End int64

	marked bool // the mark is in place, and the seal has not yet touched it
}

// reservedTag begins no LIME or DIME header.
const reservedTag = 'Q'

func reservedMark(size int64) Mark {
	sum := crc32.ChecksumIEEE(binary.BigEndian.AppendUint64(nil, uint64(size)))
	return Mark{reservedTag, byte(sum >> 16), byte(sum >> 8), byte(sum)}
}

// IsReserved reports whether the bytes from offset to size, the end of a file, are
// the pending tail of an [Append] with a Limit. start is their first four, or all if fewer.
func IsReserved(start []byte, offset, size int64) bool {
	if size-offset <= markSize { // the mark comes before the room
		return len(start) > 0 && start[0] == reservedTag
	}
	mark := reservedMark(size)
	return bytes.HasPrefix(start, mark[:])
}

// markAt returns the four bytes at offset, with zeros past the end, and the file's size.
func markAt(file File, offset int64) (mark Mark, size int64, err error) {
	info, err := file.Stat()
	if err != nil {
		return mark, 0, err
	}
	if _, err := file.ReadAt(mark[:], offset); err != nil && !errors.Is(err, io.EOF) {
		return mark, 0, err
	}
	return mark, info.Size(), nil
}

func putMark(file File, mark Mark, offset int64) error {
	_, err := file.WriteAt(mark[:], offset)
	return err
}

func (a *Append) openVolume(volume int) (File, error) {
	file, err := systemOf(a.Paths[volume]).Open(a.Paths[volume], 0, 0)
	if err != nil {
		return nil, err
	}
	if now, err := VersionAt(a.Paths[volume]); err != nil || !now.SameFile(a.Files[volume]) {
		return nil, errors.Join(fmt.Errorf("%s: %w: another program replaced it", a.Paths[volume], errs.ErrChanged), err, file.Close())
	}
	return file, nil
}

// steps does each step to a volume, and syncs after each, so that none overtakes another.
func (a *Append) steps(volume int, steps ...func(File) error) error {
	file, err := a.openVolume(volume)
	if err != nil {
		return err
	}
	for _, step := range steps {
		if err = step(file); err == nil {
			err = file.Sync()
		}
		if err != nil {
			break
		}
	}
	return errors.Join(err, file.Close())
}

// Reserve implements Transaction.
func (a *Append) Reserve() error {
	if a.Limit > 0 {
		a.Pending = reservedMark(a.Limit)
	}
	for v, tail := range a.Tails {
		Refresh(a.Paths[v])
		if info, err := os.Stat(a.Paths[v]); err != nil || info.Size() != tail.End {
			if err := a.Abandon(); err != nil {
				return err
			}
			break
		}
	}
	steps := []func(File) error{func(master File) error { return putMark(master, a.Pending, a.Tails[0].End) }}
	if a.Limit > 0 {
		steps = append(steps, func(master File) error { return master.Truncate(a.Limit) })
	}
	err := a.steps(0, steps...)
	a.marked = err == nil
	return err
}

// Open implements Transaction.
func (a *Append) Open(volume int) (File, error) {
	file, err := a.openVolume(volume)
	if err != nil || volume > 0 {
		return file, err
	}
	return &markedFile{File: file, append: a, looked: time.Now()}, nil
}

// A markedFile is the master while it is filled. It drops what is written over the mark, so that
// stays until the seal. One goroutine at a time may write to it.
type markedFile struct {
	File
	append *Append
	looked time.Time
}

// lookInterval is a pause in which another writer could cut the tail and store a record of its own.
const lookInterval = 20 * time.Millisecond

// WriteAt looks at the mark again after a pause, as when a pipe was silent. The lock goes by the
// file's name where flock does not bind, so a writer that came by another name may have taken the tail.
func (m *markedFile) WriteAt(p []byte, offset int64) (int, error) {
	if time.Since(m.looked) > lookInterval {
		if err := m.append.checkOurs(m.File); err != nil {
			return 0, err
		}
	}
	m.looked = time.Now()
	skip := min(max(m.append.Tails[0].End+markSize-offset, 0), int64(len(p)))
	n, err := m.File.WriteAt(p[skip:], offset+skip)
	return int(skip) + n, err
}

// checkOurs fails if another program has written to the tail since it was reserved.
func (a *Append) checkOurs(master File) error {
	mark, size, err := markAt(master, a.Tails[0].End)
	resized := a.Limit > 0 && size != a.Limit
	if err == nil && (mark != a.Pending || resized) {
		return fmt.Errorf("%s: %w: another program wrote to its end", a.Paths[0], errs.ErrChanged)
	}
	return err
}

// Seal implements Transaction.
func (a *Append) Seal() error {
	for v := 1; v < len(a.Paths); v++ {
		if err := a.steps(v, nothing); err != nil {
			return err
		}
	}
	steps := []func(File) error{
		a.markSpareRoom,
		func(master File) error {
			a.marked = false
			return putMark(master, a.Sealed, a.Tails[0].End)
		},
	}
	if a.Limit > 0 {
		steps = append(steps, a.cutSpareRoom)
	}
	return a.steps(0, steps...)
}

// markSpareRoom makes the room that was not needed a pending tail of its own, as
// it outlasts the seal by a moment. It first checks that the tail is still ours.
func (a *Append) markSpareRoom(master File) error {
	switch err := a.checkOurs(master); {
	case err != nil:
		return err
	case a.Limit > 0 && (a.End <= a.Tails[0].End || a.End > a.Limit):
		return fmt.Errorf("%s: the append ends at byte %d, outside its room", a.Paths[0], a.End)
	case a.End < a.Limit:
		return putMark(master, a.Pending, a.End)
	}
	return nil
}

func (a *Append) cutSpareRoom(master File) error {
	mark, size, err := markAt(master, a.End)
	if err != nil || mark != a.Pending || size != a.Limit {
		return err
	}
	return master.Truncate(a.End)
}

// Abandon makes each volume end with its last sealed frame and that frame's
// padding. The master goes last: its pending mark excuses the others' tails.
func (a *Append) Abandon() error {
	if a.marked { // what another program wrote must not be cut with the tail
		if err := a.steps(0, a.checkOurs); err != nil {
			return err
		}
		a.marked = false
	}
	if len(a.Paths) > 1 {
		if err := a.steps(0, nothing, a.unseal); err != nil {
			return err
		}
	}
	for v, tail := range slices.Backward(a.Tails) {
		if err := a.steps(v, tail.cut); err != nil {
			return err
		}
	}
	return nil
}

// unseal puts a mark back on a tail whose append may have failed while it was being sealed.
func (a *Append) unseal(master File) error {
	_, size, err := markAt(master, a.Tails[0].End)
	if err != nil || size <= a.Tails[0].End+markSize {
		return err
	}
	return putMark(master, reservedMark(size), a.Tails[0].End)
}

func (t Tail) cut(file File) error {
	info, err := file.Stat()
	if err == nil && info.Size() < t.End { // a stray newline may stand where padding belongs
		err = file.Truncate(t.DataEnd)
	}
	if err != nil {
		return err
	}
	return file.Truncate(t.End)
}
