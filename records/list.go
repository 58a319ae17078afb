package records

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// List returns the names of the QIO files in a directory, known by their first
// bytes, and of its subdirectories. A volume set appears once, by its plain name,
// or by its master volume's if another file has that name.
// A file that cannot be read is listed too, so that opening it tells why.
func List(dir string) (files, subdirectories []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case isScratch(entry):
		case !entry.IsDir():
			if name, isQIO := listedName(path); isQIO && filepath.Dir(name) == filepath.Dir(path) {
				files = append(files, filepath.Base(name))
			}
		case volumeDirectory.MatchString(entry.Name()):
			sets, onlyVolumes := setsIn(path)
			if files = append(files, sets...); !onlyVolumes {
				subdirectories = append(subdirectories, entry.Name())
			}
		default:
			subdirectories = append(subdirectories, entry.Name())
		}
	}
	slices.Sort(files)
	return slices.Compact(files), subdirectories, nil
}

// isScratch recognises what qiofs itself keeps beside a file while it writes.
func isScratch(entry fs.DirEntry) bool {
	name := entry.Name()
	return strings.HasPrefix(name, ".qiofs-") || name[0] == '.' && strings.HasSuffix(name, ".rewrite") ||
		entry.IsDir() && strings.HasSuffix(name, ".staged")
}

// setsIn returns the sets that have a volume in a directory named volNNNN.
func setsIn(dir string) (sets []string, onlyVolumes bool) {
	entries, _ := os.ReadDir(dir) // the caller lists a directory that shows no volumes
	for _, entry := range entries {
		if name, _ := listedName(filepath.Join(dir, entry.Name())); filepath.Dir(name) != dir {
			sets = append(sets, entry.Name())
		}
	}
	return sets, len(sets) > 0 && len(sets) == len(entries)
}

// listedName returns one name for all volumes of a set, and any other file's own path.
func listedName(path string) (name string, isQIO bool) {
	switch set, isQIO := identify(path); {
	case set == nil:
		return path, isQIO
	case exists(set.plain):
		return set.path(0), true
	default:
		return set.plain, true
	}
}

// identify returns the set that a file is a volume of, or nil.
func identify(path string) (volumeOf *setName, isQIO bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	file, info, err := openRegular(path)
	if err != nil {
		return nil, true
	}
	defer file.Close()
	format, err := sniff(file)
	if err != nil {
		return nil, !errors.Is(err, ErrNotQIO)
	}
	set, isSet := setOf(path)
	for n, offset := 0, int64(0); isSet && n < 2; n++ {
		f, err := format.Parse(file, offset, info.Size())
		if err != nil || isSiteList(f) {
			return &set, true
		}
		offset = f.End
	}
	return nil, true
}
