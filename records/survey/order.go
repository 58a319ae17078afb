package survey

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// compareInWalk orders paths as expand does.
func compareInWalk(a, b string) int {
	folders := func(path string) []string { return strings.Split(filepath.Dir(path), "/") }
	return cmp.Or(slices.CompareFunc(folders(a), folders(b), compareNaturally), compareNaturally(a, b))
}

// compareNaturally orders names as text, but runs of digits by their value.
func compareNaturally(a, b string) int {
	const digits = "0123456789"
	x, y := a, b
	for x != "" && y != "" {
		restX, restY := strings.TrimLeft(x, digits), strings.TrimLeft(y, digits)
		m, n := strings.TrimLeft(x[:len(x)-len(restX)], "0"), strings.TrimLeft(y[:len(y)-len(restY)], "0")
		if restX == x || restY == y {
			m, n, restX, restY = x[:1], y[:1], x[1:], y[1:]
		}
		if m != n {
			return cmp.Or(cmp.Compare(len(m), len(n)), cmp.Compare(m, n))
		}
		x, y = restX, restY
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(a, b))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
