package disk

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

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
