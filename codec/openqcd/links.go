package openqcd

// Places returns where the links that leave a site are stored, for the
// directions x, y, z, t. A place counts links from the end of the header.
func (h *Header) Places(x, y, z, t int) [4]int64 {
	nx, ny, nz, nt := h.Dims[0], h.Dims[1], h.Dims[2], h.Dims[3]
	// Odd sites come with t slowest and z fastest. Each holds two links for t, then for x, y and z.
	first := func(x, y, z, t int) int64 {
		return (((int64(t)*int64(nx)+int64(x))*int64(ny)+int64(y))*int64(nz) + int64(z)) >> 1 * 8
	}
	if (x+y+z+t)&1 == 1 {
		own := first(x, y, z, t)
		return [4]int64{own + 2, own + 4, own + 6, own}
	}
	// A link that leaves an even site is kept by the odd site where it arrives.
	return [4]int64{
		first(next(x, nx), y, z, t) + 3, first(x, next(y, ny), z, t) + 5,
		first(x, y, next(z, nz), t) + 7, first(x, y, z, next(t, nt)) + 1,
	}
}

// Link is the inverse of Places. It returns the site that the link at a place
// leaves, x first, and its direction, 0 for x.
func (h *Header) Link(place int64) (site [4]int, direction int) {
	rest := place / 8 * 2
	for _, d := range [4]int{2, 1, 0, 3} {
		site[d], rest = int(rest%int64(h.Dims[d])), rest/int64(h.Dims[d])
	}
	site[2] += 1 - (site[0]+site[1]+site[2]+site[3])&1
	direction = storedAxes[place%8/2]
	if place%2 == 1 {
		site[direction] = (site[direction] + h.Dims[direction] - 1) % h.Dims[direction]
	}
	return site, direction
}

func next(coordinate, extent int) int {
	if coordinate+1 == extent {
		return 0
	}
	return coordinate + 1
}
