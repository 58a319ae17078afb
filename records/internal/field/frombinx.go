package field

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/codec/binx"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/errs"
)

var knownParams = []string{"recordtype", "datatype", "precision", "colors", "spins", "typesize", "datacount", "order", "grid", "dims"}

// ParseBinX reads the description of a payload that is meant for a file of the
// given extents, and the view that the payload is in. Errors wrap ErrInvalid.
func ParseBinX(text []byte, extents lattice.Extents) (Description, View, error) {
	document, err := binx.Parse(text)
	if err != nil {
		return Description{}, View{}, errs.Invalidf("%w", err)
	}
	d := Description{Extents: extents, Element: document.Element}
	view := View{ByteOrder: LittleEndian}
	if document.BigEndian {
		view.ByteOrder = BigEndian
	}
	if slices.IndexFunc(document.Axes, isDirection) < 0 {
		d.Kind = Global
	}
	for _, p := range document.Params {
		if err := d.setParam(p, &view); err != nil {
			return d, view, errs.Invalidf("BinX parameter %s: %w", p.Name, err)
		}
	}
	if err := d.setAxes(document, view); err != nil {
		return d, view, err
	}
	d, err = Completed(d, extents)
	return d, Normalized(view, d), err
}

func (d *Description) setParam(p binx.Param, view *View) (err error) {
	switch name := strings.ToLower(p.Name); {
	case name != p.Name && slices.Contains(knownParams, name):
		return errs.Invalidf("write its name as %s", name)
	case name == "recordtype":
		return d.setKind(p.Value)
	case name == "datatype":
		d.Datatype = p.Value
	case name == "precision":
		d.Precision = p.Value
	case name == "order":
		view.Order, err = lattice.ParseOrder(p.Value)
	case name == "grid":
		view.Grid, err = lattice.ParseExtents(p.Value)
	case name == "dims":
		d.Extents, err = lattice.ParseExtents(p.Value)
	case slices.Contains(knownParams, name):
		count := map[string]*int{"colors": &d.Colors, "spins": &d.Spins, "typesize": &d.Typesize, "datacount": &d.Datacount}[name]
		if *count, err = strconv.Atoi(p.Value); err != nil || *count < 0 {
			return errs.Invalidf("expected a whole number, found %.40q", p.Value)
		}
	}
	if len(p.Value) > maxName && (p.Name == "datatype" || p.Name == "precision") {
		return errs.Invalidf("longer than the limit of %d bytes", maxName)
	}
	return err
}

// maxName is the longest value that the QIO library's tags hold.
const maxName = 511

func (d *Description) setKind(name string) error {
	kind := slices.Index(kindNames, strings.ToLower(name))
	if kind < 0 {
		return errs.Invalidf("expected field, global or hypercube, found %.40q", name)
	}
	if d.Kind = Kind(kind); d.Kind == Half || d.Kind == Opaque {
		return errs.Invalidf("%s records cannot be copied in; use `qiofs convert` on the file they come from", d.Kind)
	}
	return nil
}

// setAxes checks the axes that run over sites, and takes the rest as the site's shape.
func (d *Description) setAxes(document binx.Document, view View) error {
	axes := document.Axes
	if len(axes) > 0 && HasSites(*d) && axes[0].Name == nodeAxis && axes[0].Len() == 1 {
		axes = axes[1:]
	}
	if d.Kind != Field && (view.Order != lattice.Lex || view.Grid.Volume() > 1) {
		if d.Kind == Hypercube {
			return errs.Invalidf("a hypercube is always in rank order: leave out the BinX parameters order and grid")
		}
		if _, stated := document.Param("recordtype"); !stated {
			return errs.Invalidf("ambiguous BinX: it has an order or a grid, but no axis of the lattice; add the parameter recordtype")
		}
	}
	if d.Kind == Hypercube {
		d.Box = lattice.Box{}
		for _, axis := range slices.Backward(axes[:min(len(axes), len(d.Extents))]) {
			d.Box.Lower, d.Box.Upper = append(d.Box.Lower, axis.From), append(d.Box.Upper, axis.To)
		}
	}
	want, err := d.outerAxes(view)
	if err != nil {
		return err
	}
	_, stated := document.Param("recordtype")
	found := axes[:min(len(axes), len(want))]
	if !slices.EqualFunc(found, want, func(found, want binx.Axis) bool {
		return found.Len() == want.Len() && (strings.EqualFold(found.Name, want.Name) || stated && !isOuter(found))
	}) {
		return errs.Invalidf("wrong extents: for the lattice %s, expected the outer BinX axes %s, found %s", d.Extents, spell(want), spell(found))
	}
	d.Shape = lengths(axes[len(want):])
	return nil
}

// AdoptBinX takes the element type and site shape from a stored BinX, if it is
// BinX 1.0 and describes sites of the given size.
func AdoptBinX(d *Description, text []byte, siteSize int) (adopted bool, err error) {
	document, err := binx.Parse(text)
	if err != nil {
		return false, nil //nolint:nilerr // early files hold placeholders
	}
	axes := document.Axes
	for HasSites(*d) && len(axes) > 0 && isOuter(axes[0]) {
		axes = axes[1:]
	}
	if Product(lengths(axes))*document.Element.Size() != siteSize {
		return false, nil
	}
	if !document.BigEndian && document.Element.Size() > 1 {
		return false, ErrLittleEndian
	}
	d.Element, d.Shape = document.Element, lengths(axes)
	return true, nil
}

// ErrLittleEndian is why a record that says so of itself is opaque.
var ErrLittleEndian = errors.New("it is stored little-endian, which SciDAC does not allow")
