package lattice_test

import (
	"fmt"
	"slices"

	"github.com/qiofs/qiofs/lattice"
)

func ExampleLayout() {
	layout, err := lattice.NewLayout(lattice.Extents{2, 2, 2, 2}, lattice.Extents{1, 1, 1, 2}, lattice.EvenOdd)
	if err != nil {
		panic(err)
	}
	fmt.Println(layout.NodeSites(), slices.Collect(layout.NodeRanks(1)))

	node, index, _ := layout.Locate([]int{0, 1, 0, 1})
	coords := make([]int, 4)
	layout.Coords(node, index, coords)
	fmt.Println(node, index, coords)
	// Output:
	// 8 [9 10 12 15 8 11 13 14]
	// 1 1 [0 1 0 1]
}
