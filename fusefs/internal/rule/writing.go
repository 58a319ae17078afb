package rule

import (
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
