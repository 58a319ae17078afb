package commit

import (
	"slices"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/host"
)

// A Caller is who is behind a call. Its zero value is somebody unknown.
type Caller struct {
	Thread   int
	UID, GID uint32
	// Process is filled in only for opens for writing, and for the closes and fsyncs of such files.
	Process host.Process
}

// A Change is one call that alters something. It holds the lock, and a lease on some units.
type Change struct {
	engine *Engine
	by     Caller
	units  []*Unit
	chores []func()
}

// Change runs a call with a lease on the units that it needs. Which those are is
// asked again after each wait, since a rename takes a file to another unit.
func (e *Engine) Change(by Caller, needs func() []*Unit, run func(*Change) error) error {
	if e.writer == nil {
		return syscall.EROFS
	}
	c := e.begin(by)
	defer c.end()
	for slices.ContainsFunc(needs(), (*Unit).IsBusy) {
		e.waiting++
		e.idle.Wait()
		e.waiting--
	}
	c.Take(needs()...)
	return e.failed(run(c))
}

func (e *Engine) failed(err error) error {
	if err != nil {
		e.options.Failed(err)
	}
	return err
}

func (e *Engine) begin(by Caller) *Change {
	e.options.Lock.Lock()
	e.active++
	return &Change{engine: e, by: by}
}

func (c *Change) end() {
	c.giveUp()
	c.engine.active--
	c.engine.options.Lock.Unlock()
}

// Take leases units that are not busy, such as those that the change has just made.
func (c *Change) Take(units ...*Unit) {
	for _, u := range units {
		u.lease = c
	}
	c.units = append(c.units, units...)
}

// giveUp ends the lease, once the chores are done.
func (c *Change) giveUp() {
	if len(c.chores) > 0 {
		_ = c.unlocked(func() error { return nil })
	}
	for _, u := range c.units {
		u.lease = nil
	}
	c.units = nil
	c.engine.idle.Broadcast()
}

// unlocked runs disk work while others use the names.
func (c *Change) unlocked(work func() error) error {
	c.engine.options.Lock.Unlock()
	defer c.engine.options.Lock.Lock()
	for _, chore := range c.chores {
		chore()
	}
	c.chores = nil
	return work()
}

// later puts off disk work until the change next drops the lock, so that readers
// never see the names half altered. Chores run in order, and before the change ends.
func (c *Change) later(chore func()) { c.chores = append(c.chores, chore) }

// Go runs work that will make a Change, in the background. Settle waits for it from now on.
func (e *Engine) Go(work func()) {
	e.active++
	go func() {
		work()
		e.options.Lock.Lock()
		(&Change{engine: e}).end()
	}()
}

// Settle waits for the changes that are under way. The kernel tells of a last close late, and waits for no commit that follows it.
func (e *Engine) Settle() {
	e.options.Lock.Lock()
	defer e.options.Lock.Unlock()
	for e.active > 0 {
		e.idle.Wait()
	}
}
