package tree

import (
	"slices"
	"syscall"
	"time"
)

// A detour lets an rmdir or a rename take long without blocking its directory.
//
// Linux locks the directory for all of such a call, so nobody could list records/
// while a removal copies the file. But it tries a call that fails with ESTALE once
// more, starting with the walk along its path, when it holds no lock. So the first
// try starts the work and fails, the walk waits for the work, and the second try
// collects the result. To that one thread, the names stay as they were meanwhile.
type detour struct {
	names  []nameIn
	before []Node // what each name stood for, or nil
	done   chan struct{}
	err    error
}

type nameIn struct {
	folder *folder
	name   string
}

// A thread that is killed never comes for its result.
const detourLife = time.Minute

// takeDetour runs a change to some names, by a detour if it may take long. It takes the lock.
func (t *Tree) takeDetour(by Caller, names []nameIn, isLong func() bool, change func() error) error {
	t.mu.Lock()
	d := t.detours[by.Thread]
	delete(t.detours, by.Thread)
	switch {
	case d != nil && slices.Equal(d.names, names):
		t.mu.Unlock()
		<-d.done
		return d.err
	case !t.engine.Writable() || by.Thread == 0 || !isLong():
		t.mu.Unlock()
		return change()
	}
	defer t.mu.Unlock()
	d = &detour{names: names, done: make(chan struct{})}
	for _, n := range names {
		d.before = append(d.before, n.folder.nodeOf(n.name, 0, by))
	}
	t.detours[by.Thread] = d
	t.engine.Go(func() { t.runDetour(d, by.Thread, change) })
	return syscall.ESTALE
}

// runDetour does the work, and forgets its result after a while.
func (t *Tree) runDetour(d *detour, thread int, change func() error) {
	d.err = change()
	close(d.done)
	time.AfterFunc(detourLife, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.detours[thread] == d {
			delete(t.detours, thread)
		}
	})
}

// followDetour is a Lookup's part in a detour. For one of the names that change it
// returns the old node. For a name on the way there, it waits until the work is done.
// It takes the lock.
func (t *Tree) followDetour(by Caller, name nameIn) (before Node, isChanging bool) {
	t.mu.Lock()
	d := t.detours[by.Thread]
	t.mu.Unlock()
	if d == nil {
		return nil, false
	}
	if i := slices.Index(d.names, name); i >= 0 {
		return d.before[i], true
	}
	<-d.done
	return nil, false
}
