package field

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/codec/binx"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/report/advice"
)

var knownParams = []string{
	"recordtype", "datatype", "precision", "colors", "spins", "typesize", "datacount", "dims", "site-shape", "gauge",
	"order", "grid", "layout", "node-order", "basis", "source-basis",
}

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
	if !slices.ContainsFunc(document.Axes, isDirection) { // unless the parameter recordtype says otherwise
		d.Kind = Global
	}
	for _, p := range document.Params {
		if err := d.setParam(p, &view); err != nil {
			return d, view, errs.Invalidf("BinX parameter %s: %w", p.Name, err)
		}
	}
	if err := checkParams(document, d.Kind, view); err != nil {
		return d, view, err
	}
	axes, err := d.findAxes(document, view)
	if err != nil {
		return d, view, err
	}
	if d, err = d.withAxes(extents, view, axes); err != nil {
		return d, view, err
	}
	return d, Normalized(view, d), nil
}

// setParam ignores other programs' parameters, but not one of ours in the wrong case.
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
	case name == "basis":
		d.Basis = p.Value
	case name == "source-basis":
		d.SourceBasis = p.Value
	case name == "order":
		view.Order, err = lattice.ParseOrder(p.Value)
	case name == "grid":
		view.Grid, err = lattice.ParseExtents(p.Value)
	case name == "layout":
		view.Layout = strings.TrimSpace(p.Value)
		_, err = layoutNamed(view.Layout)
	case name == "node-order":
		view.NodeOrder, err = lattice.ParseAxisOrder(p.Value)
	case name == "site-shape":
		d.Shape, err = lattice.ParseExtents(p.Value)
	case name == "gauge":
		d.Gauge = strings.ToLower(strings.TrimSpace(p.Value))
		if !slices.Contains([]string{"su", "sp", "so", "u"}, d.Gauge) {
			return errs.Invalidf("expected su, sp, so or u, found %.40q", p.Value)
		}
	case name == "dims":
		d.Extents, err = lattice.ParseExtents(p.Value)
	case slices.Contains(knownParams, name):
		count := map[string]*int{"colors": &d.Colors, "spins": &d.Spins, "typesize": &d.Typesize, "datacount": &d.Datacount}[name]
		*count, err = strconv.Atoi(p.Value)
		if err != nil || *count < 0 {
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
	d.Kind = Kind(kind)
	if d.Kind == Half || d.Kind == Opaque {
		return errs.Invalidf("%s records cannot be copied in; take the file that they come from, and %v", d.Kind, advice.Convert)
	}
	return nil
}

// checkParams refuses parameters that contradict each other, or the kind of record.
func checkParams(document binx.Document, kind Kind, view View) error {
	resolved, err := view.Resolved()
	if err != nil {
		return err
	}
	_, statesOrder := document.Param("order")
	_, statesKind := document.Param("recordtype")
	arranged := view.Order != lattice.Lex || view.Grid.Volume() > 1
	switch {
	case kind == Field && statesOrder && view.Order != resolved.Order:
		return errs.Invalidf("the layout %s is not in %s order: leave out the BinX parameter order", resolved.Layout, view.Order)
	case kind == Hypercube && arranged:
		return errs.Invalidf("a hypercube is always in rank order: leave out the BinX parameters order and grid")
	case kind == Global && !statesKind && (arranged || view.Layout != ""):
		return errs.Invalidf("ambiguous BinX: it has an order or a grid, but no axis of the lattice; add the parameter recordtype")
	}
	return nil
}

// findAxes sorts a document's axes into those of nodes, fields, sites and an
// item. It sets the box of a hypercube, which only the axes give.
func (d *Description) findAxes(document binx.Document, view View) (payloadAxes, error) {
	axes := document.Axes
	if len(axes) > 0 && HasSites(*d) && axes[0].Name == nodeAxis && axes[0].Len() == 1 {
		axes = axes[1:]
	}
	if d.Kind == Hypercube {
		sites := axes
		if view.Layout != "" {
			sites = axes[max(0, slices.IndexFunc(axes, isDirection)):]
		}
		for _, axis := range slices.Backward(sites[:min(len(sites), len(d.Extents))]) {
			d.Box.Lower, d.Box.Upper = append(d.Box.Lower, axis.From), append(d.Box.Upper, axis.To)
		}
	}
	g, err := geometryOf(*d, view)
	if err != nil {
		return payloadAxes{}, err
	}
	// Once the kind is stated, the axes may have any names that do not mislead.
	_, statesKind := document.Param("recordtype")
	want := g.axes(*d)
	readings := g.readings(want, axes, func(found, want binx.Axis) bool {
		return found.Len() == want.Len() && (strings.EqualFold(found.Name, want.Name) || statesKind && !isOuter(found))
	})
	readings = slices.DeleteFunc(readings, func(r payloadAxes) bool { return slices.ContainsFunc(r.fields, isOuter) })
	if named := slices.IndexFunc(readings, func(r payloadAxes) bool { return slices.ContainsFunc(r.sites, isOuter) }); named >= 0 {
		return readings[named], nil // any other would take a named axis of the lattice for a site's
	}
	switch len(readings) {
	case 1:
		return readings[0], nil
	case 0:
		return payloadAxes{}, errs.Invalidf("wrong extents: for the lattice %s, expected the outer BinX axes %s, found %s",
			d.Extents, g.expected(want), spell(axes[:min(len(axes), len(want.all()))]))
	default:
		return payloadAxes{}, errs.Invalidf("ambiguous BinX: give the axes of the lattice their names, as in %s", spell(want.sites))
	}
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
