// Package ensemble shows files that other programs may change, read-only: a
// directory of them, or a single one. It decides which are open, and when one
// has to be opened again. A set whose name another file has appears as its first volume.
//
// The kernel remembers a node for as long as it likes, so a node here holds
// only a path, and finds its tree anew for each call. A directory follows
// whatever file has that path. A regular file belongs to one version of it,
// and fails with ESTALE once that is gone, upon which Linux looks the name up again.
//
// The order of locks is directory.mu, member.mu, Ensemble.mu. A member's lock
// is held while its file is indexed, which delays nobody but that file's users.
// Ensemble.mu is never held during disk work.
package ensemble

import (
	"container/list"
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records/survey"
)

const (
	// maxWeight is how much stays open at once, besides what readers hold.
	// A file weighs 1, and more with many records or volumes.
	maxWeight = 256
	// sweepInterval bounds how long a removed file's space is held.
	sweepInterval = time.Second
)

// An Ensemble is the files that one mount shows.
type Ensemble struct {
	root     tree.Directory
	options  tree.Options
	single   bool // the root is one file's tree
	capacity int
	numbers  numbering
	openings atomic.Uint64
	// removals counts the files that were found gone, so that listings are made again.
	removals atomic.Int64

	mu      sync.Mutex
	members map[string]*member
	recent  list.List // of members, the latest used first
	weight  int
	sweeper *time.Timer // nil while nothing is open
}

func newEnsemble(options tree.Options) *Ensemble {
	// Most descriptors are left for readers, listings and the volumes of a set.
	return &Ensemble{options: options, capacity: min(maxWeight, host.MaxOpenFiles()/4), members: map[string]*member{}}
}

// OpenDirectory shows each lattice file under dir as a tree. Nothing under the mount point is touched.
func OpenDirectory(dir string, options tree.Options) *Ensemble {
	e := newEnsemble(options)
	e.root = &directory{ensemble: e, path: dir, ino: e.numbers.ofDirectory(dir) | tree.InoRoot}
	return e
}

// OpenFile shows one file or volume set, and follows appends to it. It does not
// follow its name to another file: after an edit, a record's number may be another's.
func OpenFile(path string, options tree.Options) (*Ensemble, error) {
	e := newEnsemble(options)
	e.single = true
	e.root = e.memberRoot(path)
	return e, e.use(path, func(v *version) error { return v.failure })
}

// Root returns the top of what is shown.
func (e *Ensemble) Root() tree.Directory { return e.root }

// Notes returns what a single file has to say about the way it was opened, or what is wrong with an archive.
func (e *Ensemble) Notes() (notes []string) {
	switch root := e.root.(type) {
	case memberDir:
		_ = e.use(root.file, func(v *version) error { notes = append(v.tree.Notes(), v.tree.BasisNotes()...); return nil })
	case *directory:
		if err := survey.Ending(root.path); err != nil {
			notes = []string{err.Error()}
		}
	}
	return notes
}

// use runs a function on the present version of a file, which it opens if need be.
func (e *Ensemble) use(path string, use func(*version) error) error {
	m := e.enter(path)
	defer e.leave(m)
	err := m.use(use)
	if isOutOfDescriptors(err) {
		e.closeIdle(func(*member) bool { return true })
		err = m.use(use)
	}
	return err
}

func isOutOfDescriptors(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

func (e *Ensemble) enter(path string) *member {
	e.mu.Lock()
	defer e.mu.Unlock()
	m := e.members[path]
	if m == nil {
		m = &member{ensemble: e, path: path}
		m.place = e.recent.PushFront(m)
		e.members[path] = m
	}
	e.recent.MoveToFront(m.place)
	m.users++
	if e.sweeper == nil && !e.single {
		e.sweeper = time.AfterFunc(sweepInterval, e.sweep)
	}
	return m
}

func (e *Ensemble) leave(m *member) {
	e.mu.Lock()
	m.users--
	isFull := e.weight > e.capacity
	e.mu.Unlock()
	if isFull {
		// The latest stays, however heavy.
		e.closeIdle(func(other *member) bool { return e.weight > e.capacity && other != m })
	}
}

// reweigh records what a member's new version weighs.
func (e *Ensemble) reweigh(m *member, weight int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.weight += weight - m.weight
	m.weight = weight
}

// closeIdle closes the idle members that should go, asking about the least recently used first.
func (e *Ensemble) closeIdle(should func(*member) bool) {
	var leaving []*member
	e.mu.Lock()
	for place := e.recent.Back(); place != nil; {
		m := place.Value.(*member)
		place = place.Prev()
		if m.users == 0 && should(m) {
			e.recent.Remove(m.place)
			delete(e.members, m.path)
			e.weight -= m.weight
			leaving = append(leaving, m)
		}
	}
	e.mu.Unlock()
	for _, m := range leaving {
		m.close()
	}
}

// sweep closes the files that were replaced or removed, which gives their space back.
func (e *Ensemble) sweep() {
	e.mu.Lock()
	open := make([]*member, 0, len(e.members))
	for _, m := range e.members {
		open = append(open, m)
	}
	e.mu.Unlock()
	outdated := map[*member]*version{}
	for _, m := range open {
		outdated[m] = m.outdated()
	}
	// An idle member's version stands still. It is nil only if descriptors ran out, and then goes too.
	e.closeIdle(func(m *member) bool { return m.version == outdated[m] })

	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.members) == 0 {
		e.sweeper = nil
	} else {
		e.sweeper.Reset(sweepInterval)
	}
}

// Close closes every file. Readers that are still open keep theirs.
func (e *Ensemble) Close() error {
	e.closeIdle(func(*member) bool { return true })
	return nil
}

// avoids reports whether a path leads into the mount. A server that looked there would wait for itself.
func (e *Ensemble) avoids(path string) bool {
	point := e.options.MountPoint
	return point != "" && host.ResolveOutside(path, point) == point
}

func (e *Ensemble) logf(format string, args ...any) {
	if e.options.Log != nil {
		e.options.Log.Printf(format, args...)
	}
}
