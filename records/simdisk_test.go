package records

import (
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

const sectorSize = 512

var errInjected = errors.New("injected fault")

// A faultMode is the way in which a call fails.
type faultMode int

const (
	failOnce    faultMode = iota
	failHalfway           // a write is short; a sync or truncation takes effect
	failForGood           // every later call fails too, as if the process were killed
	faultModes
)

// An image is the contents of a directory, by name.
type image map[string]string

func imageOf(dir string) image {
	files := image{}
	for _, name := range entriesOf(dir) {
		files[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
	}
	return files
}

func (files image) restore(dir string) {
	for _, name := range entriesOf(dir) {
		must(0, os.Remove(filepath.Join(dir, name)))
	}
	for name, data := range files {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(data), 0o644))
	}
}

// A change is the most that reaches a disk at once: part of a sector, or a new size.
type change func(file []byte) []byte

func resize(file []byte, size int64) []byte {
	return append(file, make([]byte, max(0, int(size)-len(file)))...)[:size]
}

type inode struct {
	durable  []byte
	unsynced []change
}

// A simDisk passes calls on to real files, fails the one numbered failAt, and
// keeps track of what a power loss could leave.
type simDisk struct {
	names, durableNames map[string]*inode
	calls, failAt       int
	mode                faultMode
	beforeCall          func()
}

func newSimDisk(files image) *simDisk {
	d := &simDisk{names: map[string]*inode{}, failAt: -1, beforeCall: func() {}}
	for name, data := range files {
		d.names[name] = &inode{durable: []byte(data)}
	}
	d.durableNames = maps.Clone(d.names)
	return d
}

// call returns the outcome of the next call, and whether it has any effect.
func (d *simDisk) call() (acts bool, err error) {
	d.beforeCall()
	n := d.calls
	if d.calls++; d.failAt >= 0 && (n == d.failAt || n > d.failAt && d.mode == failForGood) {
		return d.mode == failHalfway, errInjected
	}
	return true, nil
}

func (d *simDisk) open(path string, flag int) (diskFile, error) {
	if _, err := d.call(); err != nil {
		return nil, err
	}
	file, err := realDisk{}.open(path, flag)
	if flag&os.O_CREATE != 0 {
		d.names[filepath.Base(path)] = new(inode)
	}
	return simFile{file, d, d.names[filepath.Base(path)]}, err
}

func (d *simDisk) rename(from, to string) error {
	if _, err := d.call(); err != nil {
		return err
	}
	d.names[filepath.Base(to)] = d.names[filepath.Base(from)]
	delete(d.names, filepath.Base(from))
	return os.Rename(from, to)
}

func (d *simDisk) syncDir(string) error {
	acts, err := d.call()
	if acts {
		d.durableNames = maps.Clone(d.names)
	}
	return err
}

type simFile struct {
	diskFile
	disk  *simDisk
	inode *inode
}

func (f simFile) WriteAt(p []byte, offset int64) (int, error) {
	acts, err := f.disk.call()
	if !acts {
		return 0, err
	}
	if err != nil {
		p = p[:len(p)/2]
	}
	end := offset + int64(len(p))
	f.inode.unsynced = append(f.inode.unsynced, func(file []byte) []byte { return resize(file, max(end, int64(len(file)))) })
	for at := offset; at < end; at += sectorSize - at%sectorSize {
		start, part := at, slices.Clone(p[at-offset:min(end, at+sectorSize-at%sectorSize)-offset])
		f.inode.unsynced = append(f.inode.unsynced, func(file []byte) []byte {
			file = resize(file, max(start+int64(len(part)), int64(len(file))))
			copy(file[start:], part)
			return file
		})
	}
	return must(f.diskFile.WriteAt(p, offset)), err
}

func (f simFile) Truncate(size int64) error {
	acts, err := f.disk.call()
	if acts {
		f.inode.unsynced = append(f.inode.unsynced, func(file []byte) []byte { return resize(file, size) })
		must(0, f.diskFile.Truncate(size))
	}
	return err
}

func (f simFile) Sync() error {
	acts, err := f.disk.call()
	if acts {
		for _, apply := range f.inode.unsynced {
			f.inode.durable = apply(f.inode.durable)
		}
		f.inode.unsynced = nil
	}
	return err
}

// crashes returns what a power loss could leave now: any subset of the unsynced
// changes if they are few, and otherwise none, all and a sample.
func (d *simDisk) crashes(rng *rand.Rand) (images []image) {
	const samples = 32
	for _, names := range []map[string]*inode{d.durableNames, d.names} {
		order, changes := slices.Sorted(maps.Keys(names)), 0
		order = slices.DeleteFunc(order, func(name string) bool { return name[0] == '.' })
		for _, name := range order {
			changes += len(names[name].unsynced)
		}
		for n := range min(samples, uint64(1)<<min(changes, 32)) {
			kept := n
			if 1<<min(changes, 32) > samples && n > 0 {
				if kept = rng.Uint64(); n == 1 {
					kept = ^uint64(0)
				}
			}
			files := image{}
			for _, name := range order {
				file := slices.Clone(names[name].durable)
				for _, apply := range names[name].unsynced {
					if kept&1 == 1 {
						file = apply(file)
					}
					kept = kept>>1 | kept<<63
				}
				files[name] = string(file)
			}
			images = append(images, files)
		}
	}
	return images
}
