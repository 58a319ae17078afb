package field

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/qiofs/qiofs/codec/binx"
	"github.com/qiofs/qiofs/lattice"
)

// BinX describes the payload as it is in a view. Two descriptions and views
// give the same text exactly when they mean the same.
func (d Description) BinX(view View) ([]byte, error) {
	view = Normalized(view, d)
	outer, err := d.outerAxes(view)
	if err != nil {
		return nil, err
	}
	var params []binx.Param
	if HasSites(d) {
		params = append(params, binx.Param{Name: "order", Value: view.Order.String()})
	}
	if view.Grid != nil {
		params = append(params, binx.Param{Name: "grid", Value: view.Grid.String()})
	}
	return d.marshalBinX(outer, params, view.ByteOrder.IsBig()), nil
}

// ListedBinX describes stored sites whose order only a site list gives.
func ListedBinX(d Description, sites int64) []byte {
	outer := []binx.Axis{{Name: siteAxis, To: int(max(sites, 1)) - 1}}
	return d.marshalBinX(outer, []binx.Param{{Name: "order", Value: "sitelist"}}, true)
}

func (d Description) marshalBinX(outer []binx.Axis, arrangement []binx.Param, bigEndian bool) []byte {
	params := slices.Concat([]binx.Param{
		{Name: "recordtype", Value: d.Kind.String()},
		{Name: "datatype", Value: d.Datatype},
		{Name: "precision", Value: d.Precision},
		countParam("colors", d.Colors), countParam("spins", d.Spins),
		countParam("typesize", d.Typesize), countParam("datacount", d.Datacount),
	}, arrangement)
	// A flat axis of sites, or a box, does not show the lattice's extents.
	if HasSites(d) && (d.Kind != Field || outer[len(outer)-1].Name == siteAxis) {
		params = append(params, binx.Param{Name: "dims", Value: d.Extents.String()})
	}
	params = slices.DeleteFunc(params, func(p binx.Param) bool { return p.Value == "" })
	document := binx.Document{Params: params, Element: d.Element, BigEndian: bigEndian, Axes: outer}
	for i, name := range d.siteAxisNames() {
		document.Axes = append(document.Axes, binx.Axis{Name: name, To: d.Shape[i] - 1})
	}
	if !HasSites(d) {
		return document.Marshal(0)
	}
	return document.Marshal(len(d.Shape))
}

func countParam(name string, n int) binx.Param {
	if n == 0 {
		return binx.Param{Name: name}
	}
	return binx.Param{Name: name, Value: strconv.Itoa(n)}
}

var familiarAxes = map[string][]string{
	"3": {"color"}, "3,3": {"row", "col"}, "4,3,3": {"mu", "row", "col"}, "4,3": {"spin", "color"},
	"4,4,3,3": {"spinRow", "spinCol", "row", "col"},
}

func (d Description) siteAxisNames() []string {
	if names, familiar := familiarAxes[lattice.Extents(d.Shape).String()]; familiar && d.Element != d.Element.Word() {
		return names
	}
	names := make([]string, len(d.Shape))
	for i := range names {
		names[i] = fmt.Sprint("i", i)
	}
	return names
}
