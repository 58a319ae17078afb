package ensemble

import (
	"container/list"
	"errors"
	"io/fs"
	"sync"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records/report/plain"
	"github.com/qiofs/qiofs/records/survey"
)

// A member is one path of an ensemble, while its file is open.
type member struct {
	ensemble *Ensemble
	path     string

	// These belong to Ensemble.mu.
	place         *list.Element
	users, weight int

	mu            sync.RWMutex // held for reading while version is in use
	version       *version
	trusted       time.Time // until when version is not compared with the disk
	hasComplained bool      // that a single file is no longer followed
}

// A version is the tree of a file as it was when it was opened.
type version struct {
	root     tree.Directory
	tree     *tree.Tree // nil if it could not be opened
	failure  error
	identity uint64 // of its volumes on disk
	serial   uint64 // new at each opening, so that the kernel serves no page that an earlier one verified
	base     uint64 // of the inode numbers of its regular files
}

func (m *member) use(use func(*version) error) error {
	if err := m.refresh(); err != nil {
		return err
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	return use(m.version)
}

// refresh opens the file if it is not open, or has changed.
func (m *member) refresh() error {
	m.mu.RLock()
	isTrusted := time.Now().Before(m.trusted)
	m.mu.RUnlock()
	if isTrusted {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	start := time.Now()
	if start.Before(m.trusted) {
		return nil
	}
	if m.version == nil || m.version.isOutdated() {
		if err := m.reopen(); err != nil {
			return err
		}
	}
	// Looking takes at most a tenth of the time, so a small file is followed at
	// once, and a large one that never stops growing can still be read.
	m.trusted = time.Now().Add(min(9*time.Since(start), time.Second/2))
	return nil
}

func (m *member) reopen() error {
	e := m.ensemble
	mustStay := e.single && m.version != nil
	if mustStay && !m.version.hasOnlyGrown() {
		m.complain("it was replaced, removed or rewritten")
		return nil
	}
	next := e.open(m.path)
	switch {
	case mustStay && (next.tree == nil || next.identity != m.version.identity):
		next.close()
		m.complain("it cannot be opened again")
		return nil
	case isOutOfDescriptors(next.failure):
		return next.failure // that says nothing of the file
	case errors.Is(next.failure, fs.ErrNotExist):
		e.removals.Add(1)
	}
	m.version.close()
	m.version, m.hasComplained = next, false
	e.reweigh(m, next.weight())
	return nil
}

func (m *member) complain(reason string) {
	if !m.hasComplained {
		m.ensemble.logf("%s: %s; the mount keeps to the file that it had open", plain.Line(m.path), reason)
	}
	m.hasComplained = true
}

// outdated returns the version if it is outdated, and else nil. It is for the
// sweep, which does not wait for a file that is being indexed.
func (m *member) outdated() *version {
	if !m.mu.TryRLock() {
		return nil
	}
	defer m.mu.RUnlock()
	if m.version == nil || !m.version.isOutdated() {
		return nil
	}
	if t := m.version.tree; t != nil && stampOf(t.File().Paths()) == (stamp{}) {
		m.ensemble.removals.Add(1)
	}
	return m.version
}

func (m *member) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.version.close()
	m.version = nil
}

// open returns a broken version if the file cannot be opened.
func (e *Ensemble) open(path string) *version {
	t, err := tree.Open(path, e.options)
	if err != nil {
		return &version{root: broken{err, time.Now()}, failure: err, base: e.numbers.ofTree(path)}
	}
	stamp := stampOf(t.File().Paths())
	return &version{root: t.Root(), tree: t, identity: stamp.identity, serial: e.openings.Add(1), base: e.numbers.ofVersion(path, stamp)}
}

func (v *version) isOutdated() bool {
	return v.tree == nil || v.tree.File().Outdated()
}

// hasOnlyGrown reports whether the path still leads to the same file, which still has the records it had.
func (v *version) hasOnlyGrown() bool {
	_, err := v.tree.File().XML() // any read fails once the metadata has changed
	return err == nil && stampOf(v.tree.File().Paths()).identity == v.identity
}

// weight lets only one file at a time keep temporary space, besides those that readers hold.
func (v *version) weight() int {
	if v.tree == nil {
		return 1
	}
	if survey.TakesTemporarySpace(v.tree.File()) {
		return maxWeight
	}
	return 1 + v.tree.File().RawCount()/1024 + len(v.tree.File().Paths())/16
}

func (v *version) close() {
	if v != nil && v.tree != nil {
		_ = v.tree.Close() // nothing was written
	}
}

// broken stands for a file that cannot be opened. It shows only a status that says why.
type broken struct {
	reason error
	since  time.Time
}

func (b broken) Stat() (tree.Attributes, error) {
	return tree.NewAttributes(tree.InoRoot, tree.ReadOnlyDirMode, b.since), nil
}

func (b broken) List() ([]tree.Entry, error) {
	return []tree.Entry{{Name: "status", Ino: tree.InoStatus}}, nil
}

func (b broken) Lookup(name string, _ tree.Caller) (tree.Node, error) {
	if name != "status" {
		return nil, syscall.ENOENT
	}
	return tree.NewReport(tree.InoStatus, b.since, func() ([]byte, error) {
		return []byte(plain.Line(b.reason.Error()) + "\n"), nil
	}), nil
}
