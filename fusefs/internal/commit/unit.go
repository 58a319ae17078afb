package commit

import (
	"errors"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/records/errs"
)

// A Unit is files that commit together: those of a Record, or one file alone.
// The zero Unit has no files, and serves as a lease on the names of a directory.
type Unit struct {
	state  *rule.State // replaced and never altered
	files  [rule.Parts]*File
	record *Record    // if it is one
	raw    *rawTarget // if it is a physical record

	lease  *Change
	writes int // under way
}

// Units that nobody has written to share their states, since a walk makes very many.
var newStates, storedStates = statesAtFirst(false), statesAtFirst(true)

func statesAtFirst(stored bool) (states [rule.Record + 1]rule.State) {
	for kind := range states {
		states[kind] = rule.New(rule.Kind(kind), stored)
	}
	return states
}

func newUnit(kind rule.Kind, stored bool) Unit {
	if stored {
		return Unit{state: &storedStates[kind]}
	}
	return Unit{state: &newStates[kind]}
}

// A Slot says what a file is: its unit, and its part there.
type Slot struct {
	unit *Unit
	part rule.Part
}

// Alone returns the Slot of a scratch file, of an array, or (as a Text) of the file's XML.
func Alone(kind rule.Kind, stored bool) Slot { return Slot{new(newUnit(kind, stored)), rule.Only} }

// Raw returns the Slot of the text that is physical record n now.
func (e *Engine) Raw(n int, stored bool) Slot {
	s := Alone(rule.Text, stored)
	s.unit.raw = &rawTarget{n, e.shifts}
	return s
}

// Unit returns what a Change must lease to alter the Slot.
func (s Slot) Unit() *Unit { return s.unit }

// Kind returns the kind of the Slot's unit.
func (s Slot) Kind() rule.Kind { return s.unit.state.Kind }

// IsBusy reports whether a change or a write is under way.
func (u *Unit) IsBusy() bool { return u.lease != nil || u.writes > 0 }

// Waits says why the unit is not committed yet.
func (u *Unit) Waits() string { return u.state.Waits() }

func (u *Unit) step(e rule.Event) rule.Action {
	next, action := rule.Step(*u.state, e)
	u.state = &next
	return action
}

// judge puts an event that may commit to the rule, does what that says, and returns the answer to the call.
func (u *Unit) judge(c *Change, e rule.Event) error {
	action := u.step(e)
	if action.Verb == rule.Commit {
		action = u.step(outcomeOf(u.commit(c, action.NewData), action.NewData))
	}
	switch {
	case action.Err == nil:
		return nil
	case u.record != nil:
		return Named(u.record.folder.Path(), action.Err)
	default:
		return u.files[rule.Only].named(action.Err)
	}
}

func (u *Unit) commit(c *Change, newData bool) error {
	switch only := u.files[rule.Only]; u.state.Kind {
	case rule.Record:
		return u.record.commit(c, newData)
	case rule.Array:
		return only.commitArray(c)
	default:
		return only.commitText(c)
	}
}

// outcomeOf turns the result of a commit into the rule's next event.
func outcomeOf(err error, newData bool) rule.Event {
	if err == nil {
		return rule.Committed{NewData: newData}
	}
	mismatch := errors.Is(err, errs.ErrChecksum) && !errors.Is(err, errs.ErrDamaged)
	return rule.Failed{Err: err, Mismatch: mismatch, Postponed: errors.Is(err, errAwaitsXML)}
}
