package gauge

// A Slice is the links of one time slice, with the sites in rank order.
type Slice struct {
	N       int    // a link is N × N
	Extents [3]int // x, y, z
	Links   []float64
}

// Plaquettes is [Line.Plaquettes] for the sites of rank from up to to.
// next is the links of the following slice, of which only those same sites are read.
func (s Slice) Plaquettes(next []float64, from, to int) (spatial, temporal Sum) {
	nx, ny, nz, words := s.Extents[0], s.Extents[1], s.Extents[2], Directions*2*s.N*s.N
	for site := from; site < to; {
		x, y, z := site%nx, site/nx%ny, site/nx/ny
		count := min(nx-x, to-site)
		sites := func(links []float64, x, y, z, count int) []float64 {
			return links[((z%nz*ny+y%ny)*nx+x%nx)*words:][:count*words]
		}
		line := Line{N: s.N, Links: sites(s.Links, x, y, z, count), Ahead: [...][]float64{
			sites(s.Links, x, y+1, z, count), sites(s.Links, x, y, z+1, count), sites(next, x, y, z, count),
		}}
		inSpace, inTime := line.plaquettesBefore(sites(s.Links, x+count, y, z, 1))
		spatial.Merge(inSpace)
		temporal.Merge(inTime)
		site += count
	}
	return spatial, temporal
}
