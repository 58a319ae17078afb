package rule

import "syscall"

// Found tells what a file holds now. It comes before each event that may commit.
type Found struct {
	Part Part
	Contents
}

func (e Found) apply(s *State) Action {
	s.Files[e.Part].Contents = e.Contents
	return Action{}
}

// errInPlace refuses a change to part of the stored data, which only a copy of the whole file could store.
var errInPlace = Refusef(syscall.EPERM, "stored data cannot be changed in place, nor through a writable mapping (mmap, np.memmap): "+
	"load it, change it and save it whole, as np.save and cp do, or truncate it first, with O_TRUNC or `truncate -s 0`")

// Open is an open for writing.
type Open struct {
	Part    Part
	Handle  Handle
	Process int // 0 if it cannot be seen
	// Flags are those of open(2), with O_CREAT only if it makes the file. With O_TRUNC or
	// O_EXCL, a Truncate follows. O_CREAT alone does not make the opener answer for the
	// size, as each of many writers may give it.
	Flags int
	// Copies says that the process is cp, tar or the like, which skips only zeros.
	Copies bool
}

func (e Open) apply(s *State) Action {
	f := &s.Files[e.Part]
	creates, readsToo := e.Flags&syscall.O_CREAT != 0, e.Flags&syscall.O_ACCMODE == syscall.O_RDWR
	if creates {
		*f = File{Present: true, Staged: true}
	}
	barred := s.isStoredData(e.Part) && e.Flags&syscall.O_TRUNC == 0
	// touch and truncate open a file in this way, and never write to it.
	willNotWrite := e.Flags&syscall.O_NONBLOCK != 0 && !readsToo
	if barred && !willNotWrite {
		return answer(errInPlace)
	}
	f.mayBeMapped = f.mayBeMapped || readsToo && !s.isText(e.Part)
	f.handles = append(f.handles, handle{id: e.Handle, opener: e.Process, copies: e.Copies && !readsToo, barred: barred, writing: creates})
	return Action{}
}

// Truncate sets a file's size, through a Handle or by name.
type Truncate struct {
	Part   Part
	Handle Handle
	Size   int64
}

func (e Truncate) apply(s *State) Action {
	f := &s.Files[e.Part]
	h := f.handle(e.Handle)
	if e.Size > 0 && s.isStoredData(e.Part) && (h == nil || h.barred) {
		return answer(errInPlace)
	}
	if err := s.checkLength(e.Part, e.Size); err != nil {
		return answer(err)
	}
	// A sparse copy empties the file, skips the zeros, and may then set the size.
	continuesCopy := h != nil && h.owner && f.gapsAreZeros
	f.gapsAreZeros = h != nil && h.copies && (e.Size == 0 || continuesCopy)
	f.abandoned = f.abandoned && e.Size > 0
	if h != nil {
		h.writing, h.owner, h.barred, h.failure = true, true, false, nil
		if f.gapsAreZeros && e.Size > 0 { // a sparse copy of nothing but zeros
			h.wrote = true
		}
	}
	f.Staged, f.Size, f.whole, f.spoiled, s.failure = true, e.Size, false, "", ""
	return Action{}
}

// Write comes before bytes are written.
type Write struct {
	Part           Part
	Handle         Handle
	Thread         int
	Offset, Length int64
}

func (e Write) apply(s *State) Action {
	f := &s.Files[e.Part]
	h := f.handle(e.Handle)
	if s.Bars(e.Part, e.Handle) {
		h.failure = errInPlace
		return answer(h.failure)
	}
	f.gapsAreZeros = f.gapsAreZeros && h.copies && h.owner
	isNewWriter := !h.wrote && h.failure == nil
	if isNewWriter && (s.isText(e.Part) || f.spoiled == writerDied) {
		f.spoiled = ""
	}
	h.writing, h.wrote, h.thread = true, true, e.Thread
	f.Staged, s.failure = true, ""
	h.failure = s.checkLength(e.Part, e.Offset+e.Length)
	if h.failure != nil {
		f.spoiled = overlong
	} else {
		f.Size = max(f.Size, e.Offset+e.Length)
	}
	return answer(h.failure)
}

// Bars reports whether a write through a handle is refused, since it would change stored data in place.
func (s *State) Bars(part Part, id Handle) bool {
	return s.isStoredData(part) && s.Files[part].handle(id).barred
}

func (s *State) checkLength(part Part, length int64) error {
	limit, why := int64(1<<62), "the limit for a file"
	switch binx := s.Files[BinX]; {
	case s.isText(part):
		limit, why = MaxText, "the limit for metadata"
	case s.Kind == Record && binx.Staged && !binx.InUse() && binx.Fault == "":
		limit, why = binx.Describes, "what binx.xml describes"
	}
	if length <= limit {
		return nil
	}
	return Refusef(syscall.EFBIG, "expected at most %d bytes, %s, but it would have %d", limit, why, length)
}

// WriteFailed says that the disk did not take the last Write.
type WriteFailed struct {
	Part   Part
	Handle Handle
	Err    error
}

func (e WriteFailed) apply(s *State) Action {
	f := &s.Files[e.Part]
	f.gapsAreZeros, f.handle(e.Handle).failure = false, e.Err
	// Data waits for the bytes that are missing, but nothing tells how long a text should be.
	if f.Staged && !s.isData(e.Part) {
		f.spoiled = writeFailed
	}
	return answer(e.Err)
}
