package rule

import "syscall"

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
	*f = File{Present: f.Present, Contents: Contents{Size: f.Size}, handles: f.handles}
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
		s.failure = "could not be stored (" + e.Err.Error() + "); once that is mended, `sync` on it tries again"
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

func (Replaced) apply(s *State) Action { //nolint:unparam // it is an Event
	s.Files[XML].settle()
	for part := range s.Files {
		s.Files[part].Present = true
	}
	s.Stored, s.undescribed = true, false
	return Action{}
}
