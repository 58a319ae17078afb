package qio

import (
	"fmt"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
)

// A Group is the numbers of one logical record's frames in the master. All but Binary may be Absent.
type Group struct {
	Private, XML, Format, LFN, BinX, Binary, Checksum int32
	// Governing is the format frame that applies: Format, or that of an earlier group.
	Governing int32
}

var noGroup = Group{Absent, Absent, Absent, Absent, Absent, Absent, Absent, Absent}

func (g Group) started() bool { return g.Private != Absent || g.XML != Absent || g.Format != Absent }

// An entry is what the index keeps of a record.
type entry struct {
	group    Group
	meaning  *meaning // shared among records that are alike
	date     string
	checksum lattice.Checksum
	sumState sumState
	listed   int32 // the number of its frame in the other volumes, or Absent
}

// A Record is one logical record of a File. It implements format.Record.
type Record struct {
	file   *File
	number int
	entry
}

// Group returns the numbers of the record's frames.
func (r *Record) Group() Group { return r.group }

// Frame returns one of the frames that Group numbers.
func (r *Record) Frame(n int32) disk.Span { return r.file.Master().Frame(int(n)) }

// Heading implements format.Record.
func (r *Record) Heading() format.Heading {
	h := format.Heading{Description: r.meaning.shown(), Reason: r.meaning.reason, Checksum: r.checksum, HasChecksum: r.sumState == sumStored}
	h.Date, h.Packed, h.Checkable = r.date, r.meaning.packed, h.HasChecksum && h.Kind != field.Opaque
	return h
}

// XML implements format.Record.
func (r *Record) XML() []byte { return r.Frame(r.group.XML).Text() }

// LFN implements format.Record.
func (r *Record) LFN() []byte { return r.Frame(r.group.LFN).Text() }

// ChecksumXML implements format.Record.
func (r *Record) ChecksumXML() []byte {
	if r.sumState != sumStored {
		return nil
	}
	return r.Frame(r.group.Checksum).Text()
}

// parts returns the record's binary frame in each volume that has one.
func (r *Record) parts() []disk.Span {
	parts := []disk.Span{r.Frame(r.group.Binary)}
	if r.listed != Absent {
		for _, v := range r.file.volumes[1:] {
			parts = append(parts, v.Frame(int(r.listed)))
		}
	}
	return parts
}

// Stored implements format.Record.
func (r *Record) Stored() (format.Stored, error) {
	d := r.meaning.Description
	d.Date = r.date
	stored := format.Stored{Parts: r.parts()[:1], SiteSize: max(1, d.SiteSize())}
	if r.meaning.packed {
		stored.Unpack = unpackEvenSites
	}
	layout, err := field.LayoutOf(d, field.StoredView)
	if err != nil {
		return stored, err
	}
	sum := digest{record: r, siteSize: stored.SiteSize, layout: layout}
	arrange := func(parts []lattice.Storage) lattice.Storage { return parts[0] }
	if r.file.sites != nil && field.HasSites(d) {
		stored.Parts = r.parts()
		if sum.table, err = r.checkedTable(d, stored.Parts); err != nil {
			return stored, err
		}
		arrange = func(parts []lattice.Storage) lattice.Storage { return listed{sum.table.entries, parts} }
	}
	stored.Digest = sum
	stored.Source = func(parts []lattice.Storage) field.Source {
		return field.Source{Description: d, Storage: arrange(parts), BigEndian: true}
	}
	return stored, nil
}

// checkedTable returns the table of a record's sites, once each part is known to hold as many as its list names.
func (r *Record) checkedTable(d field.Description, parts []disk.Span) (*table, error) {
	if d.Extents.String() != r.file.HeaderExtents().String() {
		return nil, errs.Invalidf("%s: its extents %s are not those of the site lists, %s", r.label(), d.Extents, r.file.HeaderExtents())
	}
	t, err := r.file.sites.table(field.BoxOf(d))
	if err != nil {
		return nil, err
	}
	for v, part := range parts {
		if want := t.count(v) * int64(d.SiteSize()); part.Length != want {
			return nil, errs.Damagedf("%s: record %d: expected %d bytes for the listed sites, found %d", part.File.Path, r.number, want, part.Length)
		}
	}
	return t, nil
}

func (r *Record) label() string { return fmt.Sprintf("%s: record %d", r.file.Name(), r.number) }
