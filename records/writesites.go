package records

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/qio/write"
)

// OpenRecord is a record that nodes are writing. Its sites wait in a nameless
// file beside the Writer's, so memory does not limit its size.
type OpenRecord[T Number] struct {
	writer  *Writer
	group   ingest.Group
	layout  *lattice.Layout
	shown   field.Source // the sites as the nodes give them
	staging *os.File
	mapped  *disk.Mapped

	mu     sync.Mutex
	shares map[int]lattice.Checksum // of the nodes that have closed; nil at the end
}

// BeginRecord starts a record whose nodes and sites come in the order of its View.
// Each site is whole, whatever the view's layout. It sets the Element, and ignores
// the Data. End it with Commit or Discard.
func BeginRecord[T Number](w *Writer, record Group) (_ *OpenRecord[T], err error) {
	g := record.inner()
	g.Element, g.View.WholeSites = elementOf[T](), true
	g.View.ByteOrder = HostEndian
	if g.Description, err = w.writer.Describe(g.Description); err != nil {
		return nil, err
	}
	shown, err := g.In(g.View)
	if err != nil {
		return nil, err
	}
	if shown.Element != g.Element {
		return nil, errs.Invalidf("the view has numbers of the type %s, but those given are %s", shown.Element, g.Element)
	}
	layout, err := field.LayoutOf(g.Description, g.View)
	if err != nil {
		return nil, errs.Invalidf("%w", err)
	}
	staging, err := disk.Scratch(filepath.Dir(w.writer.File().Paths()[0]))
	if err != nil {
		return nil, err
	}
	r := &OpenRecord[T]{writer: w, group: g, layout: layout, staging: staging, shares: map[int]lattice.Checksum{}}
	if err := r.stage(shown); err != nil {
		r.Discard()
		return nil, err
	}
	return r, nil
}

// stage makes the staging file the group's data.
func (r *OpenRecord[T]) stage(shown field.Description) (err error) {
	if err := r.staging.Truncate(shown.Size()); err != nil {
		return err
	}
	r.mapped = disk.Map(r.staging, 0, shown.Size())
	r.group.File = r.staging
	r.shown, err = field.SourceOver(shown, r.group.View, r.mapped.Storage)
	return err
}

// Commit appends the record, once the stream of every node has been closed.
func (r *OpenRecord[T]) Commit() error {
	r.mu.Lock()
	if r.shares == nil {
		r.mu.Unlock()
		return os.ErrClosed
	}
	err := r.commit()
	if r.mu.Unlock(); err == nil {
		r.Discard()
	}
	return err
}

func (r *OpenRecord[T]) commit() error {
	var sum lattice.Checksum
	for node := range r.layout.Nodes() {
		share, closed := r.shares[node]
		if !closed {
			return errs.Invalidf("node %d has not written and closed its sites", node)
		}
		sum = sum.Combine(share)
	}
	g := r.group
	if g.Checksum == nil {
		g.Checksum = &sum
	}
	return r.writer.writer.Append(r.writer.ctx, g)
}

// Discard gives the record up. After Commit it does nothing.
func (r *OpenRecord[T]) Discard() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shares = nil
	if r.mapped != nil {
		r.mapped.Close()
	}
	r.staging.Close()
}

// SiteWriter is one node's sites of an OpenRecord, as a stream. Different nodes may write concurrently.
type SiteWriter[T Number] struct {
	siteStream[T]
	record *OpenRecord[T]
}

// Node opens a node's sites.
func (r *OpenRecord[T]) Node(node int) (*SiteWriter[T], error) {
	stream, err := newSiteStream[T](r.layout, node, field.Product(r.shown.Shape))
	if err != nil {
		return nil, err
	}
	return &SiteWriter[T]{siteStream: stream, record: r}, nil
}

// Put writes the next site.
func (s *SiteWriter[T]) Put(site []T) error {
	if err := s.checkSite(site); err != nil {
		return err
	}
	if len(s.buffer) == cap(s.buffer) {
		if err := s.flush(); err != nil {
			return err
		}
	}
	s.buffer = append(s.buffer, site...)
	s.done++
	return nil
}

func (s *SiteWriter[T]) flush() error {
	if _, err := s.record.staging.WriteAt(bytesOf(s.buffer), s.offset(s.moved)); err != nil {
		return err
	}
	s.buffer, s.moved = s.buffer[:0], s.done
	return nil
}

// Close returns the node's share of the checksum, and fails if sites remain.
func (s *SiteWriter[T]) Close() (share lattice.Checksum, err error) {
	if err := errors.Join(s.checkFinished(), s.flush()); err != nil {
		return share, err
	}
	r := s.record
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shares == nil {
		return share, os.ErrClosed
	}
	share, err = write.SumNode(r.writer.ctx, r.shown, r.layout, s.node)
	if err == nil {
		r.shares[s.node] = share
	}
	return share, err
}

// WriteSites appends a record whose sites get fills in, given their
// coordinates. Both slices are reused. With Parallel, get is called from a
// goroutine for each node of g.View.
func WriteSites[T Number](w *Writer, g Group, access Access, get func(coords []int, site []T)) error {
	record, err := BeginRecord[T](w, g)
	if err != nil {
		return err
	}
	defer record.Discard()
	return record.fill(access, get)
}

func (r *OpenRecord[T]) fill(access Access, get func(coords []int, site []T)) error {
	if err := eachNode(r.layout.Nodes(), access, func(node int) error {
		sites, err := r.Node(node)
		if err != nil {
			return err
		}
		site := make([]T, sites.length)
		for coords, ok := sites.Next(); ok; coords, ok = sites.Next() {
			get(coords, site)
			if err := sites.Put(site); err != nil {
				return err
			}
		}
		_, err = sites.Close()
		return err
	}); err != nil {
		return err
	}
	return r.Commit()
}
