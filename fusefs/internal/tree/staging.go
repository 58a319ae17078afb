package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// staging is FILE.staged/. Each mount has a directory of its own there, laid out like the tree.
type staging struct {
	top, own  string
	leftovers []string
}

const maxLeftovers = 100

func StagingOf(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return path + ".staged"
}

func newStaging(path string) staging {
	s := staging{top: StagingOf(path)}
	s.own = filepath.Join(s.top, fmt.Sprintf("%s-%d", time.Now().Format("20060102-150405.000"), os.Getpid()))
	// What cannot be listed is another user's.
	_ = filepath.WalkDir(s.top, func(path string, entry fs.DirEntry, err error) error {
		if len(s.leftovers) == maxLeftovers {
			s.leftovers = append(s.leftovers, "and more in "+s.top)
			return fs.SkipAll
		}
		if err == nil && !entry.IsDir() {
			s.leftovers = append(s.leftovers, path)
		}
		return nil
	})
	return s
}

// prepare returns the place for a file of the tree, in directories that only their owner can enter.
func (s staging) prepare(treePath string) (string, error) {
	if err := os.Mkdir(s.top, 0o700); errors.Is(err, fs.ErrExist) {
		info, err := os.Lstat(s.top)
		if err != nil {
			return "", err
		}
		if !info.IsDir() || info.Sys().(*syscall.Stat_t).Uid != ownUID {
			return "", Refuse(syscall.EACCES, "%s: expected a directory of your own for staging; move it away", s.top)
		}
		if info.Mode().Perm() != 0o700 {
			if err := os.Chmod(s.top, 0o700); err != nil {
				return "", err
			}
		}
	}
	path := filepath.Join(s.own, treePath)
	return path, os.MkdirAll(filepath.Dir(path), 0o700)
}

// prune removes the directories above path that are empty.
func (s staging) prune(path string) {
	for len(path) > len(s.top) && syscall.Rmdir(filepath.Dir(path)) == nil {
		path = filepath.Dir(path)
		if path == s.top {
			return
		}
	}
}

// scratch returns a file with no name.
func (s staging) scratch() (*os.File, error) {
	path, err := s.prepare("scratch")
	if err != nil {
		return nil, err
	}
	defer s.prune(path)
	file, err := os.CreateTemp(filepath.Dir(path), "")
	if err != nil {
		return nil, err
	}
	os.Remove(file.Name())
	return file, nil
}
