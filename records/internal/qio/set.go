package qio

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
)

var (
	volumeSuffix    = regexp.MustCompile(`^(?s)(.+)\.vol(\d{4,9})(\.gz|\.zst)?$`)
	volumeDirectory = regexp.MustCompile(`^(vol)(\d{4,9})$`)
)

// A Set is the plain name of a set of volumes, and the way its volumes are named.
type Set struct {
	Plain       string
	Directories bool // volNNNN/NAME, not NAME.volNNNN

	ending string         // after the number, if each volume is compressed
	names  disk.Namespace // where the volumes of a set that was found are
}

// Path returns the name of a node's volume.
func (s Set) Path(node int) string {
	if s.Directories {
		return filepath.Join(filepath.Dir(s.Plain), fmt.Sprintf("vol%04d", node), filepath.Base(s.Plain))
	}
	return fmt.Sprintf("%s.vol%04d%s", s.Plain, node, s.ending)
}

// IsVolumeDirectory reports whether a directory's name is volNNNN.
func IsVolumeDirectory(name string) bool { return volumeDirectory.MatchString(name) }

// SetByName returns the set that a file would be a volume of, going by its name alone.
func SetByName(path string) (Set, bool) {
	if match := volumeSuffix.FindStringSubmatch(path); match != nil {
		return Set{Plain: match[1], ending: match[3]}, true
	}
	if absolute, err := filepath.Abs(path); err == nil && IsVolumeDirectory(filepath.Base(filepath.Dir(absolute))) {
		return Set{Plain: filepath.Join(filepath.Dir(path), "..", filepath.Base(path)), Directories: true}, true
	}
	return Set{}, false
}

// Nodes lists the volumes on disk, which takes a listing of their directory. Partfiles leave gaps in the numbers.
func (s Set) Nodes() (nodes []int) {
	for _, name := range s.names.Names(filepath.Dir(s.Plain)) {
		path := filepath.Join(filepath.Dir(s.Plain), name)
		match := volumeSuffix.FindStringSubmatch(name)
		if s.Directories {
			path, match = filepath.Join(path, filepath.Base(s.Plain)), volumeDirectory.FindStringSubmatch(name)
		}
		if match == nil {
			continue
		}
		if node, _ := strconv.Atoi(match[2]); path == filepath.Clean(s.Path(node)) && s.names.Exists(path) {
			nodes = append(nodes, node)
		}
	}
	slices.Sort(nodes)
	return nodes
}

// FindSet returns the set that goes by a plain name, even one that lacks its master.
func FindSet(plain string) (Set, bool) { return findSet(disk.Files{}, plain) }

func findSet(names disk.Namespace, plain string) (Set, bool) {
	sets := []Set{{plain, false, "", names}, {plain, true, "", names}}
	if _, cannotUnpack := names.(disk.Files); !cannotUnpack {
		sets = append(sets, Set{plain, false, ".gz", names}, Set{plain, false, ".zst", names})
	}
	i := slices.IndexFunc(sets, func(s Set) bool { return names.Exists(s.Path(0)) })
	if i < 0 {
		i = slices.IndexFunc(sets[:2], func(s Set) bool { return len(s.Nodes()) > 0 })
	}
	if i < 0 {
		return Set{}, false
	}
	return sets[i], true
}

// SetOf returns the set that an open file is a volume of: it has a volume's name, and a site list among its first frames.
func SetOf(file *disk.Contents) (Set, bool) {
	set, named := SetByName(file.Path)
	set.names = file.Beside
	container, known := containerOf(file)
	for n, offset := 0, int64(0); named && known && n < 3 && offset < file.Size(); n++ {
		f, err := container.Parse(file, offset, file.Size())
		if err != nil && n < 2 || RoleOf(f.Type) == RoleSiteList {
			return set, true
		}
		if err != nil {
			break
		}
		offset = f.End
	}
	return Set{}, false
}

// FirstPath returns the file to open for a name: itself, or the master of the set whose plain name it is.
func FirstPath(name string) (string, error) { return FirstPathIn(disk.Files{}, name) }

// FirstPathIn is FirstPath for a name that may lie in an archive.
func FirstPathIn(names disk.Namespace, name string) (string, error) {
	if names.Exists(name) {
		return name, nil
	}
	set, found := findSet(names, name)
	switch {
	case !found:
		return name, nil
	case !names.Exists(set.Path(0)):
		return "", set.errNoMaster()
	default:
		return set.Path(0), nil
	}
}

func (s Set) errNoMaster() error {
	return errs.Damagedf("%s: the master volume %s is missing", s.Plain, s.Path(0))
}
