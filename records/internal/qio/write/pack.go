package write

import (
	"context"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
)

// packed has a half record stored as MILC stores its eigenvectors. A checksum
// that came with the data is of the sites as they are shown, so it is tested here.
func packed(ctx context.Context, source field.Source, want *lattice.Checksum) (field.Source, error) {
	if want != nil {
		if err := CheckSum(ctx, source, *want); err != nil {
			return source, err
		}
	}
	source.Storage = packedSites{source.Storage, source.Extents}
	source.Kind, source.Box = field.Hypercube, source.Extents.Box()
	source.Box.Upper[3] = source.Extents[3]/2 - 1
	return source, nil
}

// packedSites is the first half of the time slices. Its even sites are themselves, and
// each odd site (x, y, z, t) holds the even site (x-1, y, z, t+nt/2).
type packedSites struct {
	even    lattice.Storage
	extents lattice.Extents
}

func (p packedSites) Fetch(dst []byte, m lattice.Move) {
	nx, ny, nz := int64(p.extents[0]), int64(p.extents[1]), int64(p.extents[2])
	for i := range m.Count {
		position := m.Position + i*m.Step
		x, row := position%nx, position/nx
		if (x+row%ny+row/ny%nz+row/ny/nz)%2 == 1 {
			x, row = (x+nx-1)%nx, row+ny*nz*int64(p.extents[3]/2)
		}
		p.even.Fetch(dst[int(i)*m.Pitch:], lattice.Move{Position: row*(nx/2) + x/2, Step: 1, Count: 1, Skip: m.Skip, Size: m.Size, Pitch: m.Size})
	}
}
