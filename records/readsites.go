package records

import (
	"context"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/payload"
)

// SiteReader is one node's sites of a record, as a stream.
type SiteReader[T Number] struct {
	siteStream[T]
	ledger      *payload.Ledger
	translation lattice.Translation
	links       field.LinkOrder
	unread      []T
	sum         lattice.Checksum
}

// ReadNode opens the sites that a node has in a view. Each site comes whole,
// even in a layout that keeps fields apart. A record that does not follow the
// grid has one node. The last site of the last node waits for the record's verdict.
func ReadNode[T Number](r *Record, view View, node int) (*SiteReader[T], error) {
	l, err := r.record.Ledger()
	if err != nil {
		return nil, err
	}
	return readNode[T](r, l, view, node)
}

func readNode[T Number](r *Record, l *payload.Ledger, view View, node int) (*SiteReader[T], error) {
	shown, err := shownAs[T](r, field.WholeSites(field.View(view)))
	if err != nil {
		return nil, err
	}
	layout, err := field.LayoutOf(r.record.Description, field.View(hostView(view)))
	if err != nil {
		return nil, r.record.Wrap(errs.Invalidf("%w", err))
	}
	source, err := field.Converted(l.Source(), field.WholeSites(field.View(view)))
	if err != nil {
		return nil, r.record.Wrap(err)
	}
	translation, err := field.Stored(source)
	if err != nil {
		return nil, r.record.Wrap(err)
	}
	translation.Sites, translation.BigEndian = layout, HostEndian.IsBig()
	stream, err := newSiteStream[T](layout, node, shown.SiteSize()/elementOf[T]().Size())
	if err != nil {
		return nil, r.record.Wrap(err)
	}
	return &SiteReader[T]{siteStream: stream, ledger: l, translation: translation, links: field.LinkOrderOf(shown, field.View(view))}, nil
}

// Get copies the next site into site.
func (s *SiteReader[T]) Get(site []T) error {
	if err := s.checkSite(site); err != nil {
		return err
	}
	if len(s.unread) == 0 && s.length > 0 {
		if err := s.refill(); err != nil {
			return err
		}
	}
	if s.node == s.layout.Nodes()-1 && s.done == s.layout.NodeSites()-1 {
		if err := s.ledger.Await(context.Background(), nil); err != nil {
			return err
		}
	}
	s.unread = s.unread[copy(site, s.unread):]
	s.done++
	return nil
}

func (s *SiteReader[T]) refill() error {
	sites := min(int64(cap(s.buffer)/s.length), s.layout.NodeSites()-s.moved)
	batch := s.buffer[:int(sites)*s.length]
	var share lattice.Checksum
	if err := s.ledger.Fill(bytesOf(batch), func() { share = s.translation.ReadSum(bytesOf(batch), s.offset(s.moved)) }); err != nil {
		return err
	}
	s.links.Show(bytesOf(batch)) // after the sum, which is of the stored order
	s.unread, s.moved, s.sum = batch, s.moved+sites, s.sum.Combine(share)
	return nil
}

// Close returns the node's share of the checksum, and fails if sites remain.
// The shares of all nodes combine to the checksum of the whole.
func (s *SiteReader[T]) Close() (lattice.Checksum, error) { return s.sum, s.checkFinished() }

// ReadSites passes each site to put, with its coordinates, and verifies the
// checksum. Both slices are reused. With Parallel, put is called from a
// goroutine for each node.
func ReadSites[T Number](r *Record, view View, access Access, put func(coords []int, site []T)) error {
	l, err := r.record.Ledger()
	if err != nil {
		return err
	}
	first, err := readNode[T](r, l, view, 0)
	if err != nil {
		return err
	}
	return eachNode(first.layout.Nodes(), access, func(node int) error {
		sites, err := readNode[T](r, l, view, node)
		if err != nil {
			return err
		}
		site := make([]T, sites.length)
		for coords, ok := sites.Next(); ok; coords, ok = sites.Next() {
			if err := sites.Get(site); err != nil {
				return err
			}
			put(coords, site)
		}
		return nil
	})
}
