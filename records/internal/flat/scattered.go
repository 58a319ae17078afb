package flat

import "github.com/qiofs/qiofs/lattice"

// batchSize is how many places are worked out at once. They fit on the stack.
const batchSize = 64

// fetchScattered carries out a move whose sites lie at the given places in storage.
// Places that are evenly spaced go in one call, so that the vector kernels do the work.
func fetchScattered(dst []byte, storage lattice.Storage, places []int64, m lattice.Move) {
	// Files keep the two parities apart, so often it is every other place that is evenly spaced.
	lanes := 1
	if len(places) > 2 && places[1]-places[0] != places[2]-places[1] {
		lanes = 2
	}
	for lane := range lanes {
		for first := lane; first < len(places); {
			run := lattice.Move{Position: places[first], Step: 1, Count: 1, Skip: m.Skip, Size: m.Size, Pitch: lanes * m.Pitch}
			next := first + lanes
			if next < len(places) && places[next] > run.Position {
				run.Step = places[next] - run.Position
			}
			for next < len(places) && places[next] == run.Position+run.Count*run.Step {
				run.Count, next = run.Count+1, next+lanes
			}
			storage.Fetch(dst[first*m.Pitch:], run)
			first = next
		}
	}
}
