package qio

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
)

var (
	errUntyped     = errors.New("files of the first QIO give neither extents nor a byte order")
	errEvenOddPair = errors.New("the layout of tmLQCD's even-odd spinors is not described")
)

// A meaning is what a record holds, but for its date.
type meaning struct {
	field.Description        // as stored
	reason            string // why an Opaque record is not understood
	damaged           bool   // that reason is damage
	packed            bool   // see packed.go
}

func (m *meaning) shown() field.Description {
	if m.packed {
		return evenSitesOf(m.Description)
	}
	return m.Description
}

// A dialectReader gathers the evidence on each record in turn, and decides what the record is.
type dialectReader struct {
	file           *File
	options        format.Options
	parity, packed bool         // what the file XML says of all records
	writer         quark.Writer // whom the file XML shows
	governing      Group        // the latest with a format frame
	date           string
	// Most files repeat a few kinds of record, so each outcome is worked out and kept once.
	outcomes map[string]outcome

	usedExtents, usedWordSize bool
	notes                     []string
}

type outcome struct {
	meaning *meaning
	err     error
}

func newDialectReader(f *File, options format.Options) dialectReader {
	text := f.XML()
	packing, _ := scidac.Lookup(text, "format")
	return dialectReader{
		file: f, options: options, parity: saysParity(text), packed: packing == "Packed", writer: quark.FileWriter(text),
		governing: noGroup, outcomes: map[string]outcome{},
	}
}

func saysParity(userXML []byte) bool {
	subset, _ := scidac.Lookup(userXML, "subset")
	return subset == "parity"
}

// describe sets a record's meaning, and returns why it is opaque, if it is.
func (x *dialectReader) describe(r *Record, c candidate, private scidac.Record, privateErr error) error {
	if private.Date != x.date { // records of one date share one string
		x.date = private.Date
	}
	r.date, private.Date = x.date, ""
	e, err := x.gatherEvidence(r, c, private)
	if privateErr != nil {
		err = errs.Damagedf("%w", privateErr)
	}
	key := fmt.Sprintf("%#v %v %d", e, err, r.Frame(c.Binary).Length)
	o, known := x.outcomes[key]
	if !known {
		const maxKept, maxKey = 1024, 8 << 10
		o = x.decide(r, e, err)
		if len(x.outcomes) < maxKept && len(key) < maxKey {
			x.outcomes[key] = o
		}
	}
	r.meaning = o.meaning
	return o.err
}

func (x *dialectReader) decide(r *Record, e evidence, err error) outcome {
	var d field.Description
	if err == nil {
		d, err = x.interpret(r, e)
	}
	if err == nil {
		err = e.doubt(d)
	}
	if err != nil && x.hasHints() && !errors.Is(err, errUntyped) && !errors.Is(err, field.ErrLittleEndian) {
		if hinted, hintErr := x.withHints(e, err); hintErr == nil {
			d, err = hinted, nil
		} else if !isDamage(err) {
			err = hintErr
		}
	}
	if lists := x.file.HeaderExtents(); err == nil && x.file.sites != nil && field.HasSites(d) && !slices.Equal(d.Extents, lists) {
		err = errs.Damagedf("expected the extents of the site lists, %s, found %s", lists, d.Extents)
	}
	if err != nil {
		d = field.Description{Kind: field.Opaque, Shape: []int{int(r.Frame(r.group.Binary).Length)}, Datatype: e.private.Datatype}
		return outcome{&meaning{Description: d, reason: err.Error(), damaged: isDamage(err)}, err}
	}
	m := &meaning{Description: field.WithStoredBasis(withBasis(d, e.private, e.writer), x.options.StoredBasis)}
	if x.packed && looksPacked(d) {
		m.packed = canUnpack(d.Extents)
		if !m.packed {
			x.note("MILC's packing loses sites unless 4 divides nt, so its eigenvectors are shown as the hypercubes that it stored")
		}
	}
	return outcome{meaning: m}
}

func (x *dialectReader) note(text string) {
	if note := x.file.Name() + ": " + text; !slices.Contains(x.notes, note) {
		x.notes = append(x.notes, note)
	}
}

// interpret settles the one case in which the same metadata has two readings:
// tmLQCD's wrong lz, or a wrong precision. The user's word decides, or else the checksum.
func (x *dialectReader) interpret(r *Record, e evidence) (field.Description, error) {
	d, err := e.interpret()
	other, ambiguous := e.withOtherPrecision()
	if err != nil || !ambiguous {
		return d, err
	}
	if x.hasHints() {
		if hinted, err := x.withHints(e, contradiction("")); err == nil {
			return hinted, nil
		}
	}
	if otherReading, err := other.interpret(); err == nil && r.sumState == sumStored && x.file.sites == nil && fitsChecksum(r, otherReading) {
		x.note(fmt.Sprintf("its etmc format says %d bits, but its checksum proves %d", 8*e.format.WordSize, 8*other.format.WordSize))
		return otherReading, nil
	}
	return d, nil
}

// fitsChecksum reads all of a record that is in rank order.
func fitsChecksum(r *Record, d field.Description) bool {
	layout, err := field.LayoutOf(d, field.StoredView)
	return err == nil && format.Total(digest{siteSize: d.SiteSize(), layout: layout}, r.Frame(r.group.Binary)).Checksum() == r.checksum
}

func (x *dialectReader) hasHints() bool { return x.options.Extents != nil || x.options.WordSize != 0 }

// withHints reads the record with the extents and precision that the user gives, because of an error without them.
func (x *dialectReader) withHints(e evidence, because error) (field.Description, error) {
	if x.options.Extents != nil {
		e.format.Dims = x.options.Extents
	}
	if x.options.WordSize != 0 {
		e.format.WordSize = x.options.WordSize
	}
	// Where only a number was wrong, the rest of the format frame still names the shape.
	if !errors.As(because, new(contradiction)) {
		e.formatType = "given"
	}
	e.hinted = true
	d, err := e.interpret()
	if isDamage(err) {
		return d, errors.New("the given extents and precision do not fit: " + err.Error())
	}
	x.usedExtents, x.usedWordSize = x.options.Extents != nil, x.options.WordSize != 0
	return d, err
}

func (x *dialectReader) gatherEvidence(r *Record, c candidate, private scidac.Record) (e evidence, err error) {
	binary := r.Frame(c.Binary)
	e = evidence{
		header: c.header, private: private, hasPrivate: c.Private != Absent, binx: string(r.Frame(c.BinX).Text()),
		checked: r.sumState == sumStored, cutOff: c.cutOffBy != nil, afterGap: c.afterGap, chunked: !binary.Together(),
		ildgBinary: strings.TrimPrefix(binary.Type, DIMEPrefix) == TypeILDGBinary,
	}
	for _, part := range r.parts() {
		e.length += part.Length
	}
	e.parity = strings.HasPrefix(private.Datatype, "QUDA_") && (x.parity || saysParity(r.XML()))
	switch from := x.governing; {
	case c.Format != Absent:
		x.governing, r.group.Governing = c.Group, c.Format
	case from.Format != Absent && !e.hasPrivate && (c.XML == Absent || r.Frame(from.Binary).Length == binary.Length):
		// User XML with no private XML is a sign of damage, so then the length must agree too.
		r.group.Governing = from.Format
	}
	if frame := r.Frame(r.group.Governing); frame.Exists() {
		e.formatType = strings.TrimPrefix(frame.Type, DIMEPrefix)
		e.format, err = scidac.ParseFormat(frame.Text())
		if err != nil {
			return e, errs.Damagedf("%s: %w", e.formatType, err)
		}
	}
	e.writer = quark.RecordWriter(private.Datatype, e.formatType, r.XML(), x.writer)
	switch {
	case x.file.Master().untyped():
		return e, errUntyped
	case e.format.LittleEndian:
		return e, field.ErrLittleEndian
	case binary.Type == "eospinor-binary-data":
		return e, errEvenOddPair
	}
	return e, nil
}
