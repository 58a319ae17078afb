package tree

import (
	"slices"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
)

// A unit is files that commit together: those of a record directory, or one
// file alone. Each folder has one too, whose lease is the right to change its names.
type unit struct {
	state  *rule.State // replaced and never altered
	record *recordDir  // if it is one
	lease  *lease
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

func newUnit(kind rule.Kind, stored bool) unit {
	if stored {
		return unit{state: &storedStates[kind]}
	}
	return unit{state: &newStates[kind]}
}

func (u *unit) isBusy() bool { return u.lease != nil || u.writes > 0 }

func (u *unit) step(e rule.Event) rule.Action {
	next, action := rule.Step(*u.state, e)
	u.state = &next
	return action
}

// change runs a call that alters the tree, with the lock and a lease on the units
// that it needs. Which those are is asked again after each wait, since a rename
// takes a file to another unit. An error with a reason goes to status.
func (t *Tree) change(needs func() []*unit, run func() error) error {
	if t.writer == nil {
		return syscall.EROFS
	}
	t.begin()
	defer t.end()
	for slices.ContainsFunc(needs(), (*unit).isBusy) {
		t.idle.Wait()
	}
	defer t.giveUp(new(lease).take(needs()...))
	return t.errors.report(run())
}

func (t *Tree) begin() {
	t.mu.Lock()
	t.active++
}

func (t *Tree) end() {
	t.active--
	t.idle.Broadcast()
	t.mu.Unlock()
}

// A lease is the units that one change has to itself.
type lease struct{ units []*unit }

// take adds units that are not busy, such as those that the change has just made.
func (c *lease) take(units ...*unit) *lease {
	for _, u := range units {
		u.lease = c
	}
	c.units = append(c.units, units...)
	return c
}

// giveUp ends a lease, once the chores are done.
func (t *Tree) giveUp(c *lease) {
	t.doChores()
	for _, u := range c.units {
		u.lease = nil
	}
	t.idle.Broadcast()
}

func (t *Tree) doChores() {
	if len(t.chores) > 0 {
		_ = t.unlocked(func() error { return nil })
	}
}

// unlocked runs disk work of a change, while others use the tree. The change's leases stay.
func (t *Tree) unlocked(work func() error) error {
	chores := t.chores
	t.chores = nil
	t.mu.Unlock()
	defer t.mu.Lock()
	for _, chore := range chores {
		chore()
	}
	return work()
}

// later puts off disk work until the change next drops the lock, so that readers
// never see the tree half altered. Chores run in order, and before the change returns.
func (t *Tree) later(chore func()) { t.chores = append(t.chores, chore) }

// awaitIdle waits for the changes that are under way, among them commits that a release began.
func (t *Tree) awaitIdle() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.active > 0 {
		t.idle.Wait()
	}
}
