package qio

import (
	"iter"
	"math"
	"sync"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
)

// A SiteIndex finds sites in a file that has site lists. It reads them through a mapping, so it fails as a field.Source does.
type SiteIndex struct {
	file     *File
	lists    []siteList // one for each volume
	cacheDir string

	making sync.Mutex // held while a table is made
	tables sync.Map   // of *table, by the spelling of its box
}

// Ranks yields the ranks of a volume's sites, in stored order.
func (x *SiteIndex) Ranks(volume int) iter.Seq[int64] { return x.lists[volume].ranks(0) }

// Count returns how many of a box's sites a volume holds.
func (x *SiteIndex) Count(volume int, box lattice.Box) (int64, error) {
	t, err := x.table(box)
	if err != nil {
		return 0, err
	}
	return t.count(volume), nil
}

// openSiteIndex checks that the site lists, if there should be any, cover the lattice exactly.
func (f *File) openSiteIndex(cacheDir string) error {
	if f.Master().Find(RoleSiteList) == Absent && len(f.volumes) == 1 && f.header.VolumeFormat == scidac.SingleFile {
		return nil
	}
	if f.header.Dims == nil {
		return errs.Damagedf("%s: it has a site list but no extents; if it is a volume of a set, name it NAME.volNNNN beside the others", f.Name())
	}
	x, sites := &SiteIndex{file: f, cacheDir: cacheDir}, f.HeaderExtents().Volume()
	var size, listed int64
	for _, v := range f.volumes {
		list := v.Frame(v.Find(RoleSiteList))
		if !list.Exists() {
			return errs.Damagedf("%s: its site list is missing", v.Path)
		}
		x.lists, size = append(x.lists, siteList{list, 4}), size+list.Length
	}
	for i := range x.lists {
		list := &x.lists[i]
		if (size > 4*sites || sites > math.MaxUint32) && isWide(list.Span, sites) {
			list.width = 8
		}
		listed += list.sites()
	}
	if listed < sites {
		return x.tooFewSites(listed)
	}
	f.sites = x
	_, err := x.table(f.HeaderExtents().Box())
	return err
}

func (x *SiteIndex) tooFewSites(listed int64) error {
	f, longest, shortest := x.file, int64(0), 0
	for i, list := range x.lists {
		longest = max(longest, list.sites())
		if list.Length < x.lists[shortest].Length {
			shortest = i
		}
	}
	sites := f.HeaderExtents().Volume()
	culprit := "missing: " + f.missingVolume(longest, sites)
	if f.header.VolumeFormat == scidac.SingleFile || sites-listed < longest {
		culprit = "the list in " + f.volumes[shortest].Path + " leaves sites out"
	}
	return errs.Damagedf("%s: the site lists hold %d of the lattice's %d sites; %s", f.Name(), listed, sites, culprit)
}

// table returns a box's table, and makes it if need be.
func (x *SiteIndex) table(box lattice.Box) (*table, error) {
	if t, made := x.tables.Load(box.String()); made {
		return t.(*table), nil
	}
	x.making.Lock()
	defer x.making.Unlock()
	if t, made := x.tables.Load(box.String()); made {
		return t.(*table), nil
	}
	t, err := x.newTable(box)
	if err == nil {
		x.tables.Store(box.String(), t)
	}
	return t, err
}

// intact reports whether the cached tables are as they were made. Another program can reach those.
func (x *SiteIndex) intact() bool {
	for _, t := range x.tables.Range {
		if t := t.(*table); t.cached && !t.sound() {
			return false
		}
	}
	return true
}
