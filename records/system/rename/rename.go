// Package rename gives a finished file its name without replacing a file that
// took the name meanwhile. No single system call does that on every file
// system: NFS has links but no exclusive rename, and FAT has neither.
package rename

import (
	"errors"
	"io/fs"
	"os"
)

// NoReplace renames a file. If the new name is taken, the error wraps fs.ErrExist.
func NoReplace(from, to string) error {
	for _, move := range []func(from, to string) error{exclusively, byLink} {
		if err := move(from, to); err == nil || errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return byPlaceholder(from, to)
}

func byLink(from, to string) error {
	// NFS may report a failure for a link that it made, when its reply was lost.
	if err := os.Link(from, to); err != nil && !same(from, to) {
		return err
	}
	_ = os.Remove(from) // the file has its name, whatever becomes of the old one
	return nil
}

func same(a, b string) bool {
	first, _ := os.Lstat(a)
	second, _ := os.Lstat(b)
	return os.SameFile(first, second)
}

// byPlaceholder takes the name with an empty file, and then replaces that.
func byPlaceholder(from, to string) error {
	placeholder, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0)
	if err != nil {
		return err
	}
	placeholder.Close()
	if err := os.Rename(from, to); err != nil {
		os.Remove(to)
		return err
	}
	return nil
}

// InProgress reports whether path is the placeholder that [NoReplace] puts there
// for a moment, on a file system that has no better way.
func InProgress(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode() == 0 && info.Size() == 0
}
