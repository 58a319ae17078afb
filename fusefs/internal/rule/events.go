package rule

import (
	"slices"
	"syscall"
)

// Found tells what a file holds now. It comes before each event that may commit.
type Found struct {
	Part Part
	Contents
}

func (e Found) apply(s *State) Action {
	s.Files[e.Part].Contents = e.Contents
	return Action{}
}

// Open is an open for writing. With O_TRUNC, a Truncate follows.
type Open struct {
	Part     Part
	Handle   Handle
	Process  int  // 0 if it cannot be seen
	ReadsToo bool // O_RDWR, which a mapping needs
	// Creates says that it makes the file. That alone does not make it answer
	// for the size, as each of many writers may give O_CREAT. With O_EXCL, a Truncate follows.
	Creates bool
}

func (e Open) apply(s *State) Action {
	f := &s.Files[e.Part]
	if sole := f.handle(f.sparse.writer); sole != nil && sole.writing {
		f.sparse = sparse{}
	}
	if e.Creates {
		*f = File{Present: true, Staged: true}
	}
	f.handles = append(f.handles, handle{id: e.Handle, opener: e.Process, readsToo: e.ReadsToo, writing: e.Creates})
	return Action{}
}

// Truncate sets a file's size, through a Handle or by name.
type Truncate struct {
	Part   Part
	Handle Handle
	Size   int64
}

func (e Truncate) apply(s *State) Action {
	if err := s.checkLength(e.Part, e.Size); err != nil {
		return answer(err)
	}
	f := &s.Files[e.Part]
	h := f.handle(e.Handle)
	switch {
	case e.Size == 0 && h != nil && !h.readsToo && h.opener != 0 && !f.hasCompany(h.id):
		f.sparse = sparse{writer: h.id}
	case e.Size == 0 || f.sparse != sparse{e.Handle, true}:
		// A size that is set before any write makes room for others.
		f.sparse = sparse{}
	}
	if h != nil {
		h.writing, h.owner, h.failure = true, true, nil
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
	if f.sparse.writer == h.id && e.Offset >= f.Size {
		f.sparse.zeros = true
	} else {
		f.sparse = sparse{}
	}
	if !h.wrote && h.failure == nil && s.isText(e.Part) {
		f.spoiled = "" // a new writer takes over
	}
	h.passedOn = h.passedOn || h.thread != 0 && h.thread != e.Thread
	h.writing, h.wrote, h.thread = true, true, e.Thread
	f.Staged, s.failure = true, ""
	h.failure = s.checkLength(e.Part, e.Offset+e.Length)
	if h.failure != nil {
		f.spoiled = "more was written than fits"
	} else {
		f.Size = max(f.Size, e.Offset+e.Length)
	}
	return answer(h.failure)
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
	return refusal(syscall.EFBIG, "expected at most %d bytes, %s, but it would have %d", limit, why, length)
}

// WriteFailed says that the disk did not take the last Write.
type WriteFailed struct {
	Part   Part
	Handle Handle
	Err    error
}

func (e WriteFailed) apply(s *State) Action {
	f := &s.Files[e.Part]
	f.sparse, f.handle(e.Handle).failure = sparse{}, e.Err
	// Data waits for the bytes that are missing, but nothing tells how long a text should be.
	if !s.isData(e.Part) {
		f.spoiled = "a write to it failed"
	}
	return answer(e.Err)
}

// Close is one close of one duplicate of a Handle. Every child that inherited it closes it too.
type Close struct {
	Part            Part
	Handle          Handle
	Process, Thread int
	Killed          bool // a signal is ending the process
	// Shared says that another process has the file open for writing. See [State.AsksIfShared].
	Shared bool
}

func (e Close) apply(s *State) Action {
	f := &s.Files[e.Part]
	h := f.handle(e.Handle)
	isOpener, isWriter := e.Process == h.opener, e.Thread == h.thread
	unwrite := false
	if e.Killed && h.writing && (isOpener || isWriter) {
		unwrite = s.abandon(e.Part, h)
	}
	// Among several writers, a gap is somebody's part that has yet to come, or never will.
	if h.writing && (e.Shared && isOpener || !isOpener && (e.Killed || isWriter && h.passedOn)) {
		f.sparse = sparse{}
	}
	var action Action
	switch {
	case !isOpener && s.isLastClose(e.Part, h) && !e.Shared:
		action = s.finish(request{e.Part, h.id, true})
	case !isOpener:
	case h.wrote && h.failure == nil:
		h.closed, h.owner = true, h.owner && !e.Shared
		action = s.finish(request{e.Part, h.id, true})
	default:
		h.closed, h.writing, h.wrote = true, h.writing && !h.wrote, false
		action = answer(h.failure)
	}
	action.Unwrite = unwrite
	return action
}

// isLastClose reports whether a child's close ends the writing, given that nobody else has the file open.
func (s *State) isLastClose(part Part, h *handle) bool {
	return h.closed && h.wrote && h.failure == nil && s.isData(part) && s.isFull(part)
}

// isFull reports whether data has the length that is described, all of it written.
func (s *State) isFull(part Part) bool {
	f := s.Files[part]
	// A Record's binx.xml and an Array's header are both the first part.
	return !f.hasGap() && f.Size == s.Files[BinX].Describes
}

// AsksIfShared reports whether the answer to a Close or Sync by a process could
// depend on its Shared. That is costly to learn, and seldom matters.
func (s State) AsksIfShared(part Part, id Handle, process int) bool {
	f := &s.Files[part]
	switch h := f.handle(id); {
	case h == nil || !h.wrote || !s.isData(part):
		return false
	case process != h.opener:
		return s.isLastClose(part, h)
	default:
		return h.owner && (f.hasGap() || s.Files[BinX].Present && f.Size < s.Files[BinX].Describes)
	}
}

// abandon keeps what a killed writer left from passing for all that it meant to
// write. It reports whether the file's bytes no longer count as written.
func (s *State) abandon(part Part, h *handle) (unwrite bool) {
	f := &s.Files[part]
	h.owner, f.sparse = false, sparse{}
	switch {
	case s.isText(part):
		f.spoiled = "its writer was killed"
	case h.wrote && h.readsToo:
		// The kernel writes a mapping back in whole pages, however little of each was filled.
		f.GapFrom, f.GapTo = 0, f.Size
		return true
	}
	return false
}

// Sync is an fsync through a Handle, or (with none) of a file or directory by name.
type Sync struct {
	Part    Part
	Handle  Handle
	Process int
	Shared  bool
}

func (e Sync) apply(s *State) Action {
	f := &s.Files[e.Part]
	h := f.handle(e.Handle)
	if h == nil || !h.wrote || h.failure != nil || e.Process != h.opener {
		return s.decide(request{part: e.Part})
	}
	if e.Shared {
		f.sparse = sparse{}
	}
	action := s.finish(request{e.Part, h.id, false})
	h.wrote = true // unless this commits, its close is still to judge the file
	return action
}

// Release says that the last duplicate of a Handle is closed. Nobody hears the answer.
type Release struct {
	Part   Part
	Handle Handle
}

func (e Release) apply(s *State) (action Action) {
	f := &s.Files[e.Part]
	if h := f.handle(e.Handle); h.writing {
		// Without a write there is nothing to judge, but an empty file may complete a record.
		action = s.finish(request{e.Part, h.id, h.wrote && h.failure == nil})
	}
	f.handles = slices.DeleteFunc(f.handles, func(h handle) bool { return h.id == e.Handle })
	return action
}

// Rename puts a staged file in a part's place. If it is refused, the caller goes back to the old State.
type Rename struct {
	Part Part
	File File // from the State that it was in, with the Contents that it has here
}

func (e Rename) apply(s *State) Action {
	f := e.File
	f.Present, f.Staged, f.handles = true, true, slices.Clone(f.handles)
	if s.Kind != Scratch {
		// Whoever renames a file into place vouches for it, gaps and all.
		f.whole, f.spoiled, f.sparse.zeros = true, "", true
	}
	s.Files[e.Part], s.failure = f, ""
	s.round.add(e.Part, f.author)
	return s.decide(request{part: e.Part, final: true})
}

// Unlink takes a file away. It never commits: a record leaves the file at the rmdir.
type Unlink struct{ Part Part }

func (e Unlink) apply(s *State) Action {
	s.Files[e.Part] = File{}
	return Action{}
}

// Committed says that a Commit succeeded.
type Committed struct{ NewData bool }

func (e Committed) apply(s *State) Action {
	described := s.Files[BinX].Staged || s.Files[Checksum].Staged || s.round.parts[BinX]
	s.undescribed = (e.NewData || s.undescribed) && !described
	if h := s.Files[s.asked.part].handle(s.asked.handle); h != nil {
		h.wrote = false
	}
	for part := range s.Files {
		s.Files[part].settle()
	}
	if s.Kind == Record && e.NewData {
		s.Files[Checksum].Present = true
	}
	s.Stored, s.round.concluded, s.failure = true, true, ""
	return Action{}
}

func (f *File) settle() {
	f.Staged, f.whole, f.sparse, f.Contents = false, false, sparse{}, Contents{Size: f.Size}
}

// Failed says that a Commit stored nothing.
type Failed struct {
	Err error
	// Mismatch says that the written checksum is not that of the payload.
	Mismatch bool
	// Postponed says that Err is nobody's fault, but something to wait for.
	Postponed bool
}

func (e Failed) apply(s *State) Action {
	switch payload := s.Files[Payload]; {
	case e.Postponed:
		s.failure = e.Err.Error()
		return Action{}
	case !e.Mismatch:
		s.failure = "could not be stored (" + e.Err.Error() + "); `sync` on it tries again"
		return s.refuse(e.Err)
	case payload.awaitsBytes():
		s.failure = "payload " + payload.gapReason() // the checksum has shown that they are not zeros
		return Action{}
	default:
		s.failure = e.Err.Error() + "; write checksum or payload again"
		return s.blame(hitch{reason: s.failure, errno: syscall.EBADMSG, blames: s.blamesMismatch()})
	}
}

// Replaced says that an array was stored as this Record, with its record.xml. Other staged files stay so.
type Replaced struct{}

func (Replaced) apply(s *State) Action {
	s.Files[XML].settle()
	for part := range s.Files {
		s.Files[part].Present = true
	}
	s.Stored, s.undescribed = true, false
	return Action{}
}
