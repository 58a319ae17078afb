package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/qiofs/qiofs/records/errs"
)

// A Publication is the Transaction that writes whole files under temporary names, and seals by renaming them.
type Publication struct {
	paths    []string // the temporary names, the master's first
	finals   []string // the names to be
	stale    []string // files of an old set that the new one has no use for
	replaces bool
	edits    bool // the new file is the old one, changed, and so keeps its extended attributes
}

// Create returns a transaction that makes new files, the master first. None has
// its name before all are whole. A name that is taken, even at the last moment,
// gives an error that wraps fs.ErrExist, and that file is left alone.
func Create(paths ...string) *Publication {
	return &Publication{paths: temporaryNames(paths), finals: paths}
}

// Replace is Create for names that may be taken. A new file inherits the mode of
// the old one. The stale files are removed, but only once the new are on disk.
func Replace(paths, stale []string) *Publication {
	return &Publication{paths: temporaryNames(paths), finals: paths, stale: stale, replaces: true}
}

// Rewrite is Replace for one file whose [Lock] the caller holds. The temporary
// name is always the same, so that [ClearRewrite] finds what a crash leaves.
func Rewrite(path string) *Publication {
	return &Publication{paths: []string{rewriteOf(path)}, finals: []string{path}, replaces: true, edits: true}
}

// ClearRewrite removes the temporary file of a [Rewrite] that was killed.
func ClearRewrite(path string) error { return Rewrite(path).Abandon() }

func rewriteOf(path string) string { return Sibling(path, ".rewrite") }

// CheckNoRewrite is for a file that is missing. It fails if an edit of it is there, which may be its only copy.
func CheckNoRewrite(path string) error {
	if !Exists(rewriteOf(path)) {
		return nil
	}
	return fmt.Errorf("%s is missing, but an interrupted edit left %s: verify that and give it the file's name, or remove it", path, rewriteOf(path))
}

// Publish makes one new file, as [Create] does.
func Publish(path string, fill func(File) error) error { return Create(path).run(fill) }

// Overwrite makes one file, or puts it in the place of another, as [Replace] does.
func Overwrite(path string, fill func(File) error) error {
	return Replace([]string{path}, nil).run(fill)
}

// run takes a publication of one file from start to end.
func (p *Publication) run(fill func(File) error) error {
	for _, step := range []func() error{p.Reserve, func() error { return Fill(p, 0, fill) }, p.Seal} {
		if err := step(); err != nil {
			return errors.Join(err, p.Abandon())
		}
	}
	return nil
}

// Path returns the file in which the master is being written.
func (p *Publication) Path() string { return p.paths[0] }

// Reserve implements Transaction.
func (p *Publication) Reserve() error {
	for i, path := range p.paths {
		if err := p.reserveOne(path, p.finals[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *Publication) reserveOne(path, final string) error {
	old, err := os.Lstat(final)
	perm := fs.FileMode(0o666)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if err := CheckNoRewrite(final); err != nil {
			return err
		}
	case err != nil:
		return err
	case !p.replaces:
		return Taken(final)
	case old.Mode().IsRegular():
		perm = 0o600 // until it has inherited the old one's
	case old.Mode()&fs.ModeSymlink == 0:
		return errs.Invalidf("%s: expected a regular file to replace", final)
	}
	file, err := systemOf(path).Open(path, os.O_CREATE|os.O_EXCL, perm)
	if failed := new(fs.PathError); errors.As(err, &failed) {
		return fmt.Errorf("%s: cannot make a file in its directory: %w", final, failed.Err)
	} else if err != nil {
		return err
	}
	return file.Close()
}

// Open implements Transaction.
func (p *Publication) Open(volume int) (File, error) {
	return systemOf(p.paths[volume]).Open(p.paths[volume], 0, 0)
}

// Seal names the master last, since a set is found by its master.
func (p *Publication) Seal() error {
	for i, path := range p.paths {
		if err := Change(path, func(File) error { return p.inheritAccess(path, p.finals[i]) }); err != nil {
			return err
		}
	}
	if len(p.paths) > 1 && !p.replaces {
		defer p.writeRoll()()
	}
	if err := p.moveOthers(); err != nil {
		return err
	}
	if err := p.move(p.paths[0], p.finals[0]); err != nil {
		return errors.Join(err, p.takeBack(p.finals[1:]))
	}
	return p.syncNames()
}

// moveOthers names all volumes but the master, and waits until those names are on disk.
func (p *Publication) moveOthers() error {
	if len(p.paths) == 1 && len(p.stale) == 0 {
		return nil
	}
	for v := len(p.paths) - 1; v > 0; v-- {
		if err := p.move(p.paths[v], p.finals[v]); err != nil {
			return errors.Join(err, p.takeBack(p.finals[v+1:]))
		}
	}
	if err := errors.Join(removeAll(p.stale), p.syncNames()); err != nil {
		return errors.Join(err, p.takeBack(p.finals[1:]))
	}
	return nil
}

func (p *Publication) move(from, to string) error {
	if p.replaces {
		return systemOf(to).Rename(from, to)
	}
	err := systemOf(to).RenameNew(from, to)
	if errors.Is(err, fs.ErrExist) {
		return Taken(to)
	}
	return err
}

// takeBack removes the volumes of a new set whose master could not follow them.
// If another run has cleared the master away, the names may be that run's by now.
func (p *Publication) takeBack(moved []string) error {
	if p.replaces || !Exists(p.paths[0]) {
		return nil
	}
	return removeAll(moved)
}

func (p *Publication) syncNames() error {
	return systemOf(p.finals[0]).SyncDir(filepath.Dir(p.finals[0]))
}

// Abandon keeps an edit whose file is missing. NFS renames over an open file in two
// steps, and if it stops between them, the edit is all that is left of the file.
func (p *Publication) Abandon() error {
	if p.edits && !Exists(p.finals[0]) {
		return CheckNoRewrite(p.finals[0])
	}
	return removeAll(p.paths)
}

func removeAll(paths []string) (err error) {
	for _, path := range slices.Backward(paths) {
		if Exists(path) {
			err = errors.Join(err, systemOf(path).Remove(path))
		}
	}
	return err
}

// inheritAccess gives a replacement the mode of the file it replaces, and its owner if that is allowed.
func (p *Publication) inheritAccess(path, final string) error {
	old, _ := os.Lstat(final)
	if !p.replaces || old == nil || !old.Mode().IsRegular() {
		return nil
	}
	if p.edits {
		copyAttributes(final, path)
	}
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && os.Chown(path, int(stat.Uid), int(stat.Gid)) != nil {
		_ = os.Chown(path, -1, int(stat.Gid)) // only root can give a file away
	}
	// Some file systems give all files one mode, and refuse every chmod.
	if now, err := os.Stat(path); err == nil && now.Mode() == old.Mode() {
		return nil
	}
	return os.Chmod(path, old.Mode())
}
