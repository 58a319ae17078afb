package disktest

import (
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

const sectorSize = 512

// An Image is the regular files of a directory, by name.
type Image map[string]string

// ImageOf reads a directory.
func ImageOf(dir string) Image {
	entries, err := os.ReadDir(dir)
	check(err)
	files := Image{}
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			check(err)
			files[entry.Name()] = string(data)
		}
	}
	return files
}

// Restore makes the image all that a directory holds.
func (files Image) Restore(dir string) {
	entries, err := os.ReadDir(dir)
	check(err)
	for _, entry := range entries {
		check(os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	for name, data := range files {
		check(os.WriteFile(filepath.Join(dir, name), []byte(data), 0o644))
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A change is the most that reaches a disk at once: part of a sector, or a new size.
type change func(data []byte) []byte

func resize(data []byte, size int64) []byte {
	return append(data, make([]byte, max(0, int(size)-len(data)))...)[:size]
}

type inode struct {
	durable  []byte
	unsynced []change
}

func (n *inode) write(p []byte, offset int64) {
	end := offset + int64(len(p))
	n.unsynced = append(n.unsynced, func(data []byte) []byte { return resize(data, max(end, int64(len(data)))) })
	for at := offset; at < end; at += sectorSize - at%sectorSize {
		start, part := at, p[at-offset:min(end, at+sectorSize-at%sectorSize)-offset]
		n.unsynced = append(n.unsynced, func(data []byte) []byte {
			data = resize(data, max(start+int64(len(part)), int64(len(data))))
			copy(data[start:], part)
			return data
		})
	}
}

func (n *inode) sync() {
	for _, apply := range n.unsynced {
		n.durable = apply(n.durable)
	}
	n.unsynced = nil
}

// Crashes returns what a loss of power could leave now, hidden files aside: any
// subset of the unsynced changes if they are few, and otherwise none, all and a sample.
func (d *Disk) Crashes(rng *rand.Rand) (images []Image) {
	const few, samples = 32, 6
	for _, names := range []map[string]*inode{d.durableNames, d.names} {
		order := slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(name string) bool { return name[0] == '.' })
		changes := 0
		for _, name := range order {
			changes += len(names[name].unsynced)
		}
		subsets := uint64(1) << min(changes, 32)
		count := subsets
		if subsets > few {
			count = samples
		}
		for n := range count {
			kept := n
			if subsets > few && n == 1 {
				kept = math.MaxUint64
			} else if subsets > few && n > 1 {
				kept = rng.Uint64()
			}
			images = append(images, crash(names, order, kept))
		}
	}
	return images
}

// crash keeps the unsynced changes whose bits are set.
func crash(names map[string]*inode, order []string, kept uint64) Image {
	files := Image{}
	for _, name := range order {
		data := slices.Clone(names[name].durable)
		for _, apply := range names[name].unsynced {
			if kept&1 == 1 {
				data = apply(data)
			}
			kept = kept>>1 | kept<<63
		}
		files[name] = string(data)
	}
	return files
}
