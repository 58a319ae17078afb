package records

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/codec/sealed"
	"github.com/qiofs/qiofs/lattice"
)

// A siteIndex finds sites in a file that has site lists.
type siteIndex struct {
	file   *File
	lists  []siteList // one for each volume
	digest []byte     // of the lists, to name cached tables

	mu     sync.Mutex
	tables map[string]table // by box
}

// A table is a sealed array. For each site of a box, in rank order, it holds
// (volume+1)<<indexBits | index in that volume's record. Then comes each
// volume's count of such sites.
type table struct {
	array *sealed.Array
	sites int64
}

const (
	indexBits = 40
	entrySize = 8
)

func (t table) entry(n int64) uint64 {
	return binary.NativeEndian.Uint64(t.array.Bytes()[n*entrySize:])
}

func (t table) count(volume int) int64 { return int64(t.entry(t.sites + int64(volume))) }

// openSiteIndex checks that the site lists cover the lattice exactly.
func (f *File) openSiteIndex(header scidac.File) error {
	if !f.find(roleSiteList).exists() && len(f.volumes) == 1 && header.VolumeFormat == scidac.SingleFile {
		return nil
	}
	if f.header == nil {
		return damagedf("%s: it has a site list but no extents; if it is a volume of a set, name it NAME.volNNNN beside the others", f.name)
	}
	index, sites := &siteIndex{file: f, tables: map[string]table{}}, f.header.Volume()
	var size, listed int64
	for _, v := range f.volumes {
		n := slices.IndexFunc(v.frames, isSiteList)
		if n < 0 {
			return damagedf("%s: its site list is missing", v.path)
		}
		index.lists, size = append(index.lists, siteList{v.span(n), 4}), size+v.frames[n].Length
	}
	for i := range index.lists {
		list := &index.lists[i]
		if (size > 4*sites || sites > math.MaxUint32) && isWide(list.span, sites) {
			list.width = 8
		}
		listed += list.Length / list.width
	}
	if listed < sites {
		return index.tooFewSites(header.VolumeFormat, listed)
	}
	f.sites = index
	_, err := index.table(f.header.Box())
	return err
}

func (x *siteIndex) tooFewSites(volumeFormat int, listed int64) error {
	f, longest, shortest := x.file, int64(0), 0
	for i, list := range x.lists {
		if longest = max(longest, list.Length/list.width); list.Length < x.lists[shortest].Length {
			shortest = i
		}
	}
	culprit := "missing: " + f.missingVolume(volumeFormat, longest, f.header.Volume())
	if volumeFormat == scidac.SingleFile || f.header.Volume()-listed < longest {
		culprit = "the list in " + f.volumes[shortest].path + " leaves sites out"
	}
	return damagedf("%s: the site lists hold %d of the lattice's %d sites; %s", f.name, listed, f.header.Volume(), culprit)
}

// table returns a box's table, and bakes it if need be. It needs a guard.
func (x *siteIndex) table(box lattice.Box) (table, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if t, baked := x.tables[box.String()]; baked {
		return t, nil
	}
	t, dir, cached := table{sites: box.Extents().Volume()}, os.TempDir(), ""
	length := t.sites + int64(len(x.lists))
	if x.file.options.CacheDir != "" {
		dir = x.file.options.CacheDir
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return t, err
		}
		cached = filepath.Join(dir, x.cacheName(box))
		if array, err := sealed.Open(cached, length, entrySize); err == nil && array.Sealed() {
			t.array = array
		} else if err == nil {
			array.Close()
		}
	}
	if t.array == nil {
		var err error
		if t.array, err = bakeArray(dir, cached, length, entrySize, func(a *sealed.Array) error { return x.fill(a.Bytes(), box) }); err != nil {
			return t, err
		}
	}
	x.tables[box.String()] = t
	return t, nil
}

// cacheName depends on all that a table depends on, so an outdated table is never found.
func (x *siteIndex) cacheName(box lattice.Box) string {
	if x.digest == nil {
		hash := sha256.New()
		for _, list := range x.lists {
			fmt.Fprintln(hash, list.Length, list.width)
			_, _ = io.Copy(hash, list.Open(bytes.NewReader(list.file))) // neither side can fail
		}
		x.digest = hash.Sum(nil)
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%x %s %s", x.digest, x.file.extents, box))
	return fmt.Sprintf("sites-v1-%x.table", key[:16])
}

func (x *siteIndex) fill(entries []byte, box lattice.Box) error {
	extents, volumes := x.file.extents, x.file.volumes
	layout, err := lattice.NewBoxLayout(extents, box)
	if err != nil {
		return err
	}
	sites := extents.Volume()
	for v, list := range x.lists {
		var count uint64
		for rank := range list.ranks() {
			if rank < 0 || rank >= sites {
				return damagedf("%s: its site list has the rank %d, but the lattice has only %d sites", volumes[v].path, uint64(rank), sites)
			}
			position, inBox := layout.Position(rank)
			if !inBox {
				continue
			}
			entry := entries[position*entrySize:]
			if other := binary.NativeEndian.Uint64(entry) >> indexBits; other != 0 {
				return damagedf("%s: the site lists overlap: site %d is also in %s", volumes[v].path, rank, volumes[other-1].path)
			}
			binary.NativeEndian.PutUint64(entry, uint64(v+1)<<indexBits|count)
			count++
		}
		binary.NativeEndian.PutUint64(entries[(layout.Sites()+int64(v))*entrySize:], count)
	}
	return nil
}

func (x *siteIndex) close() {
	for _, t := range x.tables {
		t.array.Close()
	}
}
