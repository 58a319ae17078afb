// Package disktest is a disk.System for tests. It passes calls on to real files
// in one directory, fails the one that it is told to, and keeps track of what a
// loss of power could leave.
package disktest

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/qiofs/qiofs/records/internal/disk"
)

// ErrInjected is the error of a call that was made to fail.
var ErrInjected = errors.New("injected fault")

// A Mode is the way in which a call fails.
type Mode int

// The modes.
const (
	Once    Mode = iota
	Halfway      // a write is short; a sync or truncation takes effect
	ForGood      // every later call fails too, as if the process were killed
	Modes        // how many there are
)

// A Disk simulates the directory that it was diverted to. Set its fields only while no call is under way.
type Disk struct {
	// Calls counts the calls. The one numbered FailAt fails, unless that is negative.
	Calls, FailAt int
	Mode          Mode
	// Syncs counts the calls that wait for the disk.
	Syncs int
	// BeforeCall, if not nil, runs before each call. It may use Crashes.
	BeforeCall func()

	mu                  sync.Mutex
	names, durableNames map[string]*inode
}

// Divert takes over a directory whose files are all on disk, until undo is called.
func Divert(dir string) (d *Disk, undo func()) {
	d = &Disk{names: map[string]*inode{}, FailAt: -1}
	for name, data := range ImageOf(dir) {
		d.names[name] = &inode{durable: []byte(data)}
	}
	d.durableNames = maps.Clone(d.names)
	return d, disk.Divert(dir, d)
}

// call makes the next call. act is told whether the call is failing halfway.
func (d *Disk) call(actsHalfway bool, act func(failing bool) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.BeforeCall != nil {
		d.BeforeCall()
	}
	n := d.Calls
	d.Calls++
	switch {
	case d.FailAt < 0 || n < d.FailAt || n > d.FailAt && d.Mode != ForGood:
		return act(false)
	case d.Mode == Halfway && actsHalfway:
		return errors.Join(ErrInjected, act(true))
	}
	return ErrInjected
}

// Open implements disk.System.
func (d *Disk) Open(path string, flag int, perm fs.FileMode) (opened disk.File, err error) {
	err = d.call(false, func(bool) error {
		actual, err := disk.Real{}.Open(path, flag, perm)
		if err != nil {
			return err
		}
		if flag&os.O_CREATE != 0 {
			d.names[filepath.Base(path)] = new(inode)
		}
		opened = file{actual, d, d.names[filepath.Base(path)]}
		return nil
	})
	return opened, err
}

// Rename implements disk.System.
func (d *Disk) Rename(from, to string) error { return d.move(from, to, disk.Real{}.Rename) }

// RenameNew implements disk.System.
func (d *Disk) RenameNew(from, to string) error { return d.move(from, to, disk.Real{}.RenameNew) }

func (d *Disk) move(from, to string, move func(from, to string) error) error {
	return d.call(false, func(bool) error {
		if err := move(from, to); err != nil {
			return err
		}
		d.names[filepath.Base(to)] = d.names[filepath.Base(from)]
		delete(d.names, filepath.Base(from))
		return nil
	})
}

// Remove implements disk.System.
func (d *Disk) Remove(path string) error {
	return d.call(false, func(bool) error {
		delete(d.names, filepath.Base(path))
		return os.Remove(path)
	})
}

// SyncDir implements disk.System.
func (d *Disk) SyncDir(string) error {
	return d.call(true, func(bool) error {
		d.Syncs++
		d.durableNames = maps.Clone(d.names)
		return nil
	})
}

type file struct {
	disk.File
	disk  *Disk
	inode *inode
}

func (f file) WriteAt(p []byte, offset int64) (n int, err error) {
	err = f.disk.call(true, func(failing bool) (err error) {
		if failing {
			p = p[:len(p)/2]
		}
		f.inode.write(slices.Clone(p), offset)
		n, err = f.File.WriteAt(p, offset)
		return err
	})
	return n, err
}

func (f file) CopyAt(source *os.File, from, length, offset int64) error {
	data := make([]byte, length)
	if _, err := source.ReadAt(data, from); err != nil {
		return err
	}
	_, err := f.WriteAt(data, offset)
	return err
}

func (f file) Truncate(size int64) error {
	return f.disk.call(true, func(bool) error {
		f.inode.unsynced = append(f.inode.unsynced, func(data []byte) []byte { return resize(data, size) })
		return f.File.Truncate(size)
	})
}

func (f file) Sync() error {
	return f.disk.call(true, func(bool) error {
		f.disk.Syncs++
		f.inode.sync()
		return nil
	})
}
