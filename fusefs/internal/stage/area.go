// Package stage keeps written files on disk until they are committed.
//
// They wait in FILE.staged/, beside the file that they are for, so that they are
// on the same disk and outlive a crash: after mv they may be the only copy. Each
// mount has a directory of its own there, laid out like its tree. A staged [File]
// also knows which of its bytes were written, since a gap reads like zeros.
//
// Goroutines may share an Area or a File.
package stage

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	suffix       = ".staged"
	maxName      = 255
	maxLeftovers = 100
)

// DirOf returns the directory in which writes to a file are staged.
func DirOf(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir, name := filepath.Split(path)
	if len(name+suffix) > maxName {
		// The sum keeps apart long names that begin alike.
		sum := fmt.Sprintf("~%08x", crc32.ChecksumIEEE([]byte(name)))
		name = strings.ToValidUTF8(name[:maxName-len(sum+suffix)], "") + sum
	}
	return dir + name + suffix
}

// An Area is one mount's part of a staging directory. It is on disk only while it holds something.
type Area struct {
	top, own  string
	leftovers []string
	closing   sync.WaitGroup // large files that are being freed

	mu sync.Mutex // keeps a directory from being pruned while a file is put in it
}

// NewArea returns an empty Area for the file at path.
func NewArea(path string) *Area {
	a := &Area{top: DirOf(path)}
	a.own = filepath.Join(a.top, fmt.Sprintf("%s-%d", time.Now().Format("20060102-150405.000"), os.Getpid()))
	// What cannot be listed is another user's.
	_ = filepath.WalkDir(a.top, func(path string, entry fs.DirEntry, err error) error {
		if len(a.leftovers) == maxLeftovers {
			a.leftovers = append(a.leftovers, "and more in "+a.top)
			return fs.SkipAll
		}
		if err == nil && !entry.IsDir() && !isRemoved(entry.Name()) {
			a.leftovers = append(a.leftovers, path)
		}
		return nil
	})
	return a
}

// isRemoved reports whether a name is what NFS or FUSE calls a removed file that is still open.
func isRemoved(name string) bool {
	return strings.HasPrefix(name, ".nfs") || strings.HasPrefix(name, ".fuse_hidden")
}

// Leftovers returns the files that earlier mounts had left when the Area was made.
func (a *Area) Leftovers() []string { return a.leftovers }

// Close removes the Area's directories, unless they hold files.
func (a *Area) Close() {
	a.closing.Wait()
	var dirs []string
	_ = filepath.WalkDir(a.own, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, path)
		}
		return nil
	})
	for _, dir := range dirs {
		a.prune(dir)
	}
}

// place calls put with the path on disk for a path of the tree, once its directories are there.
func (a *Area) place(treePath string, put func(path string) error) error {
	path := filepath.Join(a.own, treePath)
	a.mu.Lock()
	err := a.makeOwn()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = put(path)
	}
	a.mu.Unlock()
	if err != nil {
		a.prune(filepath.Dir(path))
	}
	return err
}

// makeOwn makes the Area's directory, in a staging directory that only its owner can enter.
func (a *Area) makeOwn() error {
	if _, err := os.Lstat(a.own); err == nil {
		return nil
	}
	err := os.Mkdir(a.top, 0o700)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	foreign := fmt.Errorf("%s: expected a directory of your own for staging; move it away: %w", a.top, syscall.EACCES)
	top, err := os.Lstat(a.top)
	if err != nil || !top.IsDir() {
		return foreign
	}
	// NFS may store us under another user's number, so compare with something that we make.
	if err := os.Mkdir(a.own, 0o700); errors.Is(err, fs.ErrPermission) {
		return foreign
	} else if err != nil {
		return err
	}
	if own, err := os.Lstat(a.own); err != nil || ownerOf(own) != ownerOf(top) {
		return errors.Join(foreign, os.Remove(a.own))
	}
	_ = os.Chmod(a.top, 0o700) // some file systems have no modes, and our own directory is private anyway
	return nil
}

func ownerOf(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Uid }

// prune removes dir and those above it, as far as they are empty.
func (a *Area) prune(dir string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for ; len(dir) >= len(a.top); dir = filepath.Dir(dir) {
		if err := syscall.Rmdir(dir); err != nil && !errors.Is(err, syscall.ENOENT) {
			return
		}
	}
}

// tidy prunes the directory that a file was removed from. A network file system
// may keep that file under a hidden name for a moment after its last close.
func (a *Area) tidy(dir string) {
	for pause := time.Millisecond; pause < 200*time.Millisecond && holdsOnlyRemoved(dir); pause *= 2 {
		time.Sleep(pause)
	}
	a.prune(dir)
}

func holdsOnlyRemoved(dir string) bool {
	handle, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer handle.Close()
	names, _ := handle.Readdirnames(2) // an error leaves none
	return len(names) == 1 && isRemoved(names[0])
}
