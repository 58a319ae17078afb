package board

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/qiofs/qiofs/records/internal/disk"
)

// link is replaced by tests, to play a file system that has no hard links.
var link = os.Link

// entryFile holds the text of an entry that is a directory.
const entryFile = "entry"

// A preparedEntry is on disk in its member's directory, where no other member looks.
type preparedEntry struct {
	path    string
	wrapped bool // path is a directory with entryFile
}

func (m *Member) prepare(entry any) (*preparedEntry, error) {
	text, err := json.Marshal(entry)
	if err != nil {
		return nil, err
	}
	name := rand.Text()
	BeforeChange()
	return &preparedEntry{path: m.own(name)}, m.writeOwn(name, text, true)
}

// publish gives the entry its name, and reports false if that is taken.
func (e *preparedEntry) publish(name string) (bool, error) {
	BeforeChange()
	if e.wrapped {
		return e.move(name)
	}
	switch err := link(e.path, name); {
	case errors.Is(err, syscall.EPERM) || errors.Is(err, errors.ErrUnsupported):
		if err := e.wrap(); err != nil {
			return false, orGone(err)
		}
		return e.move(name)
	case !errors.Is(err, fs.ErrExist):
		return err == nil, orGone(err)
	}
	// If NFS loses its answer it links again, and then finds its own work in the way.
	mine, err := os.Stat(e.path)
	if err != nil {
		return false, orGone(err)
	}
	found, err := os.Stat(name)
	return err == nil && os.SameFile(mine, found), nil
}

func (e *preparedEntry) wrap() error {
	file := e.path
	e.path, e.wrapped = file+".d", true
	if err := os.Mkdir(e.path, 0o777); err != nil {
		return err
	}
	if err := os.Rename(file, filepath.Join(e.path, entryFile)); err != nil {
		return err
	}
	return disk.Real{}.SyncDir(e.path)
}

// move relies on this: a directory can be renamed neither onto a file nor onto
// a directory that holds one. It takes more calls than a link does.
func (e *preparedEntry) move(name string) (bool, error) {
	err := syscall.Rename(e.path, name)
	if errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOTDIR) {
		return false, nil
	}
	return err == nil, orGone(err)
}

func readEntry(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, syscall.EISDIR) {
		return os.ReadFile(filepath.Join(path, entryFile))
	}
	return text, err
}
