package field

import "fmt"

// directionsStep puts a site's links in the order of a code that does not count x, y, z, t.
func directionsStep(d Description, view View) (*step, error) {
	code := view.code()
	links, isLinks := LinksOf(d)
	switch {
	case code.directions == nil:
		return nil, nil
	case !isLinks && mayLackRows(d):
		return nil, code.refuse(fmt.Errorf("the file does not say whether sites of shape %v are links with fewer rows, whose directions would have to move", d.Shape))
	case !isLinks:
		return nil, nil
	case links.Colors > maxColors:
		return nil, code.refuse(errTooManyColors)
	}
	undone := make([]int, directions)
	for to, from := range code.directions {
		undone[from] = to
	}
	return &step{shown: d, show: takingLinks(code.directions), store: takingLinks(undone)}, nil
}

// takingLinks returns a step that takes a site's links from the given places, in turn.
func takingLinks(places []int) func(Source) Source {
	return func(source Source) Source {
		site, link := source.SiteSize(), source.SiteSize()/directions
		source.Storage = Changed(source.Storage, site, site, func(dst, src []byte) {
			for to, from := range places {
				copyParts(dst[to*link:], site, src[from*link:], site, link)
			}
		})
		return source
	}
}
