// Package rule decides when what was written to a mount commits.
//
// A file system is told of opens, writes, closes and renames, but never that a
// record is finished. The rule infers it: a record directory commits at the
// close, fsync or rename that leaves it changed and complete. docs/editing.md
// says what users see, and the table test here has a row for each case.
//
// A writer is in the middle of writing from its first write or truncation, until
// the process that opened the file closes or fsyncs it after a write, or the last
// duplicate is closed. So neither the close with which a shell sets up a
// redirection, nor that of a child which inherited the file, commits half of it.
// A close fails for a wrong size only if its writer answers for the size: it
// emptied the file or made it exclusively, and has left it open in no other process.
//
// The rule is the pure function [Step]. It touches no file, lock or clock, and
// what /proc tells of a process reaches it as fields of an [Event]. Its user keeps
// a [State] for each thing that commits as a whole, and does what the [Action] says:
//
//	Found, Close -> Commit    the user stores the record, and reports back with
//	Committed or Failed       which gives the answer to the close
package rule

import (
	"fmt"
	"slices"
	"syscall"
)

// Step returns the state after an event, and what to do about it. The old state is left as it was.
func Step(s State, e Event) (State, Action) {
	for part := range s.Files {
		s.Files[part].handles = slices.Clone(s.Files[part].handles)
	}
	action := e.apply(&s)
	return s, action
}

// An Event is a call that changes a file (writing.go), one that may
// commit it (closing.go), or the outcome of a commit (outcome.go).
type Event interface{ apply(*State) Action }

// A Verb is the kind of an Action.
type Verb uint8

const (
	// Wait lets the call succeed, and stores nothing.
	Wait Verb = iota
	// Refuse fails the call with the Action's Err. What is staged stays.
	Refuse
	// Commit stores the files. The next event must be Committed or Failed.
	Commit
)

// An Action is the rule's answer to an event.
type Action struct {
	Verb Verb
	Err  error
	// NewData says that a Commit stores a payload, and not just text.
	NewData bool
}

// A Refusal is an errno and the reason for it.
type Refusal struct {
	Errno  syscall.Errno
	Reason string
}

func (r Refusal) Error() string { return r.Reason }
func (r Refusal) Unwrap() error { return r.Errno }

// Refusef returns a Refusal.
func Refusef(errno syscall.Errno, format string, args ...any) error {
	return Refusal{errno, fmt.Sprintf(format, args...)}
}

// answer is the action of a call that ends with err, which may be nil.
func answer(err error) Action {
	if err == nil {
		return Action{}
	}
	return Action{Verb: Refuse, Err: err}
}
