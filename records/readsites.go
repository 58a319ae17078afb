package records

import "github.com/qiofs/qiofs/lattice"

// SiteReader is one node's sites of a record, as a stream.
type SiteReader[T Number] struct {
	siteStream[T]
	payload *Payload
	unread  []T
	sum     lattice.Checksum
}

// ReadNode opens the sites that a node has in a view. Records other than fields have one node.
func ReadNode[T Number](r *Record, view View, node int) (*SiteReader[T], error) {
	length, err := siteLength[T](r)
	if err != nil {
		return nil, err
	}
	p, err := r.Payload(hostView(view))
	if err != nil {
		return nil, err
	}
	stream, err := newSiteStream[T](p.layout, node, length)
	if err != nil {
		return nil, r.wrap(err)
	}
	return &SiteReader[T]{siteStream: stream, payload: p}, nil
}

// Get copies the next site into site.
func (s *SiteReader[T]) Get(site []T) error {
	if err := s.checkSite(site); err != nil {
		return err
	}
	if len(s.unread) == 0 && s.length > 0 {
		sites := min(int64(cap(s.buffer)/s.length), s.layout.NodeSites()-s.moved)
		batch := s.buffer[:int(sites)*s.length]
		var share lattice.Checksum
		if err := s.payload.record.file.access(func() error {
			share = s.payload.translation.ReadSum(bytesOf(batch), s.offset(s.moved))
			return nil
		}); err != nil {
			return err
		}
		s.unread, s.moved, s.sum = batch, s.moved+sites, s.sum.Combine(share)
	}
	s.unread = s.unread[copy(site, s.unread):]
	s.done++
	return nil
}

// Close returns the node's share of the checksum, and fails if sites remain.
// The shares of all nodes combine to what should be the record's Checksum.
func (s *SiteReader[T]) Close() (lattice.Checksum, error) { return s.sum, s.checkFinished() }

// ReadSites passes each site to put, with its coordinates, and then verifies
// the checksum. Both slices are reused. With Parallel, put is called from a
// goroutine for each node.
func ReadSites[T Number](r *Record, view View, access Access, put func(coords []int, site []T)) error {
	p, err := r.Payload(hostView(view))
	if err != nil {
		return err
	}
	sum, err := eachNode(p.layout.Nodes(), access, func(node int) (lattice.Checksum, error) {
		sites, err := ReadNode[T](r, view, node)
		if err != nil {
			return lattice.Checksum{}, err
		}
		site := make([]T, sites.length)
		for coords, ok := sites.Next(); ok; coords, ok = sites.Next() {
			if err := sites.Get(site); err != nil {
				return lattice.Checksum{}, err
			}
			put(coords, site)
		}
		return sites.Close()
	})
	if err != nil || r.file.options.NoVerify {
		return err
	}
	return r.compare(sum)
}
