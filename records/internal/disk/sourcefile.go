package disk

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/qiofs/qiofs/records/errs"
)

// A regularFile is the Source of a whole file on disk.
type regularFile struct {
	path   string   // absolute, since a server changes its directory
	file   *os.File // nil after Rest
	opened Version
}

// OpenSource opens a regular file. It does not block on a named pipe.
func OpenSource(path string) (Source, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	f := &regularFile{path: absolute, file: file}
	switch info, statErr := file.Stat(); {
	case statErr != nil:
		err = statErr
	case info.IsDir():
		err = IsADirectory(path)
	case !info.Mode().IsRegular():
		err = errs.NotLatticef("%s: expected a regular file, found a pipe or a device", path)
	default:
		f.opened, err = versionOf(file)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return f, nil
}

// IsADirectory is the error for a directory that was given in the place of a lattice file.
func IsADirectory(path string) error {
	return errs.NotLatticef("%s %w: name one of the lattice files in it", path, syscall.EISDIR)
}

func (f *regularFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.file != nil {
		return f.file.ReadAt(p, offset)
	}
	file, err := os.OpenFile(f.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if now, err := versionOf(file); err != nil || !now.SameFile(f.opened) {
		return 0, f.replaced()
	}
	return file.ReadAt(p, offset)
}

// Version fails if the file has neither a descriptor nor its name.
func (f *regularFile) Version() (Version, error) {
	if f.file != nil {
		return versionOf(f.file)
	}
	now, err := VersionAt(f.path)
	if err == nil && !now.SameFile(f.opened) {
		err = f.replaced()
	}
	return now, err
}

func (f *regularFile) replaced() error {
	return fmt.Errorf("%s: %w: another program replaced it", f.path, errs.ErrChanged)
}

func (f *regularFile) Displaced() bool {
	now, err := VersionAt(f.path)
	return err != nil || !now.SameFile(f.opened)
}

func (f *regularFile) Descriptor() (*os.File, int64) { return f.file, 0 }

func (f *regularFile) Rest() {
	f.file.Close()
	f.file = nil
}

func (f *regularFile) Close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}
