package records

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/qiofs/qiofs/lattice"
)

// OpenRecord is a record that nodes are writing. Its sites wait in a nameless
// file beside the Writer's, so memory does not limit its size.
type OpenRecord[T Number] struct {
	writer      *Writer
	group       Group
	staging     *os.File
	mapping     mapping
	translation lattice.Translation

	mu     sync.Mutex
	shares map[int]lattice.Checksum // of the nodes that have closed
}

// BeginRecord starts a record in the layout of g.View. It sets g.Element, and
// ignores g.Data. End it with Commit or Discard.
func BeginRecord[T Number](w *Writer, g Group) (_ *OpenRecord[T], err error) {
	g.Element, g.View = elementOf[T](), hostView(g.View)
	file := w.File()
	if g.Description, err = describeFor(g.Description, file.extents); err != nil {
		return nil, err
	}
	r := &OpenRecord[T]{writer: w, group: g, shares: map[int]lattice.Checksum{}}
	if r.staging, err = os.CreateTemp(filepath.Dir(file.master().path), ".qiofs-record-"); err != nil {
		return nil, err
	}
	if err = errors.Join(os.Remove(r.staging.Name()), r.staging.Truncate(g.Size())); err == nil {
		err = r.mapping.extend(r.staging, g.Size())
	}
	if err == nil {
		r.translation, err = g.translationOf(r.mapping.data, g.View)
	}
	if err != nil {
		r.Discard()
		return nil, err
	}
	return r, nil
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
	for node := range r.translation.Stored.Nodes() {
		share, closed := r.shares[node]
		if !closed {
			return invalidf("node %d has not written and closed its sites", node)
		}
		sum = sum.Combine(share)
	}
	g := r.group
	if g.Data = r.mapping.data; g.Checksum == nil {
		g.Checksum = &sum
	}
	return r.writer.Append(g)
}

// Discard gives the record up. After Commit it does nothing.
func (r *OpenRecord[T]) Discard() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shares = nil
	r.mapping.close()
	r.staging.Close()
}

// SiteWriter is one node's sites of an OpenRecord, as a stream. Different nodes may write concurrently.
type SiteWriter[T Number] struct {
	siteStream[T]
	record *OpenRecord[T]
}

// Node opens a node's sites.
func (r *OpenRecord[T]) Node(node int) (*SiteWriter[T], error) {
	stream, err := newSiteStream[T](r.translation.Stored, node, product(r.group.Shape))
	if err != nil {
		return nil, err
	}
	return &SiteWriter[T]{stream, r}, nil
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
	if share, err = sumRange(&r.translation, s.offset(0), s.done*s.siteSize()); err == nil {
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
	if _, err := eachNode(r.translation.Stored.Nodes(), access, func(node int) (lattice.Checksum, error) {
		sites, err := r.Node(node)
		if err != nil {
			return lattice.Checksum{}, err
		}
		site := make([]T, sites.length)
		for coords, ok := sites.Next(); ok; coords, ok = sites.Next() {
			get(coords, site)
			if err := sites.Put(site); err != nil {
				return lattice.Checksum{}, err
			}
		}
		return sites.Close()
	}); err != nil {
		return err
	}
	return r.Commit()
}
