package field

import (
	"slices"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
)

// maxPayload leaves room to add offsets to sizes.
const maxPayload = 1 << 62

// Kind says which sites a record holds.
type Kind uint8

// The kinds of record.
const (
	// Field has every site of the lattice.
	Field Kind = iota
	// Global is a scalar or an array of scalars, and has no sites.
	Global
	// Hypercube has the sites of a box.
	Hypercube
	// Half has the sites of one parity.
	Half
	// Opaque is bytes whose meaning the file does not give.
	Opaque
)

var kindNames = []string{"field", "global", "hypercube", "half", "opaque"}

// String returns the kind's name in lower case.
func (k Kind) String() string { return kindNames[k] }

// Description says what a record's payload is. Treat its slices as read-only.
type Description struct {
	Kind    Kind
	Extents lattice.Extents // of the whole lattice; for writing, nil means the file's
	Box     lattice.Box     // the sites of a Hypercube or Half
	Element dtype.Type
	Shape   []int // of one site, or of all of Global data; slowest axis first

	// Gauge is the group of a gauge field, if its file names one: "su", "sp",
	// "so" or "u". Only then can the missing rows of its links be rebuilt.
	Gauge string
	// Basis is the gamma basis of a Dirac fermion or propagator, or "" if that is
	// not known. BasisReason says how it is known.
	Basis, BasisReason string
	// SourceBasis is set once a view has turned a fermion. If that solves for a
	// source's spin, as a propagator's column does, the source is still in this basis.
	SourceBasis string

	// The rest is the private record XML. A writer works out what is left zero.
	Datatype, Precision, Date          string
	Colors, Spins, Typesize, Datacount int
	// Job names the job of many processes that wrote the record, if one did.
	Job string
}

// SiteSize returns the bytes in one site. Global and Opaque data count as one site.
func (d Description) SiteSize() int { return Product(d.Shape) * d.Element.Size() }

// Size returns the bytes in the payload.
func (d Description) Size() int64 { return Sites(d) * int64(d.SiteSize()) }

// HasSites reports whether the record is laid out on the lattice.
func HasSites(d Description) bool { return d.Kind != Global && d.Kind != Opaque }

// Sites returns the number of sites. Global and Opaque data count as one.
func Sites(d Description) int64 {
	switch d.Kind {
	case Field:
		return d.Extents.Volume()
	case Hypercube, Half:
		return d.Box.Extents().Volume()
	default:
		return 1
	}
}

// BoxOf returns the box of sites that a record holds.
func BoxOf(d Description) lattice.Box {
	if d.Kind == Field {
		return d.Extents.Box()
	}
	return d.Box
}

func (d Description) encoding(bigEndian bool) lattice.Encoding {
	return lattice.Encoding{SiteSize: max(1, d.SiteSize()), WordSize: d.Element.Word().Size(), BigEndian: bigEndian}
}

// Private returns the private record XML that goes with d.
func Private(d Description) scidac.Record {
	r := scidac.Record{
		Date: d.Date, Job: d.Job, Datatype: d.Datatype, Precision: d.Precision,
		Colors: d.Colors, Spins: d.Spins, Typesize: d.Typesize, Datacount: d.Datacount,
		Basis: d.Basis, SourceBasis: d.SourceBasis,
	}
	switch d.Kind {
	case Global:
		r.Type = scidac.Global
	case Hypercube:
		r.Type, r.Lower, r.Upper = scidac.Hypercube, d.Box.Lower, d.Box.Upper
	}
	return r
}

// Completed checks a description for a file of the given extents, and fills in what it leaves out.
func Completed(d Description, extents lattice.Extents) (Description, error) {
	if HasSites(d) && d.Extents != nil && !slices.Equal(d.Extents, extents) {
		return d, errs.Invalidf("expected the file's extents %s, found %s", extents, d.Extents)
	}
	d.Extents = extents
	if _, err := LayoutOf(d, View{}); err != nil {
		return d, errs.Invalidf("%w", err)
	}
	if err := d.checkSize(); err != nil {
		return d, err
	}
	if d.Precision == "" {
		d.Precision = precisionOf(d.Element)
	}
	if word, known := WordOf(d.Precision, "", 1); known && word.Size() != d.Element.Word().Size() {
		return d, errs.Invalidf("precision %q means words of %d bytes, but the data is %s", d.Precision, word.Size(), d.Element)
	}
	if d.Datatype == "" {
		d.nameDatatype()
	}
	if err := d.completeSizes(); err != nil {
		return d, err
	}
	return d.withCheckedBasis()
}

// checkSize divides rather than multiplies, since a shape from a file may overflow.
func (d Description) checkSize() error {
	room := maxPayload / Sites(d) / int64(d.Element.Size())
	for _, n := range d.Shape {
		if n < 1 || int64(n) > room {
			return errs.Invalidf("shape %v: expected axes of at least 1, and a payload of at most 2^62 bytes", d.Shape)
		}
		room /= int64(n)
	}
	return nil
}

// completeSizes splits a site into datacount items of typesize bytes, as QIO counts it.
func (d *Description) completeSizes() error {
	size := d.SiteSize()
	switch {
	case d.Typesize == 0 && d.Datacount == 0:
		d.Typesize, d.Datacount = size, 1
		if len(d.Shape) > 0 && NeedsBinX(*d) {
			d.Typesize, d.Datacount = size/d.Shape[0], d.Shape[0]
		}
	case d.Typesize == 0:
		d.Typesize = size / d.Datacount
	case d.Datacount == 0:
		d.Datacount = size / d.Typesize
	}
	if !Factors(d.Typesize, d.Datacount, size) {
		return errs.Invalidf("expected typesize × datacount to be the %d bytes of a site, found %d × %d", size, d.Typesize, d.Datacount)
	}
	return nil
}

// NeedsBinX reports whether the private XML alone would lose the element type or the shape.
func NeedsBinX(d Description) bool {
	word, known := WordOf(d.Precision, d.Datatype, d.Typesize)
	if !known || d.Typesize%word.Size() != 0 {
		return true
	}
	element, shape, named := SiteShape(Private(d), word)
	return element != d.Element || !slices.Equal(shape, d.Shape) || ContradictsName(Private(d), word, named)
}

// Factors reports whether a × b is n, without overflow.
func Factors(a, b, n int) bool { return a > 0 && n%a == 0 && n/a == b }

// Product returns the number of elements in a shape.
func Product(numbers []int) int {
	p := 1
	for _, n := range numbers {
		p *= n
	}
	return p
}
