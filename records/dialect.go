package records

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
)

var (
	errUntyped      = errors.New("files of the first QIO give neither extents nor a byte order")
	errLittleEndian = errors.New("it is stored little-endian, which SciDAC does not allow")
	errNoExtents    = errors.New("the file does not give its extents; add --dims and --precision")
	errNoPrecision  = errors.New("the file does not give its precision; add --precision")
	errEvenOddPair  = errors.New("the layout of tmLQCD's even-odd spinors is not described")

	gaugeGroup = regexp.MustCompile(`^(?:su|sp|so|u)(\d{1,3})gauge$`)
)

// Evidence is all that a file says about one binary record. Programs differ in
// which parts they write, so the rules here are about the parts, not the programs.
type evidence struct {
	length     int64
	header     lattice.Extents
	private    scidac.Record
	hasPrivate bool
	format     scidac.Format
	formatType string
	binx       []byte
	parity     bool // QUDA's mark of a half record
	checked    bool // a checksum will confirm the size of a site
}

// describe works out what a record is, or why that cannot be known.
func (f *File) describe(r *Record, private scidac.Record, privateErr error) {
	e, err := f.gatherEvidence(r, private)
	if privateErr != nil {
		err = damagedf("%w", privateErr)
	}
	if err == nil {
		r.Description, err = e.interpret()
	}
	if err == nil && f.damageFollows(r.group.binary) && !e.confirms(r.Description, r.group.binary) {
		err = damagedf("the damage that follows hides its checksum, and nothing else confirms where its data lies")
	}
	if err != nil && !errors.Is(err, errUntyped) && !errors.Is(err, errLittleEndian) && (f.options.Extents != nil || f.options.WordSize != 0) {
		if d, hintErr := e.withHints(f.options); hintErr == nil {
			r.Description, err = d, nil
		} else if !errors.Is(err, ErrDamaged) {
			err = hintErr
		}
	}
	if err == nil {
		return
	}
	r.Description = Description{Kind: Opaque, Shape: []int{int(r.group.binary.Length)}, Datatype: private.Datatype, Date: private.Date}
	r.Reason, r.parts = err.Error(), r.parts[:1]
	if errors.Is(err, ErrDamaged) {
		f.damaged("record %d is shown as opaque: %w", r.Number, err)
	}
}

func (f *File) damageFollows(s span) bool {
	return f.master().damage != nil && s.End == f.master().end()
}

// confirms reports whether the metadata alone gives a record's length. A wrong
// length in a header shows only as damage after the data, in place of the checksum.
func (e evidence) confirms(d Description, binary span) bool {
	if _, unchunked := binary.whole(); !unchunked {
		return false
	}
	if e.hasPrivate {
		return factors(e.private.Typesize, e.private.Datacount, d.SiteSize()) && (d.Kind != Half || e.parity)
	}
	return d.Element != d.Element.Word() && slices.Equal(d.Extents, e.format.Dims)
}

func (f *File) gatherEvidence(r *Record, private scidac.Record) (e evidence, err error) {
	g := r.group
	e = evidence{header: f.header, private: private, hasPrivate: g.private.exists(), binx: g.binx.text(), checked: r.hasChecksum}
	for _, part := range r.parts {
		e.length += part.Length
	}
	e.parity = strings.HasPrefix(private.Datatype, "QUDA_") && (f.parity || saysParity(g.xml.text()))
	format := g.format
	if format.exists() {
		f.inherited = g
	} else if from := f.inherited; from != nil && !e.hasPrivate && (!g.xml.exists() || from.binary.Length == g.binary.Length) {
		// User XML with no private XML is a sign of damage, so then the length must agree too.
		format = from.format
	}
	if format.exists() {
		e.formatType = strings.TrimPrefix(format.Type, dimePrefix)
		if e.format, err = scidac.ParseFormat(format.text()); err != nil {
			return e, damagedf("%s: %w", e.formatType, err)
		}
	}
	switch {
	case f.untyped():
		return e, errUntyped
	case e.format.LittleEndian:
		return e, errLittleEndian
	case g.binary.Type == "eospinor-binary-data":
		return e, errEvenOddPair
	case f.sites != nil && e.format.Dims != nil && !slices.Equal(e.format.Dims, f.header):
		return e, damagedf("expected the extents of the site lists, %s, found %s", f.header, lattice.Extents(e.format.Dims))
	}
	return e, nil
}

func saysParity(userXML []byte) bool {
	subset, _ := scidac.Lookup(userXML, "subset")
	return subset == "parity"
}

func (e evidence) isETMC() bool { return strings.HasPrefix(e.formatType, "etmc-") }

func (e evidence) interpret() (Description, error) {
	p := e.private
	d := Description{Datatype: p.Datatype, Precision: p.Precision, Date: p.Date, Colors: p.Colors, Spins: p.Spins}
	if err := e.findSites(&d); err != nil {
		return d, err
	}
	if e.length == 0 || e.length%d.sites() != 0 {
		return d, damagedf("expected the same number of bytes for each of %d sites, found %d in all", d.sites(), e.length)
	}
	siteSize := int(e.length / d.sites())
	if d.Typesize, d.Datacount = p.Typesize, p.Datacount; !factors(p.Typesize, p.Datacount, siteSize) {
		if e.hasPrivate && e.formatType == "" && d.hasSites() && (!e.checked || factors(p.Typesize, p.Datacount, 2*siteSize)) {
			return d, damagedf("expected sites of %d × %d bytes, found %d bytes for each", p.Typesize, p.Datacount, siteSize)
		}
		d.Typesize, d.Datacount = siteSize, 1
	}
	if adopted, err := d.adoptBinX(e.binx, siteSize); err != nil {
		return d, err
	} else if !adopted {
		if err := e.findShape(&d); err != nil {
			return d, err
		}
	}
	if word, known := wordOf(d.Precision, "", 1); known && word.Size() != d.Element.Word().Size() {
		d.Precision = ""
	}
	if !e.hasPrivate {
		d.Typesize, d.Datacount = 0, 0
	}
	return d.completed(d.Extents)
}

// findSites sets the kind, the extents and the box.
func (e evidence) findSites(d *Description) error {
	p := e.private
	if d.Extents = e.header; e.format.Dims != nil {
		d.Extents = slices.Clone(e.format.Dims)
	}
	if p.Type == scidac.Global {
		d.Kind = Global
		return nil
	}
	if d.Extents == nil {
		return errNoExtents
	}
	if err := d.Extents.Validate(); err != nil {
		return damagedf("%w", err)
	}
	volume, halved := d.Extents.Volume(), len(d.Extents)-4
	switch {
	case p.Type == scidac.Hypercube:
		d.Kind, d.Box = Hypercube, lattice.Box{Lower: p.Lower, Upper: p.Upper}
	case e.parity:
		d.Kind, d.Box = Half, d.Extents.Box()
	case strings.HasPrefix(p.Datatype, "GRID_") && halved >= 0 && d.Extents[halved]%2 == 0 &&
		2*e.length%volume == 0 && factors(p.Typesize, p.Datacount, int(2*e.length/volume)):
		d.Kind, d.Box = Half, d.Extents.Box()
		d.Box.Upper[halved] /= 2
	case e.isETMC() && e.format.WordSize != 0 && d.Extents[2] == d.Extents[0]:
		// tmLQCD writes lx in place of lz.
		if slab := volume / int64(d.Extents[2]) * 24 * int64(e.format.WordSize); e.length > 0 && e.length%slab == 0 {
			d.Extents[2] = int(e.length / slab)
		}
	}
	if _, err := d.layout(View{}); err != nil {
		return damagedf("%w", err)
	}
	return nil
}

func floatOf(wordSize int) dtype.Type {
	if wordSize == 8 {
		return dtype.Float64
	}
	return dtype.Float32
}

// findShape sets the element type and the site shape.
func (e evidence) findShape(d *Description) error {
	word, known := wordOf(d.Precision, d.Datatype, d.Typesize)
	known = known && e.hasPrivate
	// Grid's format record gives a floating-point size for its integers too.
	if e.format.WordSize != 0 && (!known || word.Size() != e.format.WordSize && !strings.HasSuffix(d.Precision, "_t")) {
		word, known = floatOf(e.format.WordSize), true
	}
	switch {
	case !known && e.hasPrivate:
		return fmt.Errorf("its precision %.20q is unknown; add --precision", d.Precision)
	case !known:
		return errNoPrecision
	case d.Typesize%word.Size() != 0:
		return damagedf("expected whole words of %d bytes, found items of %d bytes", word.Size(), d.Typesize)
	}
	var named bool
	if d.Element, d.Shape, named = siteShape(d.private(), word); e.format.WordSize == 0 && contradictsName(d.private(), word, named) {
		return damagedf("the datatype %.80q contradicts the precision %.20q", d.Datatype, d.Precision)
	}
	element, isFloat := word.Complex()
	if shape := e.formatShape(); (!named || !e.isETMC()) && isFloat && shape != nil && factors(product(shape), element.Size(), d.SiteSize()) {
		d.Element, d.Shape = element, shape
	}
	return nil
}

func (e evidence) formatShape() []int {
	if e.isETMC() {
		return []int{4, 3}
	}
	group := gaugeGroup.FindStringSubmatch(cmp.Or(e.format.Field, "su3gauge"))
	if e.formatType != typeILDGFormat || group == nil {
		return nil
	}
	n, _ := strconv.Atoi(group[1])
	return []int{4, min(cmp.Or(e.format.Rows, n), n), n}
}

// withHints reads the record as a field with the extents and precision that the user gives.
func (e evidence) withHints(options Options) (Description, error) {
	if options.Extents != nil {
		e.format.Dims = options.Extents
	}
	e.format.WordSize, e.formatType = cmp.Or(options.WordSize, e.format.WordSize), "given"
	d, err := e.interpret()
	if errors.Is(err, ErrDamaged) {
		return d, errors.New("the given extents and precision do not fit: " + err.Error())
	}
	return d, err
}
