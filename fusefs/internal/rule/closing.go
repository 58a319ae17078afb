package rule

import "slices"

// Close is one close of one duplicate of a Handle. Every child that inherited it closes it too.
type Close struct {
	Part            Part
	Handle          Handle
	Process, Thread int
	// Dying says that the process ends with the file open, by a signal or with a status other than 0.
	Dying bool
	// Shared says that another process has the file open for writing. See [State.AsksIfShared].
	Shared bool
}

func (e Close) apply(s *State) Action {
	h := s.Files[e.Part].handle(e.Handle)
	isOpener := e.Process == h.opener
	// Some shells open a file themselves, for a command that may fail before its first write.
	mayBeWriter := isOpener || e.Thread == h.thread || !h.wrote
	if e.Dying && h.writing && mayBeWriter {
		s.abandon(e.Part, h)
	}
	switch {
	case isOpener && h.hasWritten():
		// Whoever leaves the file open in its children does not answer for its size.
		h.closed, h.owner = true, h.owner && !e.Shared
		return s.finish(request{e.Part, h.id, true})
	case isOpener:
		// With nothing written, as when a shell sets up a redirection, the writing is still to come.
		h.closed, h.writing, h.wrote = true, h.writing && !h.wrote, false
		return answer(h.failure)
	case !e.Shared && s.childrenHaveFilled(e.Part, h):
		return s.finish(request{e.Part, h.id, true})
	default:
		return Action{}
	}
}

// childrenHaveFilled reports whether those who inherited a handle have completed the data since its opener closed it.
func (s *State) childrenHaveFilled(part Part, h *handle) bool {
	f := s.Files[part]
	isFull := !f.hasGap() && f.Size == s.describedSize()
	return h.closed && h.hasWritten() && s.isData(part) && isFull
}

// AsksIfShared reports whether the answer to a Close by a process could
// depend on its Shared. That is costly to learn, and seldom matters.
func (s State) AsksIfShared(part Part, id Handle, process int) bool {
	h := s.Files[part].handle(id)
	if process != h.opener {
		return s.childrenHaveFilled(part, h)
	}
	return h.wrote && h.owner && s.isShort(part)
}

// abandon keeps what a dying writer leaves from passing for all that it meant to write.
func (s *State) abandon(part Part, h *handle) {
	f := &s.Files[part]
	h.owner, f.gapsAreZeros, f.abandoned = false, false, true
	// Data that lacks bytes waits for them anyway, and another writer may bring them.
	if s.Kind != Scratch && !s.lacksBytes(part) {
		f.spoiled = writerDied
	}
}

// Sync is an fsync through a Handle, or (with none) of a file or directory by name.
type Sync struct {
	Part    Part
	Handle  Handle
	Process int
}

func (e Sync) apply(s *State) Action {
	h := s.Files[e.Part].handle(e.Handle)
	if h == nil || !h.hasWritten() || e.Process != h.opener {
		return s.decide(request{part: e.Part})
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
		action = s.finish(request{e.Part, h.id, h.hasWritten()})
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
		// Whoever renames a file into place vouches for it, but the gaps of a writer that died are no zeros.
		f.whole, f.spoiled, f.gapsAreZeros = true, "", !f.abandoned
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
