package openqcd

// Place returns where the link that leaves a site is stored. The site has x first, and
// direction 0 is x. A place counts links from the end of the header.
func (h *Header) Place(site [4]int, direction int) int64 {
	// An odd site holds two links for t, then for x, y and z: the one that leaves it, and the one that arrives.
	slot := (direction + 1) % 4 * 2
	if (site[0]+site[1]+site[2]+site[3])&1 == 0 {
		site[direction], slot = next(site[direction], h.Dims[direction]), slot+1
	}
	// Odd sites come with t slowest and z fastest.
	number := ((int64(site[3])*int64(h.Dims[0])+int64(site[0]))*int64(h.Dims[1])+int64(site[1]))*int64(h.Dims[2]) + int64(site[2])
	return number>>1*8 + int64(slot)
}

// Link is the inverse of Place. It returns the site that the link at a place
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
