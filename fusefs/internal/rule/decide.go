package rule

import (
	"cmp"
	"fmt"
	"strings"
	"syscall"
)

// A request is a call that may commit.
type request struct {
	part   Part
	handle Handle
	final  bool // the writer has done with the file, and hears of what is wrong with it
}

// A hitch is why something does not commit. The zero hitch is none.
type hitch struct {
	reason string
	errno  syscall.Errno
	blames [Parts]bool // the parts whose final close fails for it; for others it only waits
}

func waiting(reason string) hitch { return hitch{reason: reason} }

// fault is a hitch that lies in one part.
func fault(part Part, reason string) hitch {
	h := hitch{reason: reason, errno: syscall.EINVAL}
	h.blames[part] = true
	return h
}

// finish ends a handle's writing, and commits what that completes.
func (s *State) finish(r request) Action {
	f := &s.Files[r.part]
	h := f.handle(r.handle)
	h.writing, h.wrote, f.author = false, false, h.opener
	if r.final {
		f.whole = h.owner
	}
	s.round.add(r.part, h.opener)
	return s.decide(r)
}

// decide commits what has changed if nothing stands in the way. Otherwise it waits, or fails the call.
func (s *State) decide(r request) Action {
	if !s.Changed() {
		return Action{}
	}
	s.asked = r
	if h := s.hitch(); h.reason != "" {
		return s.blame(h)
	}
	newPayload := s.Kind == Record && (s.Files[Payload].Staged || s.Files[BinX].Differs)
	return Action{Verb: Commit, NewData: newPayload || s.Kind == Array}
}

// blame fails the call that asked, if the hitch is its fault.
func (s *State) blame(h hitch) Action {
	if !s.asked.final || !h.blames[s.asked.part] {
		return Action{}
	}
	s.round.concluded = true
	return s.refuse(Refusal{h.errno, h.reason})
}

// refuse fails the call that asked. If that is a close, the closes of its
// duplicates fail too, since a program may look at only one of them.
func (s *State) refuse(err error) Action {
	if h := s.Files[s.asked.part].handle(s.asked.handle); h != nil && s.asked.final {
		h.failure = err
	}
	return answer(err)
}

// Waits says why something that is staged is not committed yet.
func (s State) Waits() string {
	reason := cmp.Or(s.hitch().reason, s.failure, "is complete; `sync` on it, or on a file in it, commits it")
	if s.Kind == Scratch {
		reason = "a scratch file, which is never stored; rename it into place or remove it"
	}
	// The kernel refuses a mapping without telling us, so this can only be a guess.
	for _, f := range s.Files {
		if f.mayBeMapped && (f.hasGap() || f.InUse()) {
			return reason + ". " + noMapping
		}
	}
	return reason
}

const noMapping = "A shared writable mapping (mmap, np.memmap) is refused with ENODEV: " +
	"fill the array in memory and save it whole, as np.save and tofile do, or use write"

func (s *State) hitch() hitch {
	if s.Kind == Record {
		// Faults come before absences, so that a writer hears of them early.
		return cmp.Or(s.recordFault(), s.absence(), s.payloadHitch())
	}
	if obstacle := s.Files[Only].obstacle("it"); obstacle != "" || s.Kind != Array {
		return waiting(obstacle)
	}
	return s.arrayHitch()
}

func (s *State) arrayHitch() hitch {
	// A writer that has only a part to write, or has made room for others, is not at fault.
	f := s.Files[Only]
	wrongSize := fmt.Sprintf("expected %d bytes, as its header describes, found %d", f.Describes, f.Size)
	switch {
	case f.Fault != "" && (f.whole || !f.Cut):
		return fault(Only, f.Fault)
	case f.Fault != "":
		return waiting("waits for the rest: " + f.Fault)
	case f.Size != f.Describes && f.whole && !f.Cut:
		return fault(Only, wrongSize)
	case f.Size != f.Describes:
		return waiting("waits for the rest: " + wrongSize)
	case f.awaitsBytes():
		return waiting(f.gapReason())
	}
	return hitch{}
}

// recordFault returns what is wrong with the files that are there. Of two faults, it prefers that of the file that came last.
func (s *State) recordFault() hitch {
	var ofBinX, ofChecksum hitch
	binx, checksum, payload := s.Files[BinX], s.Files[Checksum], s.Files[Payload]
	switch {
	case !binx.Present || binx.InUse():
	case binx.Fault != "":
		ofBinX = fault(BinX, "binx.xml: "+binx.Fault)
	case payload.Staged && !payload.InUse() && payload.Size != binx.Describes:
		ofBinX = hitch{errno: syscall.EINVAL, reason: fmt.Sprintf("expected a payload of %d bytes, as binx.xml describes, found %d", binx.Describes, payload.Size)}
		// A payload that has been refused once does not count against the binx.xml of the next copy.
		isOfThisCopy := s.round.parts[Payload] && !s.round.concluded
		ofBinX.blames = [Parts]bool{Payload: payload.whole, BinX: payload.whole && isOfThisCopy}
	}
	if checksum.Staged && !checksum.InUse() && checksum.Fault != "" {
		ofChecksum = fault(Checksum, "checksum: "+checksum.Fault)
	}
	if s.round.last == Checksum {
		return cmp.Or(ofChecksum, ofBinX)
	}
	return cmp.Or(ofBinX, ofChecksum)
}

// absence returns what a record directory still waits for: a file that is missing, or one that is being written.
func (s *State) absence() hitch {
	var missing []string
	for part := range Part(Parts) {
		switch f := s.Files[part]; {
		case f.InUse():
			return waiting(f.obstacle(part.String()))
		case !f.Present && part != Checksum:
			missing = append(missing, part.String())
		}
	}
	switch {
	case len(missing) == 0:
		return hitch{}
	case s.Stored:
		return waiting("waits for " + strings.Join(missing, " and ") + ", or for rmdir to remove the record")
	default:
		return waiting("waits for " + strings.Join(missing, " and "))
	}
}

// payloadHitch judges the payload of a directory that has all its files.
func (s *State) payloadHitch() hitch {
	binx, checksum, payload := s.Files[BinX], s.Files[Checksum], s.Files[Payload]
	switch {
	case payload.Staged && payload.awaitsBytes() && !checksum.Staged:
		// With a checksum, the Commit finds out whether the gaps are zeros.
		return waiting("payload " + payload.gapReason())
	case payload.Staged:
	case binx.Differs && (!s.undescribed || binx.Describes != payload.Size):
		return waiting("waits for a new payload, as binx.xml no longer describes the stored one")
	case !binx.Differs && checksum.Differs:
		return hitch{"waits for a new payload, as the written checksum is not the stored payload's", syscall.EBADMSG, s.blamesMismatch()}
	}
	return hitch{}
}

// blamesMismatch blames every part for a wrong checksum, unless the payload that belongs to it may be still to come.
func (s *State) blamesMismatch() [Parts]bool {
	mending := s.Files[Payload].Staged && s.round.parts == [Parts]bool{Checksum: true}
	all := s.round.parts[Payload] || mending
	return [Parts]bool{all, all, all, all}
}

func (f File) awaitsBytes() bool { return f.hasGap() && !f.gapsAreZeros }

func (f File) gapReason() string {
	return fmt.Sprintf("waits for every byte to be written; the first gap is from byte %d to %d (if it is meant to be zeros, write them)", f.GapFrom, f.GapTo)
}
