package qio

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// maxGap is how many numbers in a row are tried for the next partfile, before the directory is listed.
const maxGap = 1024

// openVolumes scans a file, or all the volumes of its set.
func (f *File) openVolumes(first *disk.Contents, salvage bool) error {
	set, isSet := SetOf(first)
	if !isSet {
		return f.addVolume(first, 0, salvage)
	}
	first.Close()
	f.set = set
	if err := f.openVolume(0, salvage); errors.Is(err, fs.ErrNotExist) {
		return set.errNoMaster()
	} else if err != nil {
		return err
	}
	return f.openOtherVolumes(salvage)
}

// openOtherVolumes tries one number after another until the site lists cover the
// lattice. Listing the directory for each set would make an ensemble quadratic.
func (f *File) openOtherVolumes(salvage bool) error {
	header, _ := scidac.ParseFile(f.Master().Frame(f.Master().Find(RolePrivateFile)).Text()) // the index reports what is wrong with it
	sites := lattice.Extents(header.Dims).Volume()
	listed, node := f.Master().listedAtLeast(sites), 0
	for misses := 0; listed < sites && misses < maxGap; misses++ {
		node++
		if err := f.openVolume(node, salvage); err == nil {
			listed, misses = listed+f.volumes[len(f.volumes)-1].listedAtLeast(sites), 0
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if listed >= sites {
		return nil
	}
	for _, later := range slices.DeleteFunc(f.set.Nodes(), func(n int) bool { return n <= node }) {
		if err := f.openVolume(later, salvage); err != nil {
			return err
		}
	}
	return nil
}

// listedAtLeast counts the sites in a volume's list. It takes the ranks for 64-bit ones if they could be.
func (v *Volume) listedAtLeast(sites int64) int64 {
	list := v.Frame(v.Find(RoleSiteList))
	if list.Exists() && isWide(list, sites) {
		return list.Length / 8
	}
	return list.Length / 4
}

func (f *File) openVolume(node int, salvage bool) error {
	file, err := f.set.names.Open(f.set.Path(node))
	if errors.Is(err, errs.ErrNotQIO) {
		return errs.Damagedf("%v", err) //nolint:errorlint // one bad volume does not make the set something else
	} else if err != nil {
		return err
	}
	return f.addVolume(file, node, salvage)
}

// addVolume keeps only the master's descriptor.
func (f *File) addVolume(file *disk.Contents, node int, salvage bool) error {
	f.watch.Add(file)
	v, err := scanVolume(file, salvage)
	if err != nil {
		return err
	}
	v.Node, f.volumes = node, append(f.volumes, v)
	if node > 0 {
		file.CloseDescriptor()
	}
	return nil
}

// missingVolume names the volume that would hold the sites that no list has.
// All volumes hold equally many sites, and their numbers rise evenly in most sets.
func (f *File) missingVolume(perVolume, sites int64) string {
	if !f.IsSet() {
		return "the other volumes, which are found by the names NAME.volNNNN or volNNNN/NAME"
	}
	step := 0
	for i, v := range f.volumes[1:] {
		if gap := v.Node - f.volumes[i].Node; step == 0 || gap < step {
			step = gap
		}
	}
	if f.header.VolumeFormat == scidac.Multifile || sites/max(perVolume, 1) > int64(f.volumes[len(f.volumes)-1].Node) && step > 0 {
		step = 1
	} else if step == 0 {
		return "a volume after " + f.set.Path(0)
	}
	node := 0
	for _, v := range f.volumes {
		if v.Node == node {
			node += step
		}
	}
	return f.set.Path(node)
}

// VolumeCount returns how many volumes a set has if each holds as many sites as its master, or 0 if the master does not say.
func VolumeCount(master *disk.Contents) (count int) {
	_ = disk.Guard(func() error { // opening the set reports what is wrong with it
		v, err := scanVolume(master, false)
		if err != nil {
			return err
		}
		header, err := scidac.ParseFile(v.Frame(v.Find(RolePrivateFile)).Text())
		sites := lattice.Extents(header.Dims).Volume()
		if listed := v.listedAtLeast(sites); err == nil && listed > 0 {
			count = int(sites / listed)
		}
		return err
	})
	return count
}
