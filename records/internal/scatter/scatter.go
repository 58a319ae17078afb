// Package scatter writes a record that arrives as a stream, in any view, straight
// to its places in a file. It needs little memory and makes no staging copy.
//
// It cuts a node's block of sites into slabs of a few megabytes, and translates
// one slab at a time. Some views go over the whole block several times: first the
// even sites and then the odd, or one direction after another. Each such pass
// brings one segment of every slab.
//
// From a file, a slab's segments are simply read from where they lie. From a
// pipe, those of the earlier passes are parked in the bytes that the slab itself
// will have in the record, and fetched when the last pass arrives. So a process
// never touches a byte that belongs to another node.
package scatter

import (
	"io"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
)

// Payload is a record's bytes as the file stores them. Goroutines must be able to share it.
type Payload interface {
	io.ReaderAt
	io.WriterAt
	// Park writes bytes that will be overwritten soon, and so need not reach the disk.
	Park(p []byte, offset int64) (int, error)
}

// Memory is a Payload for a small record. Ranges must lie within it.
type Memory []byte

// ReadAt implements Payload.
func (m Memory) ReadAt(p []byte, offset int64) (int, error) { return copy(p, m[offset:]), nil }

// WriteAt implements Payload.
func (m Memory) WriteAt(p []byte, offset int64) (int, error) { return copy(m[offset:], p), nil }

// Park implements Payload.
func (m Memory) Park(p []byte, offset int64) (int, error) { return m.WriteAt(p, offset) }

// A Target is where a record goes.
type Target struct {
	Payload Payload
	// Position returns the place of a site among the stored ones. Nil means rank order.
	Position func(rank int64) int64
	// Guard, if not nil, is given each slab's writes to carry out, and may refuse.
	Guard func(write func() error) error
	// Progress, if not nil, hears of the input's bytes as they are read.
	Progress func(bytes int64)
}

// A Share is what one node adds to a record.
type Share struct {
	Checksum lattice.Checksum
	// Fingerprint is of the input as it came. [Plan.Fingerprint] takes it again without writing.
	Fingerprint uint64
}

// limits are sizes in bytes. Tests make them small.
type limits struct {
	segment int64 // what a pass should bring of each slab
	slab    int64 // at most, unless one site is larger
	held    int64 // a node up to this size waits in memory for its last pass, and parks nothing
}

var defaultLimits = limits{segment: 1 << 20, slab: 8 << 20, held: 32 << 20}

// A Plan says how the stream of a record in a view is cut up. Goroutines may share one.
type Plan struct {
	description field.Description
	view        field.View
	layout      *lattice.Layout
	axes        []int // the dimensions, in the order that the view counts through them
	items       int   // the fields that a node holds one after another
	parities    int   // 2 if even and odd sites come apart
	limits      limits
}

// New plans for a record whose description is that of the stream's own words and shape.
// The view must be normalized.
func New(d field.Description, view field.View) (*Plan, error) {
	node, err := field.Arrange(d, view)
	if err != nil {
		return nil, err
	}
	p := &Plan{description: d, view: view, layout: node.Layout, axes: node.Axes, items: node.Fields, parities: 1, limits: defaultLimits}
	if node.Order == lattice.EvenOdd {
		p.parities = 2
	}
	return p, nil
}

// Nodes returns the number of nodes in the view.
func (p *Plan) Nodes() int { return p.layout.Nodes() }

// NodeSize returns the bytes that each node has, in the stream and in the file alike.
func (p *Plan) NodeSize() int64 { return p.layout.NodeSites() * p.siteSize() }

// Box returns the sites of a node.
func (p *Plan) Box(node int) lattice.Box {
	if p.description.Kind != field.Field {
		return p.description.Box
	}
	return p.layout.NodeBox(node)
}

func (p *Plan) siteSize() int64 { return int64(p.description.SiteSize()) }

func (p *Plan) passes() int { return p.items * p.parities }

// isOneSite reports whether there is nothing to rearrange. Such a record, global
// data for one, may be far larger than a slab.
func (p *Plan) isOneSite() bool { return !field.HasSites(p.description) }
