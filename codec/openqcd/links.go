package openqcd

// Place returns where the link that leaves a site is stored. Direction 0 is x.
// A place counts links from the end of the header.
func (h *Header) Place(x, y, z, t, direction int) int64 {
	// An odd site holds two links for t, then for x, y and z: the one that leaves it, and the one that arrives.
	slot := (direction + 1) % 4 * 2
	if (x+y+z+t)&1 == 0 {
		switch slot++; direction {
		case 0:
			x = next(x, h.Dims[0])
		case 1:
			y = next(y, h.Dims[1])
		case 2:
			z = next(z, h.Dims[2])
		default:
			t = next(t, h.Dims[3])
		}
	}
	// Odd sites come with t slowest and z fastest.
	number := ((int64(t)*int64(h.Dims[0])+int64(x))*int64(h.Dims[1])+int64(y))*int64(h.Dims[2]) + int64(z)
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
