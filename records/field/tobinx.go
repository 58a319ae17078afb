package field

import (
	"slices"
	"strconv"

	"github.com/qiofs/qiofs/codec/binx"
	"github.com/qiofs/qiofs/lattice"
)

// BinX describes the payload as it is in a view. The text leaves out the choices
// that make no difference to this record, so equal texts mean equal payloads.
func (d Description) BinX(view View) ([]byte, error) {
	p, err := planOf(d, view)
	if err != nil {
		return nil, err
	}
	normal, axes := Normalized(view, d), p.axes()
	d = p.shown
	var params []binx.Param
	add := func(wanted bool, name, value string) {
		if wanted {
			params = append(params, binx.Param{Name: name, Value: value})
		}
	}
	add(HasSites(d), "order", normal.Order.String())
	add(normal.Grid != nil, "grid", normal.Grid.String())
	add(normal.Layout != "", "layout", normal.Layout)
	add(normal.NodeOrder != 0, "node-order", normal.NodeOrder.String())
	// A copy needs these two only where the axes would give it another meaning.
	add(!slices.Equal(lengths(slices.Concat(axes.fields, axes.item)), d.Shape), "site-shape", lattice.Extents(d.Shape).String())
	add(view.Layout != "" && d.Gauge != "su", "gauge", d.Gauge)
	return d.marshalBinX(axes, params, normal.ByteOrder.IsBig()), nil
}

// ListedBinX describes stored sites whose order only a site list gives.
func ListedBinX(d Description, sites int64) []byte {
	axes := payloadAxes{sites: []binx.Axis{{Name: siteAxis, To: int(max(sites, 1)) - 1}}, item: itemAxes(d, d.Shape)}
	return d.marshalBinX(axes, []binx.Param{{Name: "order", Value: "sitelist"}}, true)
}

func (d Description) marshalBinX(axes payloadAxes, arrangement []binx.Param, bigEndian bool) []byte {
	params := slices.Concat([]binx.Param{
		{Name: "recordtype", Value: d.Kind.String()},
		{Name: "datatype", Value: d.Datatype},
		{Name: "precision", Value: d.Precision},
		countParam("colors", d.Colors), countParam("spins", d.Spins),
		countParam("typesize", d.Typesize), countParam("datacount", d.Datacount),
		{Name: "basis", Value: d.Basis}, {Name: "source-basis", Value: d.SourceBasis},
	}, arrangement)
	// A flat axis of sites, or a box, does not show the lattice's extents.
	if HasSites(d) && (d.Kind != Field || axes.sites[0].Name == siteAxis) {
		params = append(params, binx.Param{Name: "dims", Value: d.Extents.String()})
	}
	params = slices.DeleteFunc(params, func(p binx.Param) bool { return p.Value == "" })
	document := binx.Document{Params: params, Element: d.Element, BigEndian: bigEndian, Axes: axes.all()}
	if !HasSites(d) {
		return document.Marshal(0)
	}
	return document.Marshal(len(axes.item))
}

func countParam(name string, n int) binx.Param {
	if n == 0 {
		return binx.Param{Name: name}
	}
	return binx.Param{Name: name, Value: strconv.Itoa(n)}
}
