package records

import (
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
)

// SiteReader is one node's sites of a record, as a stream.
type SiteReader[T Number] struct {
	siteStream[T]
	payload *Payload
	unread  []T
	// shareOf is nil if nobody will ask for the sum.
	shareOf func(sites []byte, offset int64) (lattice.Checksum, error)
	sum     lattice.Checksum
}

// ReadNode opens the sites that a node has in a view, verified. Each site comes whole,
// even in a layout that keeps fields apart. A record that does not follow the grid has one node.
func ReadNode[T Number](r *Record, view View, node int) (*SiteReader[T], error) {
	view = siteView(view)
	p, err := r.Payload(view)
	if err != nil {
		return nil, err
	}
	s, err := readNode[T](r, p, view, node)
	if err != nil {
		return nil, err
	}
	s.shareOf = func(sites []byte, offset int64) (lattice.Checksum, error) {
		return field.ShareOf(r.record.Description, field.View(view), sites, offset)
	}
	return s, nil
}

// siteView is the view of a program that takes typed numbers a site at a time.
func siteView(view View) View {
	view.WholeSites = true
	return hostView(view)
}

func readNode[T Number](r *Record, p *Payload, view View, node int) (*SiteReader[T], error) {
	shown, err := shownAs[T](r, field.View(view))
	if err != nil {
		return nil, err
	}
	layout, err := field.LayoutOf(shown, field.View(view))
	if err != nil {
		return nil, r.record.Wrap(errs.Invalidf("%w", err))
	}
	stream, err := newSiteStream[T](layout, node, shown.SiteSize()/elementOf[T]().Size())
	if err != nil {
		return nil, r.record.Wrap(err)
	}
	return &SiteReader[T]{siteStream: stream, payload: p}, nil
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
	s.unread = s.unread[copy(site, s.unread):]
	s.done++
	return nil
}

func (s *SiteReader[T]) refill() error {
	sites := min(int64(cap(s.buffer)/s.length), s.layout.NodeSites()-s.moved)
	batch := s.buffer[:int(sites)*s.length]
	if _, err := s.payload.ReadAt(bytesOf(batch), s.offset(s.moved)); err != nil {
		return err
	}
	if s.shareOf != nil {
		share, err := s.shareOf(bytesOf(batch), s.offset(s.moved))
		if err != nil {
			return err
		}
		s.sum = s.sum.Combine(share)
	}
	s.unread, s.moved = batch, s.moved+sites
	return nil
}

// Close returns the node's share of the checksum, and fails if sites remain.
// The shares of all nodes combine to the checksum of the whole.
func (s *SiteReader[T]) Close() (lattice.Checksum, error) { return s.sum, s.checkFinished() }

// ReadSites passes each site to put, with its coordinates, and verifies the
// checksum. Both slices are reused. With Parallel, put is called from a
// goroutine for each node.
func ReadSites[T Number](r *Record, view View, access Access, put func(coords []int, site []T)) error {
	view = siteView(view)
	p, err := r.Payload(view)
	if err != nil {
		return err
	}
	first, err := readNode[T](r, p, view, 0)
	if err != nil {
		return err
	}
	return eachNode(first.layout.Nodes(), access, func(node int) error {
		sites, err := readNode[T](r, p, view, node)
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
