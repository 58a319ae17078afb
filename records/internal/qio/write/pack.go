package write

import (
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
)

// pack has a half record that replaces one of MILC's eigenvectors stored as MILC does.
// The entry keeps the description that readers will show.
func (p *replacement) pack() error {
	e := p.entry
	if e.Fill != nil {
		return errs.Invalidf("%s: record %d is one of MILC's packed eigenvectors, which can be replaced only through a mount", p.name, p.number)
	}
	// A checksum that came with the data is of the sites as they are shown.
	if e.Checksum != nil {
		if err := CheckSum(p.ctx, e.Source, *e.Checksum); err != nil {
			return err
		}
		e.Checksum = nil
	}
	e.Source.Storage = packedSites{e.Source.Storage, e.Extents}
	e.Source.Kind, e.Source.Box = field.Hypercube, e.Extents.Box()
	e.Source.Box.Upper[3] = e.Extents[3]/2 - 1
	return nil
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
