package records

import (
	"bytes"
	"fmt"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
)

// An index is the meaning of a file's frames.
type index struct {
	extents      lattice.Extents
	volumeFormat Volumes
	fileXML      span
	records      []*Record
	damage       []error
	rawEnds      []int // the frames in volumes 1 to n
	unchecked    bool  // some record has no checksum
	parity       bool  // the file XML says that QUDA wrote one parity

	indexed   int             // frames of the master
	header    lattice.Extents // from the latest private file XML
	inherited *group          // the latest group with a format record
	siteful   int             // records that have data in every volume
}

// A group is the frames of one logical record in the master.
type group struct {
	private, xml, format, lfn, binx, binary, checksum span
}

func (g *group) started() bool { return g.private.exists() || g.xml.exists() || g.format.exists() }

func (f *File) untyped() bool { return f.master().frames[0].Type == typeUntyped }

func (f *File) role(n int) role {
	if fr := &f.master().frames[n]; f.untyped() && fr.Type == typeUntyped {
		if r := roleByPosition(n); r == roleBinary || fr.Length <= MaxText {
			return r
		}
	}
	return roleOf(f.master().frames[n].Type)
}

// find returns the master's first frame with a role.
func (f *File) find(r role) span {
	for n := range f.master().frames {
		if f.role(n) == r {
			return f.master().span(n)
		}
	}
	return span{}
}

func (f *File) damaged(format string, args ...any) {
	f.damage = append(f.damage, damagedf("%s: %w", f.name, fmt.Errorf(format, args...)))
}

// buildIndex needs a guard, as does everything that it calls.
func (f *File) buildIndex() error {
	f.rawEnds = []int{0}
	for i, v := range f.volumes[1:] {
		f.rawEnds = append(f.rawEnds, f.rawEnds[i]+len(v.frames))
	}
	f.fileXML = f.find(roleFileXML)
	f.parity = saysParity(f.fileXML.text())
	header, err := f.readHeader(f.find(rolePrivateFile))
	f.header, f.extents, f.volumeFormat = header.Dims, header.Dims, min(Volumes(header.VolumeFormat), Partfile)
	if err == nil {
		err = f.openSiteIndex(header)
	}
	if err != nil && (f.find(roleSiteList).exists() || header.VolumeFormat != scidac.SingleFile && f.header != nil) {
		return err
	}
	f.extendIndex()
	f.checkEnding()
	if f.extents == nil {
		for _, r := range f.records {
			if f.extents = r.Extents; f.extents != nil {
				break
			}
		}
	}
	return nil
}

func (f *File) readHeader(s span) (scidac.File, error) {
	header, err := scidac.ParseFile(s.text())
	if err == nil && header.Dims != nil {
		err = lattice.Extents(header.Dims).Validate()
	}
	if err != nil {
		return scidac.File{}, damagedf("%s: the private file XML: %w", f.name, err)
	}
	return header, nil
}

// extendIndex groups the frames that are new since the last call. Message flags
// are ignored, because real files get them wrong.
func (f *File) extendIndex() {
	master := f.master()
	var groups []*group
	next, headers := new(group), map[*group]lattice.Extents{}
	for n := f.indexed; n < len(master.frames); n++ {
		s, previous := master.span(n), new(group)
		if len(groups) > 0 {
			previous = groups[len(groups)-1]
		}
		switch f.role(n) {
		case rolePrivateFile:
			header, err := f.readHeader(s)
			if headers[next] = header.Dims; err != nil {
				f.damage = append(f.damage, err)
			}
		case rolePrivate:
			if next.private.exists() {
				f.damaged("the record described at byte %d has no binary data", next.private.Offset)
				*next = group{format: next.format}
			}
			next.private = s
		case roleRecordXML:
			next.xml = s
		case roleBinX:
			next.binx = s
		case roleILDGFormat:
			next.format = s
		case roleFormat:
			// Grid writes its own format beside ILDG's, which says more.
			if !next.format.exists() || roleOf(next.format.Type) != roleILDGFormat {
				next.format = s
			}
		case roleLFN:
			if previous.format.exists() && !previous.lfn.exists() && !next.started() {
				previous.lfn = s
			} else {
				next.lfn = s
			}
		case roleBinary:
			next.binary = s
			groups, next = append(groups, next), new(group)
		case roleChecksum:
			if previous.binary.exists() && !previous.checksum.exists() {
				previous.checksum = s
			} else if next.private.exists() {
				f.damaged("the record described at byte %d has no binary data", next.private.Offset)
				next = new(group)
			}
		}
	}
	for _, g := range groups {
		if header, changed := headers[g]; changed {
			f.header = header
		}
		if !f.addRecord(g) {
			break
		}
	}
	if next.started() && master.damage == nil {
		f.damaged("it ends after the metadata of record %d, without its data", len(f.records))
	}
	f.watch.digest = master.digestFrames(f.watch.digest, f.indexed, len(master.frames))
	f.indexed, f.watch.digested = len(master.frames), len(master.frames)
}

// addRecord reports false if a volume ends before this record.
func (f *File) addRecord(g *group) bool {
	r := &Record{Number: len(f.records), file: f, group: g, parts: []span{g.binary}}
	private, privateErr := scidac.ParseRecord(g.private.text())
	if f.sites != nil && private.Type != scidac.Global {
		var err error
		if r.parts, err = f.partsOf(r); err != nil {
			f.damage = append(f.damage, err)
			return false
		}
		f.siteful++
	}
	// The first version of QIO wrote 0 in place of a checksum.
	if text := bytes.TrimSpace(g.checksum.text()); g.checksum.exists() && string(text) != "0" {
		sum, err := scidac.ParseChecksum(text)
		if r.checksum, r.hasChecksum = lattice.Checksum(sum), err == nil; err != nil {
			f.damaged("record %d: its checksum is unreadable: %w", r.Number, err)
		}
	}
	f.unchecked = f.unchecked || !r.hasChecksum
	f.describe(r, private, privateErr)
	f.records = append(f.records, r)
	return true
}

// checkEnding looks for signs that the file was cut or garbled at the end of a frame.
func (f *File) checkEnding() {
	master, n := f.master(), len(f.records)
	switch {
	case master.damage != nil:
		f.damage = append(f.damage, master.damage)
	case f.role(len(master.frames)-1) == rolePrivateFile && n == 0:
		f.damaged("it ends in the middle of its header")
	case n > 1 && f.records[n-2].group.checksum.exists() && !f.records[n-1].group.checksum.exists():
		f.damaged("it ends without the checksum of record %d", n-1)
	}
	// An interrupted append may have left anything after the records of the other volumes.
	for _, v := range f.volumes[1:] {
		if v.damage != nil && !master.pending {
			f.damage = append(f.damage, v.damage)
		} else if len(v.frames) > 1+f.siteful && !master.pending && len(f.damage) == 0 {
			f.damaged("%s has %d records, but the master describes only %d", v.path, len(v.frames)-1, f.siteful)
		}
	}
}
