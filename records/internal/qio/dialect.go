package qio

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report/advice"
)

var gaugeGroup = regexp.MustCompile(`^(su|sp|so|u)(\d{1,3})gauge([#_].*)?$`)

// A contradiction is two parts of the metadata that give different precisions.
type contradiction string

func (c contradiction) Error() string {
	return fmt.Sprintf("%s; to say which is right, %v", string(c), advice.GivePrecision)
}

func contradictionf(format string, args ...any) error {
	return errs.Damagedf("%w", contradiction(fmt.Sprintf(format, args...)))
}

// qioPrecisions has the private record's letter for what SIMULATeQCD wrote there in 2022.
var qioPrecisions = map[string]string{"IEEE64BIG": "D", "IEEE32BIG": "F"}

// Evidence is all that a file says about one binary frame. Programs differ in
// which parts they write, so the rules here are about the parts, not the programs.
type evidence struct {
	length     int64
	header     lattice.Extents
	private    scidac.Record
	hasPrivate bool
	format     scidac.Format
	formatType string
	binx       string
	writer     quark.Writer
	ildgBinary bool // the data's own frame has ILDG's type
	parity     bool // QUDA's mark of a half record
	checked    bool // a checksum will confirm the size of a site
	hinted     bool // the user gave the format's extents or precision

	cutOff, afterGap, chunked bool // damage follows the data; damage came earlier; DIME split it
}

func (e evidence) isETMC() bool { return strings.HasPrefix(e.formatType, "etmc-") }

// doubt refuses a reading that nearby damage may have caused. A wrong length in
// a header shows only as damage after the data, in place of the checksum.
func (e evidence) doubt(d field.Description) error {
	confirmed := d.Element != d.Element.Word() && slices.Equal(d.Extents, e.format.Dims)
	if e.hasPrivate {
		confirmed = field.Factors(e.private.Typesize, e.private.Datacount, d.SiteSize()) && (d.Kind != field.Half || e.parity)
	}
	switch {
	case e.cutOff && (e.chunked || !confirmed):
		return errs.Damagedf("the damage that follows hides its checksum, and nothing else confirms where its data lies")
	case e.afterGap && !e.checked:
		return errs.Damagedf("it was found after damage, and has no checksum to confirm it")
	case e.afterGap && !confirmed:
		return errs.Damagedf("the damage before it hides what its data is")
	default:
		return nil
	}
}

func (e evidence) interpret() (field.Description, error) {
	p := e.private
	d := field.Description{Datatype: p.Datatype, Precision: cmp.Or(qioPrecisions[p.Precision], p.Precision), Colors: p.Colors, Spins: p.Spins, Job: p.Job}
	if strings.HasSuffix(p.Precision, "LITTLE") {
		return d, field.ErrLittleEndian
	}
	if err := e.findSites(&d); err != nil {
		return d, err
	}
	if e.length == 0 || e.length%field.Sites(d) != 0 {
		return d, errs.Damagedf("expected the same number of bytes for each of %d sites, found %d in all", field.Sites(d), e.length)
	}
	siteSize := int(e.length / field.Sites(d))
	d.Typesize, d.Datacount = p.Typesize, p.Datacount
	if !field.Factors(p.Typesize, p.Datacount, siteSize) {
		if e.hasPrivate && e.formatType == "" && field.HasSites(d) && (!e.checked || field.Factors(p.Typesize, p.Datacount, 2*siteSize)) {
			return d, errs.Damagedf("expected sites of %d × %d bytes, found %d bytes for each", p.Typesize, p.Datacount, siteSize)
		}
		d.Typesize, d.Datacount = siteSize, 1
	}
	adopted, err := field.AdoptBinX(&d, []byte(e.binx), siteSize)
	if err == nil && !adopted {
		err = e.findShape(&d)
	}
	if err != nil {
		return d, err
	}
	if word, known := field.WordOf(d.Precision, "", 1); known && word.Size() != d.Element.Word().Size() {
		d.Precision = ""
	}
	if !e.hasPrivate {
		d.Typesize, d.Datacount = 0, 0
		if d.Element == d.Element.Word() { // nothing says that its words are as many fields
			d.Typesize, d.Datacount = siteSize, 1
		}
	}
	return field.Completed(d, d.Extents)
}

// findSites sets the kind, the extents and the box.
func (e evidence) findSites(d *field.Description) error {
	p := e.private
	d.Extents = e.header
	if e.format.Dims != nil {
		d.Extents = slices.Clone(e.format.Dims)
	}
	if p.Type == scidac.Global {
		d.Kind = field.Global
		return nil
	}
	if d.Extents == nil {
		return fmt.Errorf("the file does not give its extents; %v", advice.GiveExtentsAndPrecision)
	}
	if err := d.Extents.Validate(); err != nil {
		return errs.Damagedf("%w", err)
	}
	switch {
	case p.Type == scidac.Hypercube:
		d.Kind, d.Box = field.Hypercube, lattice.Box{Lower: p.Lower, Upper: p.Upper}
	case e.parity:
		d.Kind, d.Box = field.Half, d.Extents.Box()
	case e.isGridHalf(d.Extents):
		d.Kind, d.Box = field.Half, d.Extents.Box()
		d.Box.Upper[len(d.Extents)-4] /= 2
	case e.isETMC() && !e.hinted && e.format.WordSize != 0 && d.Extents[2] == d.Extents[0]:
		// tmLQCD writes lx in place of lz.
		if slab := d.Extents.Volume() / int64(d.Extents[2]) * spinorWords * int64(e.format.WordSize); e.length > 0 && e.length%slab == 0 {
			d.Extents[2] = int(e.length / slab)
		}
	}
	if _, err := field.LayoutOf(*d, field.StoredView); err != nil {
		return errs.Damagedf("%w", err)
	}
	return nil
}

// spinorWords is the real numbers on a site of tmLQCD's propagators.
const spinorWords = 24

// isGridHalf recognises Grid's fields of one parity, which declare the whole
// lattice and hold half of it. So does its ILDG in single precision or with fewer
// rows, and tmLQCD with a wrong lz, but there the format frame explains the length. qiofs stores
// openQCD's even spinors in the same way, and only it names a basis.
func (e evidence) isGridHalf(extents lattice.Extents) bool {
	p, volume, halved := e.private, extents.Volume(), len(extents)-4
	explained := e.formatType == TypeILDGFormat || e.isETMC() || p.Precision == "D" && e.format.WordSize == 4
	return (strings.HasPrefix(p.Datatype, "GRID_") || p.Basis != "") && !explained && halved >= 0 && extents[halved]%2 == 0 &&
		2*e.length%volume == 0 && field.Factors(p.Typesize, p.Datacount, int(2*e.length/volume))
}

func otherWordSize(size int) int { return 4 + 8 - size }

// withOtherPrecision returns tmLQCD's evidence as it would be if lz were right and the precision wrong, if the length allows that.
func (e evidence) withOtherPrecision() (other evidence, fits bool) {
	if !e.isETMC() || e.format.WordSize == 0 || lattice.Extents(e.format.Dims).Validate() != nil {
		return e, false
	}
	e.format.WordSize = otherWordSize(e.format.WordSize)
	return e, e.length == lattice.Extents(e.format.Dims).Volume()*spinorWords*int64(e.format.WordSize)
}

func floatOf(wordSize int) dtype.Type {
	if wordSize == 8 {
		return dtype.Float64
	}
	return dtype.Float32
}

// findShape sets the element type and the site shape.
func (e evidence) findShape(d *field.Description) error {
	word, err := e.findWord(*d)
	if err != nil {
		return err
	}
	var named bool
	private := field.Private(*d)
	d.Element, d.Shape, named = field.SiteShape(private, word)
	if e.format.WordSize == 0 && field.ContradictsName(private, word, named) {
		return contradictionf("the datatype %.80q contradicts the precision %.20q", d.Datatype, d.Precision)
	}
	element, isFloat := word.Complex()
	shape, group := e.formatShape()
	switch numbers := 2 * field.Product(shape); {
	case shape == nil || !isFloat || named && e.isETMC():
	case field.Factors(numbers, word.Size(), d.SiteSize()):
		d.Element, d.Shape, d.Gauge = element, shape, group
	case field.Factors(numbers, otherWordSize(word.Size()), d.SiteSize()):
		return contradictionf("%s says %d bits, but the length is that of %d", e.formatType, 8*word.Size(), 8*otherWordSize(word.Size()))
	}
	if n, fits := field.LinkColors(d.SiteSize(), element); fits && isFloat && !named && len(d.Shape) == 1 && e.mayBeLinks(*d, n) {
		d.Element, d.Shape = element, []int{4, n, n}
	}
	if e.ildgBinary && e.format.Rows != 0 && shape != nil && len(d.Shape) == 1 {
		return contradictionf("%s says %d rows of %.40q, but a site has %d bytes", e.formatType, e.format.Rows, e.format.Field, d.SiteSize())
	}
	return nil
}

// mayBeLinks reports whether numbers that have no name, and the size of four N × N matrices a
// site, are links. They are in ILDG, where some programs write su3gauge for any N, and where the user
// has described bare data. But six colours have the size of a propagator, which is far more common.
func (e evidence) mayBeLinks(d field.Description, n int) bool {
	isILDG := e.ildgBinary || strings.Contains(e.format.Field, "gauge")
	return d.Kind == field.Field && len(d.Extents) == 4 && (isILDG || e.hinted && n != 6)
}

func (e evidence) findWord(d field.Description) (dtype.Type, error) {
	word, known := field.WordOf(d.Precision, d.Datatype, d.Typesize)
	known = known && e.hasPrivate
	// Grid's format frame gives a floating-point size for its integers too.
	if e.format.WordSize != 0 && (!known || word.Size() != e.format.WordSize && !strings.HasSuffix(d.Precision, "_t")) {
		word, known = floatOf(e.format.WordSize), true
	}
	switch {
	case !known && e.hasPrivate:
		return word, fmt.Errorf("its precision %.20q is unknown; %v", d.Precision, advice.GivePrecision)
	case !known:
		return word, fmt.Errorf("the file does not give its precision; %v", advice.GivePrecision)
	case d.Typesize%word.Size() != 0:
		return word, errs.Damagedf("expected whole words of %d bytes, found items of %d bytes", word.Size(), d.Typesize)
	default:
		return word, nil
	}
}

// formatShape returns the shape of complex numbers that the format frame gives a site, or nil.
// For links it also names their group.
func (e evidence) formatShape() (shape []int, group string) {
	if e.isETMC() {
		return []int{4, 3}, ""
	}
	label := gaugeGroup.FindStringSubmatch(cmp.Or(e.format.Field, "su3gauge"))
	if e.formatType != TypeILDGFormat || label == nil {
		return nil, ""
	}
	n, _ := strconv.Atoi(label[2])
	return []int{4, min(cmp.Or(e.format.Rows, n), n), n}, label[1]
}
