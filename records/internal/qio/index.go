package qio

import (
	"fmt"
	"slices"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report/advice"
)

// maxDamage bounds the messages about one file. A million more would tell nothing new.
const maxDamage = 1000

// An indexer gathers the master's frames into records. It does not group them by
// the flags that begin and end messages, because real files get those wrong.
type indexer struct {
	file    *File
	options format.Options
	summary format.Summary
	reader  dialectReader

	indexed int             // frames of the master
	header  lattice.Extents // from the latest private file XML
	listed  int             // records that have a frame in every volume
	stopped bool            // a volume has ended, so no later record is whole
}

// A candidate is a group that may still get its checksum.
type candidate struct {
	Group
	header lattice.Extents
	// Broken bytes come somewhere before the group, or directly after its data.
	afterGap bool
	cutOffBy error
}

func (x *indexer) damaged(format string, args ...any) {
	x.addDamage(errs.Damagedf("%s: %w", x.file.Name(), fmt.Errorf(format, args...)))
}

func (x *indexer) addDamage(err error) {
	switch n := len(x.summary.Damage); {
	case n < maxDamage:
		x.summary.Damage = append(x.summary.Damage, err)
	case n == maxDamage:
		x.summary.Damage = append(x.summary.Damage, errs.Damagedf("%s: and more, past the first %d faults", x.file.Name(), maxDamage))
	}
}

func (x *indexer) begin() error {
	f, master := x.file, x.file.Master()
	f.rawEnds = []int{0}
	for i, v := range f.volumes[1:] {
		f.rawEnds = append(f.rawEnds, f.rawEnds[i]+v.NumFrames())
	}
	f.fileXML = master.Find(RoleFileXML)
	x.reader = newDialectReader(f, x.options)
	var err error
	f.header, err = x.readHeader(master.Find(RolePrivateFile))
	if err == nil {
		err = f.openSiteIndex(x.options.CacheDir)
	}
	// Without its site lists, nothing in such a file can be placed.
	if err != nil && (master.Find(RoleSiteList) != Absent || f.header.VolumeFormat != scidac.SingleFile) {
		return err
	}
	x.header = f.header.Dims
	x.summary = format.Summary{Format: master.Container.Name, Extents: x.header, VolumeFormat: f.header.VolumeFormat}
	x.extend()
	x.checkEnding()
	x.checkOtherVolumes()
	x.publish()
	return nil
}

func (x *indexer) publish() {
	s, master := x.summary, x.file.Master()
	s.Pending, s.UsedExtents, s.UsedWordSize = master.Pending(), x.reader.usedExtents, x.reader.usedWordSize
	s.Damage, s.Notes = slices.Clip(s.Damage), slices.Clone(x.reader.notes)
	if x.file.NumRecords() == 0 && len(s.Damage) == 0 && master.Find(RoleOther) != Absent {
		s.Notes = append(s.Notes, fmt.Sprintf("%s: it holds only physical records that qiofs does not interpret: %v", x.file.Name(), advice.ListRaw))
	}
	x.file.summary.Store(&s)
}

func (x *indexer) readHeader(n int) (scidac.File, error) {
	header, err := scidac.ParseFile(x.file.Master().Frame(n).Text())
	if err == nil && header.Dims != nil {
		err = lattice.Extents(header.Dims).Validate()
	}
	if err != nil {
		return scidac.File{}, errs.Damagedf("%s: the private file XML: %w", x.file.Name(), err)
	}
	return header, nil
}

// extend indexes the frames that are new since the last call.
func (x *indexer) extend() {
	master := x.file.Master()
	ending := master.lastEnding()
	last, next, gaps := candidate{Group: noGroup}, noGroup, ending.gaps
	afterGap := false
	for ; x.indexed < master.NumFrames(); x.indexed++ {
		if len(gaps) > 0 && gaps[0].before == x.indexed {
			x.addDamage(gaps[0].damage)
			x.finish(last, x.indexed, gaps[0].damage)
			last, next, gaps, afterGap = candidate{Group: noGroup}, noGroup, gaps[1:], true
		}
		if master.Role(x.indexed) != RoleBinary {
			x.place(int32(x.indexed), &last.Group, &next)
			continue
		}
		x.finish(last, x.indexed, nil)
		next.Binary = int32(x.indexed)
		last, next = candidate{Group: next, header: x.header, afterGap: afterGap}, noGroup
	}
	x.finish(last, x.indexed, ending.damage)
	if next.started() && ending.damage == nil {
		x.damaged("it ends after the metadata of record %d, without its data", x.file.NumRecords())
	}
}

// place gives a frame of metadata to the group before it or to the next.
func (x *indexer) place(n int32, last, next *Group) {
	master := x.file.Master()
	lacksData := func() {
		x.damaged("the record described at byte %d has no binary data", master.Frame(int(next.Private)).Offset)
	}
	switch master.Role(int(n)) {
	case RolePrivateFile: // files that were joined with cat have several
		header, err := x.readHeader(int(n))
		x.header = header.Dims
		if err != nil {
			x.addDamage(err)
		}
	case RolePrivate:
		if next.Private != Absent {
			lacksData()
			next.XML, next.BinX, next.LFN = Absent, Absent, Absent
		}
		next.Private = n
	case RoleRecordXML:
		next.XML = n
	case RoleBinX:
		next.BinX = n
	case RoleILDGFormat:
		next.Format = n
	case RoleFormat:
		// Grid writes its own format beside ILDG's, which says more.
		if next.Format == Absent || master.Role(int(next.Format)) != RoleILDGFormat {
			next.Format = n
		}
	case RoleLFN: // SIMULATeQCD writes it after the data
		if last.Format != Absent && last.LFN == Absent && !next.started() {
			last.LFN = n
		} else {
			next.LFN = n
		}
	case RoleChecksum:
		if last.Binary != Absent && last.Checksum == Absent {
			last.Checksum = n
		} else if next.Private != Absent {
			lacksData()
			*next = noGroup
		}
	}
}

// finish makes a record of a candidate. Damage, if not nil, lies before the frame numbered end.
func (x *indexer) finish(c candidate, end int, damage error) {
	if c.Binary == Absent || x.stopped {
		return
	}
	if int(c.Binary) == end-1 {
		c.cutOffBy = damage
	}
	r := &Record{x.file, x.file.NumRecords(), entry{group: c.Group, listed: Absent}}
	private, privateErr := scidac.ParseRecord(r.Frame(c.Private).Text())
	if x.file.sites != nil && private.Type != scidac.Global {
		if err := x.findInVolumes(r); err != nil {
			x.addDamage(err)
			x.stopped = true
			return
		}
	}
	x.readChecksum(r, c, end, damage)
	if err := x.reader.describe(r, c, private, privateErr); isDamage(err) {
		x.damaged("record %d is shown as opaque: %w", r.number, err)
	}
	if x.summary.Extents == nil && r.meaning.Kind != field.Opaque {
		x.summary.Extents = r.meaning.Extents
	}
	x.file.entries.add(r.entry)
}

// findInVolumes checks that each other volume has the record's frame. They have nothing but those, after their site list.
func (x *indexer) findInVolumes(r *Record) error {
	x.listed++
	for _, v := range x.file.volumes[1:] {
		if x.listed >= v.NumFrames() || v.Role(x.listed) != RoleBinary {
			return errs.Damagedf("%s: the data of record %d is missing", v.Path, r.number)
		}
	}
	r.listed = int32(x.listed)
	return nil
}

// checkEnding looks for signs that the file was cut or garbled at the end of a frame.
func (x *indexer) checkEnding() {
	master, n := x.file.Master(), x.file.NumRecords()
	switch damage := master.lastEnding().damage; {
	case damage != nil:
		x.addDamage(damage)
	case master.Role(master.NumFrames()-1) == RolePrivateFile && n == 0:
		x.damaged("it ends in the middle of its header")
	}
}

// checkOtherVolumes looks at what follows their records. An append that is under
// way, or was interrupted, may have left anything there.
func (x *indexer) checkOtherVolumes() {
	master := x.file.Master()
	if now, err := master.Version(); master.Pending() || err == nil && now != master.Opened() {
		return
	}
	for _, v := range x.file.volumes[1:] {
		if damage := v.lastEnding().damage; damage != nil {
			x.addDamage(damage)
		} else if v.NumFrames() > 1+x.listed && len(x.summary.Damage) == 0 {
			x.damaged("%s has %d records, but the master describes only %d", v.Path, v.NumFrames()-1, x.listed)
		}
	}
}
