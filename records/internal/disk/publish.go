package disk

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/records/errs"
)

// publishing writes whole files under temporary names, and seals by renaming them.
type publishing struct {
	Finals   []string // the names to be
	Stale    []string // files of an old set that the new one has no use for
	Replaces bool

	edits bool // the new file is the old one, changed, and so keeps its extended attributes
}

// Create returns a transaction that makes new files, the master first. None has
// its name before all are whole. A name that is taken, even at the last moment,
// gives an error that wraps fs.ErrExist, and that file is left alone.
func Create(paths ...string) *Transaction {
	return &Transaction{paths: temporaryNames(paths), procedure: &publishing{Finals: paths}}
}

// Replace is Create for names that may be taken. A new file inherits the mode of
// the old one. The stale files are removed, but only once the new are on disk.
func Replace(paths, stale []string) *Transaction {
	return &Transaction{paths: temporaryNames(paths), procedure: &publishing{Finals: paths, Stale: stale, Replaces: true}}
}

// Rewrite is Replace for one file whose [Lock] the caller holds. The temporary
// name is always the same, so that [ClearRewrite] finds what a crash leaves.
func Rewrite(path string) *Transaction {
	return &Transaction{paths: []string{rewriteOf(path)}, procedure: &publishing{Finals: []string{path}, Replaces: true, edits: true}}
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
func Publish(path string, fill func(File) error) error { return Create(path).runOne(fill) }

// Overwrite makes one file, or puts it in the place of another, as [Replace] does.
func Overwrite(path string, fill func(File) error) error {
	return Replace([]string{path}, nil).runOne(fill)
}

func (t *Transaction) runOne(fill func(File) error) error {
	return t.Run(func() error { return t.Fill(0, fill) })
}

// Scratch returns a file in dir that has no name, so that nothing is left of it after a crash.
func Scratch(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, partialPrefix)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

const maxName = 255

// Sibling returns the hidden name ".NAME" plus suffix, beside a file. Where that
// would be too long, the end of NAME gives way to a hash of it.
func Sibling(path, suffix string) string {
	dir, name := filepath.Split(path)
	if room := maxName - len(".") - len(suffix); len(name) > room {
		hash := sha256.Sum256([]byte(name))
		name = fmt.Sprintf("%s~%x", strings.ToValidUTF8(name[:room-17], ""), hash[:8])
	}
	return dir + "." + name + suffix
}

// Exists reports whether a name is taken, if only by a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Taken is the error for a new file whose name is in use.
func Taken(path string) error {
	return fmt.Errorf("%s: %w: remove it, or choose another name", path, fs.ErrExist)
}

func (p *publishing) reserve(paths []string) error {
	for i, path := range paths {
		if err := p.reserveOne(path, p.Finals[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *publishing) reserveOne(path, final string) error {
	old, err := os.Lstat(final)
	perm := fs.FileMode(0o666)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if err := CheckNoRewrite(final); err != nil {
			return err
		}
	case err != nil:
		return err
	case !p.Replaces:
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

func (p *publishing) open(paths []string, volume int) (File, error) {
	return systemOf(paths[volume]).Open(paths[volume], 0, 0)
}

// seal names the master last, since a set is found by its master.
func (p *publishing) seal(paths []string) error {
	for i, path := range paths {
		if err := Change(path, func(File) error { return p.inheritAccess(path, p.Finals[i]) }); err != nil {
			return err
		}
	}
	if err := p.moveOthers(paths); err != nil {
		return err
	}
	if err := p.move(paths[0], p.Finals[0]); err != nil {
		return errors.Join(err, p.takeBack(p.Finals[1:]))
	}
	return p.syncNames()
}

func (p *publishing) moveOthers(paths []string) error {
	if len(paths) == 1 && len(p.Stale) == 0 {
		return nil
	}
	for v := len(paths) - 1; v > 0; v-- {
		if err := p.move(paths[v], p.Finals[v]); err != nil {
			return errors.Join(err, p.takeBack(p.Finals[v+1:]))
		}
	}
	if err := errors.Join(removeAll(p.Stale), p.syncNames()); err != nil {
		return errors.Join(err, p.takeBack(p.Finals[1:]))
	}
	return nil
}

func (p *publishing) move(from, to string) error {
	if p.Replaces {
		return systemOf(to).Rename(from, to)
	}
	err := systemOf(to).RenameNew(from, to)
	if errors.Is(err, fs.ErrExist) {
		return Taken(to)
	}
	return err
}

// takeBack removes the volumes of a new set whose master could not follow them.
func (p *publishing) takeBack(moved []string) error {
	if p.Replaces {
		return nil
	}
	return removeAll(moved)
}

func (p *publishing) syncNames() error {
	return systemOf(p.Finals[0]).SyncDir(filepath.Dir(p.Finals[0]))
}

// abandon keeps an edit whose file is missing. NFS renames over an open file in two
// steps, and if it stops between them, the edit is all that is left of the file.
func (p *publishing) abandon(paths []string) error {
	if p.edits && !Exists(p.Finals[0]) {
		return CheckNoRewrite(p.Finals[0])
	}
	return removeAll(paths)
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
func (p *publishing) inheritAccess(path, final string) error {
	old, _ := os.Lstat(final)
	if !p.Replaces || old == nil || !old.Mode().IsRegular() {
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
