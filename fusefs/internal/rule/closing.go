package rule

import "slices"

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
