package rule

import "slices"

// A Kind is a sort of thing that is written.
type Kind uint8

const (
	// Scratch is a file that never commits, such as an editor's backup.
	Scratch Kind = iota
	// Text is a file that commits alone, such as file.xml.
	Text
	// Array is an .npy file, whose header gives its size.
	Array
	// Record is a directory of up to four files.
	Record
)

// A Part is one of the files of a Record.
type Part uint8

// The parts are in alphabetical order. Kinds that are one file have Only.
const (
	BinX Part = iota
	Checksum
	Payload
	XML
	Parts = 4
	Only  = Part(0)
)

var partNames = [Parts]string{"binx.xml", "checksum", "payload", "record.xml"}

// String returns the name of the part's file.
func (p Part) String() string { return partNames[p] }

// PartNamed is the inverse of String.
func PartNamed(name string) (Part, bool) {
	i := slices.Index(partNames[:], name)
	return Part(max(i, 0)), i >= 0
}

// MaxText is the most bytes that metadata may have.
const MaxText = 64<<20 - 1

// State is all that the rule remembers of one thing that commits as a whole.
type State struct {
	Kind   Kind
	Stored bool // the file on disk has a record for it
	Files  [Parts]File

	round round
	// undescribed marks a payload that replaced another with no binx.xml or
	// checksum beside it, so that its own binx.xml may be still to come.
	undescribed bool
	asked       request // the call that the Commit under way answers
	failure     string  // why the last Commit failed
}

// New returns the state of something that nobody has written to yet.
func New(kind Kind, stored bool) State {
	s := State{Kind: kind, Stored: stored}
	for part := range s.Files {
		s.Files[part].Present = stored && (kind == Record || Part(part) == Only)
	}
	return s
}

// File is the state of one file. A rename takes it from one State to another.
type File struct {
	Present bool
	Staged  bool // it has bytes that are not committed
	Contents

	handles []handle
	author  int    // the process that last finished writing it
	whole   bool   // its writer meant it to be all there is
	spoiled string // why it must not commit, whatever it holds

	// gapsAreZeros is so of a sparse copy, and of a file that was renamed into place.
	// Any other gap is somebody's part that has yet to come.
	gapsAreZeros bool
	abandoned    bool // a writer has died since it was last emptied
	mayBeMapped  bool // it was opened as a writable mapping needs
}

// Why a file is spoiled.
const (
	writerDied  = "its writer was killed or failed"
	writeFailed = "a write to it failed"
	overlong    = "more was written than fits"
)

// Contents is what the rule needs to know of a file's bytes. See [Found].
type Contents struct {
	Size int64
	// GapFrom and GapTo bound the first bytes that nobody wrote. They are equal if there are none.
	GapFrom, GapTo int64
	// Fault says why a binx.xml, a checksum or an array's header cannot be used.
	Fault string
	// Cut says that an array ends inside its header, or right after it.
	Cut bool
	// Describes is the size that a binx.xml gives its payload, or a header its whole file.
	Describes int64
	// Differs says that a binx.xml or checksum is not that of the committed payload.
	Differs bool
}

func (c Contents) hasGap() bool { return c.GapFrom != c.GapTo }

// A Handle names an open file description, which duplicates and children share. 0 is none.
type Handle uint64

type handle struct {
	id      Handle
	opener  int   // a process
	thread  int   // of the latest write
	copies  bool  // its opener is a program that copies files
	barred  bool  // it was opened on stored data, and has not emptied it
	owner   bool  // it emptied the file or made it exclusively, so it answers for the size
	writing bool  // it is in the middle of writing
	wrote   bool  // since its opener last closed it
	closed  bool  // its opener has closed it at least once
	failure error // what every close returns until the next write
}

// hasWritten reports whether there are writes to judge, of which the last succeeded.
func (h *handle) hasWritten() bool { return h.wrote && h.failure == nil }

func (f *File) handle(id Handle) *handle {
	if i := slices.IndexFunc(f.handles, func(h handle) bool { return h.id == id }); i >= 0 {
		return &f.handles[i]
	}
	return nil
}

// AtRest reports whether all who opened the file for writing have closed it. The kernel may tell of their releases much later.
func (f File) AtRest() bool {
	return !slices.ContainsFunc(f.handles, func(h handle) bool { return h.writing || !h.closed })
}

// InUse reports whether the file cannot commit now, whatever it holds.
func (f File) InUse() bool { return f.obstacle("") != "" }

func (f File) obstacle(name string) string {
	switch {
	case slices.ContainsFunc(f.handles, func(h handle) bool { return h.writing }):
		return "waits for " + name + " to be closed"
	case f.spoiled != "":
		return "waits for " + name + " to be written again, as " + f.spoiled
	}
	return ""
}

// isData reports whether a part has a length that is known beforehand, unlike text.
func (s *State) isData(part Part) bool { return s.Kind == Array || s.Kind == Record && part == Payload }

func (s *State) isText(part Part) bool { return s.Kind != Scratch && !s.isData(part) }

// describedSize is the length that the data should have, or 0 if that is not known.
// A Record's binx.xml and an Array's header are both in the first part.
func (s *State) describedSize() int64 { return s.Files[BinX].Describes }

func (s *State) isShort(part Part) bool {
	return s.isData(part) && s.Files[part].Size < s.describedSize()
}

func (s *State) lacksBytes(part Part) bool {
	return s.isData(part) && s.Files[part].hasGap() || s.isShort(part)
}

// IsUnfinished reports whether a part is a staged payload or array that lacks bytes, or whose writer died.
func (s *State) IsUnfinished(part Part) bool {
	f := s.Files[part]
	return f.Staged && (s.lacksBytes(part) || s.isData(part) && f.abandoned)
}

// isStoredData reports whether a part is a payload or an array that is in the file.
func (s *State) isStoredData(part Part) bool {
	return s.isData(part) && s.Files[part].Present && !s.Files[part].Staged
}

// Changed reports whether there is anything to commit.
func (s State) Changed() bool {
	for part, f := range s.Files {
		missing := s.Kind == Record && s.Stored && !f.Present && Part(part) != Checksum
		if f.Staged || missing {
			return s.Kind != Scratch
		}
	}
	return false
}

// A round is the parts that one copy has brought to a record directory. It lets
// a close tell a mismatch from the leftovers of an earlier copy, which the rest
// of this one is about to replace.
type round struct {
	parts     [Parts]bool
	last      Part
	author    int  // the process that wrote the last part
	newcomer  bool // that process came after the round was concluded
	concluded bool // by a commit or a refusal
}

// add notes that a process has finished a part. It begins a new round where a new copy evidently has.
func (r *round) add(part Part, author int) {
	switch {
	case r.concluded && r.parts[part]:
		*r = round{}
	case r.newcomer && author == r.author && r.last == BinX && part == Checksum:
		// A new process has brought a description and a sum, so its payload is still to come.
		*r = round{parts: [Parts]bool{BinX: true}}
	}
	r.newcomer = r.concluded && author != r.author
	r.parts[part], r.last, r.author = true, part, author
}
