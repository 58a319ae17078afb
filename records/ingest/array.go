package ingest

import (
	"fmt"
	"io"
	"slices"

	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report/advice"
)

// An Array is the header of an .npy file.
type Array struct {
	npy.Header
	Offset int64 // of its numbers
	// StoredBasis, if not "", is the gamma basis in which fermions are to be stored.
	StoredBasis string
}

// ReadArray reads exactly the header. Its errors are those of [npy.ReadHeader].
func ReadArray(r io.Reader) (a Array, err error) {
	a.Header, a.Offset, err = npy.ReadHeader(r)
	return a, err
}

// Size returns the bytes that follow the header.
func (a Array) Size() int64 { return int64(field.Product(a.Shape)) * int64(a.Element.Size()) }

// Group returns the record that the array stands for, which lacks only its bytes. The
// element and the byte order come from the header, and the order of sites from the view.
//
// old is the record that it replaces, or nil. If the array has that one's shape, it keeps its
// description: a shape cannot tell that QUDA's 8 items of 48 bytes are not 24 of 16, and QIO's readers check.
func (a Array) Group(extents lattice.Extents, view field.View, old *field.Description) (Group, error) {
	view = a.viewFor(view)
	if old != nil {
		if kept, fits := a.inPlaceOf(field.WithStoredBasis(*old, a.StoredBasis), view); fits {
			return kept, nil
		}
	}
	d, err := field.DescribeArray(extents, withoutBasis(view), a.Element, a.Shape)
	if err != nil {
		return Group{}, err
	}
	return a.newGroup(d, view)
}

// nodeGroup is Group for the array of one node, which has the shape of a lattice that is just its block.
func (a Array) nodeGroup(extents lattice.Extents, view field.View) (Group, error) {
	layout, err := lattice.NewLayout(extents, view.Grid, lattice.Lex)
	if err != nil {
		return Group{}, errs.Invalidf("%w", err)
	}
	view = a.viewFor(view)
	d, err := field.DescribeArray(layout.Local(), onOneNode(view), a.Element, a.Shape)
	if err != nil {
		return Group{}, fmt.Errorf("as one node's part: %w", err)
	}
	d.Extents = extents
	return a.newGroup(d, view)
}

// withoutBasis is for asking about shapes, on which a basis has no effect.
func withoutBasis(view field.View) field.View {
	view.Basis = ""
	return view
}

func onOneNode(view field.View) field.View {
	view.Grid = nil
	return withoutBasis(view)
}

// viewFor gives a view the array's own byte order and precision, whatever the user asked for.
func (a Array) viewFor(view field.View) field.View {
	view.Float, view.ByteOrder = 0, field.LittleEndian
	if a.BigEndian {
		view.ByteOrder = field.BigEndian
	}
	return view
}

// inPlaceOf gives the array the description of the record that it replaces. That fits if they differ at most in precision.
func (a Array) inPlaceOf(old field.Description, view field.View) (_ Group, fits bool) {
	if word := a.Element.Word().Size(); word != old.Element.Word().Size() {
		view.Float = 8 * word
	}
	if old.Kind == field.Opaque {
		view.ByteOrder = field.BigEndian // bytes have no order
	}
	if shape, err := old.ArrayShape(view); err != nil || !slices.Equal(shape, a.Shape) {
		return Group{}, false
	}
	g, err := a.groupOf(old, view)
	return g, err == nil && g.Element == a.Element
}

func (a Array) newGroup(d field.Description, view field.View) (Group, error) {
	if err := checkPropagatorOrder(d); err != nil {
		return Group{}, err
	}
	return a.groupOf(field.WithStoredBasis(d, a.StoredBasis), view)
}

func (a Array) groupOf(d field.Description, view field.View) (Group, error) {
	g, err := groupOf(d, view)
	if a.Fortran {
		g.fortran = &a.Header
	}
	return g, err
}

// checkPropagatorOrder refuses spins and colours in an order of their own. They would be
// stored as something else of the same size, which other programs may read as a propagator.
func checkPropagatorOrder(d field.Description) error {
	right := []int{4, 4, 3, 3}
	isComplexField := field.HasSites(d) && d.Element != d.Element.Word()
	if !isComplexField || slices.Equal(d.Shape, right) || !slices.Equal(slices.Sorted(slices.Values(d.Shape)), []int{3, 3, 4, 4}) {
		return nil
	}
	return errs.Invalidf("each site has the shape %s, but a propagator's is %s: the spins of the sink and the source, then their colours; "+
		"move the axes, or to store other numbers give them the shape (144,)", spellShape(d.Shape), spellShape(right))
}

func spellShape(s []int) string { return fmt.Sprintf("(%d, %d, %d, %d)", s[0], s[1], s[2], s[3]) }

// extents finds the lattice of four dimensions on which the array is a field in a view. An axis of
// length 2 may pass for the parities, so a reading in which the sites hold something of QCD's comes first.
func (a Array) extents(view field.View, oneNode bool) (lattice.Extents, error) {
	grid, view := view.Grid, withoutBasis(a.viewFor(view))
	var physical, plain []lattice.Extents
	for _, local := range a.blocks() {
		extents := slices.Clone(local)
		for d := range min(len(grid), len(extents)) {
			extents[d] *= grid[d]
		}
		tried, as := extents, view
		if oneNode {
			tried, as = local, onOneNode(view)
		}
		switch d, err := field.DescribeArray(tried, as, a.Element, a.Shape); {
		case err != nil || d.Kind != field.Field:
		case field.Holds(d).Content == field.PlainNumbers:
			plain = append(plain, extents)
		default:
			physical = append(physical, extents)
		}
	}
	if physical == nil {
		physical = plain
	}
	if found := slices.CompactFunc(physical, slices.Equal); len(found) == 1 {
		return found[0], nil
	}
	return nil, fmt.Errorf("%w, and the shape %v does not tell them: %v", ErrNoExtents, a.Shape, advice.GiveExtents)
}

// blocks returns the extents that four neighbouring axes could stand for. Time
// is the slowest of them in every layout, and even-odd order halves x.
func (a Array) blocks() (blocks []lattice.Extents) {
	for at := 0; at+4 <= len(a.Shape); at++ {
		t, slow, y, fast := a.Shape[at], a.Shape[at+1], a.Shape[at+2], a.Shape[at+3]
		blocks = append(blocks, lattice.Extents{fast, y, slow, t}, lattice.Extents{2 * fast, y, slow, t}, lattice.Extents{slow, y, fast, t})
	}
	return slices.DeleteFunc(blocks, func(e lattice.Extents) bool { return e.Validate() != nil })
}
