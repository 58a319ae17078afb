package field

import "slices"

// A LinkOrder moves the links of whole sites between the stored order and a
// view's. The zero LinkOrder moves nothing.
type LinkOrder struct {
	stored []int // the stored place of each link that the view shows
	link   int   // its bytes
}

// LinkOrderOf returns the order of links in a view that d can have.
func LinkOrderOf(d Description, view View) LinkOrder {
	p, _ := planOf(d, view)
	return p.linkOrder()
}

func (p plan) linkOrder() LinkOrder { return LinkOrder{p.directions, p.shown.SiteSize() / directions} }

// Show puts the links of sites in the view's order, in place.
func (o LinkOrder) Show(sites []byte) {
	if o.stored != nil && len(sites) > 0 {
		o.move(sites, slices.Clone(sites))
	}
}

func (o LinkOrder) move(dst, src []byte) {
	site := directions * o.link
	for to, from := range o.stored {
		copyParts(dst[to*o.link:], site, src[from*o.link:], site, o.link)
	}
}

func (o LinkOrder) inverse() LinkOrder {
	undone := slices.Clone(o.stored)
	for to, from := range o.stored {
		undone[from] = to
	}
	return LinkOrder{undone, o.link}
}

// wrap is Show for a source.
func (o LinkOrder) wrap(source Source) Source {
	if o.stored != nil {
		source.Storage = converted{source.Storage, directions * o.link, directions * o.link, o.move}
	}
	return source
}
