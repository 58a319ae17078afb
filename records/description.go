package records

import (
	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
)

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

// Kind says which sites a record holds.
type Kind = field.Kind

// The kinds of record.
const (
	Field     = field.Field     // every site of the lattice
	Global    = field.Global    // a scalar or an array of scalars, with no sites
	Hypercube = field.Hypercube // the sites of a box
	Half      = field.Half      // the sites of one parity
	Opaque    = field.Opaque    // bytes whose meaning the file does not give
)

// Size returns the bytes in the payload.
func (d Description) Size() int64 { return field.Description(d).Size() }

// In returns the description of a record as a view shows it: in the view's
// precision and, with a Layout, with every row of its links. If the record
// cannot have the view, the error says why and wraps ErrInvalid.
func (d Description) In(view View) (Description, error) {
	shown, err := field.Description(d).In(field.View(view))
	return Description(shown), err
}

// ArrayShape returns the shape of the whole payload in a view, slowest axis first.
func (d Description) ArrayShape(view View) ([]int, error) {
	return field.Description(d).ArrayShape(field.View(view))
}

// BinX describes the payload as it is in a view, in the language of a mount's binx.xml.
func (d Description) BinX(view View) ([]byte, error) {
	return field.Description(d).BinX(field.View(view))
}

// ParseBinX reads the description of a payload that is meant for a file of the
// given extents, and the view that the payload is in. Errors wrap ErrInvalid.
func ParseBinX(text []byte, extents lattice.Extents) (Description, View, error) {
	d, view, err := field.ParseBinX(text, extents)
	return Description(d), View(view), err
}

// NodeSlice is where one node's part of a record lies.
type NodeSlice struct {
	View           View  // of the payload that holds it
	Offset, Length int64 // in bytes
}

// Node returns a node's slice of a Field or a Half.
func (d Description) Node(view View, node int) (NodeSlice, error) {
	s, err := field.Description(d).Node(field.View(view), node)
	return NodeSlice{View(s.View), s.Offset, s.Length}, err
}
