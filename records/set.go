package records

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/qiofs/qiofs/codec/scidac"
)

var (
	volumeSuffix    = regexp.MustCompile(`^(.+)\.vol(\d{4,9})$`)
	volumeDirectory = regexp.MustCompile(`^vol(\d{4,9})$`)
)

// A setName is the plain name of a volume set, and the way its volumes are named.
type setName struct {
	plain       string
	directories bool // volNNNN/NAME, not NAME.volNNNN
}

func (s setName) path(node int) string {
	if s.directories {
		return filepath.Join(filepath.Dir(s.plain), fmt.Sprintf("vol%04d", node), filepath.Base(s.plain))
	}
	return fmt.Sprintf("%s.vol%04d", s.plain, node)
}

// setOf returns the set that a file would be a volume of, going by its name.
func setOf(path string) (setName, bool) {
	if match := volumeSuffix.FindStringSubmatch(path); match != nil {
		return setName{plain: match[1]}, true
	}
	if absolute, err := filepath.Abs(path); err == nil && volumeDirectory.MatchString(filepath.Base(filepath.Dir(absolute))) {
		return setName{filepath.Join(filepath.Dir(path), "..", filepath.Base(path)), true}, true
	}
	return setName{}, false
}

// nodes lists the volumes on disk. Partfiles leave gaps in the numbers.
func (s setName) nodes() (nodes []int) {
	entries, _ := os.ReadDir(filepath.Dir(s.plain)) // what cannot be listed shows as a missing volume
	for _, entry := range entries {
		path := filepath.Join(filepath.Dir(s.plain), entry.Name())
		match := volumeSuffix.FindStringSubmatch(entry.Name())
		if s.directories {
			path, match = filepath.Join(path, filepath.Base(s.plain)), volumeDirectory.FindStringSubmatch(entry.Name())
		}
		if match == nil {
			continue
		}
		if node, _ := strconv.Atoi(match[len(match)-1]); path == filepath.Clean(s.path(node)) && exists(path) {
			nodes = append(nodes, node)
		}
	}
	slices.Sort(nodes)
	return nodes
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// findSet returns the set that goes by a plain name.
func findSet(plain string) (setName, bool) {
	for _, s := range []setName{{plain, false}, {plain, true}} {
		if len(s.nodes()) > 0 {
			return s, true
		}
	}
	return setName{}, false
}

// openVolumes opens f.name, and the rest of its set if it has a site list and a volume's name.
func (f *File) openVolumes() error {
	first, handle, err := openVolume(f.name)
	set, isSet := setOf(f.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if set, isSet = findSet(f.name); !isSet {
			return err
		}
	case err != nil:
		return err
	case !isSet || !slices.ContainsFunc(first.frames, isSiteList):
		f.volumes, f.handle = []*volume{first}, handle
		return nil
	default:
		first.close()
		handle.Close()
	}
	f.set = set
	nodes := set.nodes()
	if len(nodes) == 0 || nodes[0] != 0 {
		return damagedf("%s: the master volume %s is missing", set.plain, set.path(0))
	}
	for _, node := range nodes {
		v, handle, err := openVolume(set.path(node))
		if errors.Is(err, ErrNotQIO) {
			return damagedf("%v", err) //nolint:errorlint // one bad volume does not make the set something else
		} else if err != nil {
			return err
		}
		if f.volumes, v.node = append(f.volumes, v), node; node == 0 {
			f.handle = handle
		} else {
			handle.Close()
		}
	}
	return nil
}

// missingVolume names the volume that would hold the sites that no list has.
// All volumes hold equally many sites, and their numbers rise evenly in most sets.
func (f *File) missingVolume(volumeFormat int, perVolume, sites int64) string {
	if f.set.plain == "" {
		return "the other volumes, which are found by the names NAME.volNNNN or volNNNN/NAME"
	}
	step := 0
	for i, v := range f.volumes[1:] {
		if gap := v.node - f.volumes[i].node; step == 0 || gap < step {
			step = gap
		}
	}
	if volumeFormat == scidac.Multifile || sites/max(perVolume, 1) > int64(f.volumes[len(f.volumes)-1].node) && step > 0 {
		step = 1
	} else if step == 0 {
		return "a volume after " + f.set.path(0)
	}
	node := 0
	for _, v := range f.volumes {
		if v.node == node {
			node += step
		}
	}
	return f.set.path(node)
}

// partsOf returns a record's binary frame in each volume.
func (f *File) partsOf(r *Record) ([]span, error) {
	parts := r.parts
	for _, v := range f.volumes[1:] {
		n := 1 + f.siteful
		if n >= len(v.frames) || roleOf(v.frames[n].Type) != roleBinary {
			return nil, damagedf("%s: the data of record %d is missing", v.path, r.Number)
		}
		parts = append(parts, v.span(n))
	}
	return parts, nil
}
