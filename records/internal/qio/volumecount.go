package qio

import (
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk"
)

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
