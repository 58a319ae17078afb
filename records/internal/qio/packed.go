package qio

import (
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
)

// MILC saves an eigenvector of the even sites as a hypercube of the first half of
// the time slices. Each even site of the second half takes the odd site beside it:
// (x, y, z, t) lies at (x+1, y, z, t-nt/2).

// looksPacked reports whether a record of a file that says Packed has that hypercube.
func looksPacked(d field.Description) bool {
	if d.Kind != field.Hypercube || len(d.Extents) != 4 {
		return false
	}
	half := d.Extents.Box()
	half.Upper[3] = d.Extents[3]/2 - 1
	return slices.Equal(d.Box.Lower, half.Lower) && slices.Equal(d.Box.Upper, half.Upper)
}

// canUnpack reports whether the sites beside the second half's are odd ones. Otherwise MILC wrote over its own data.
func canUnpack(extents lattice.Extents) bool { return extents[3]%4 == 0 && extents[0]%2 == 0 }

func evenSitesOf(d field.Description) field.Description {
	d.Kind, d.Box = field.Half, d.Extents.Box()
	d.Box.Upper[0] /= 2
	return d
}

func unpackEvenSites(packed field.Source) field.Source {
	packed.Storage = evenSites{packed.Storage, packed.Extents}
	packed.Description = evenSitesOf(packed.Description)
	return packed
}

type evenSites struct {
	packed  lattice.Storage
	extents lattice.Extents
}

func (e evenSites) Fetch(dst []byte, m lattice.Move) {
	nx, ny, nz, halfT := int64(e.extents[0]), int64(e.extents[1]), int64(e.extents[2]), int64(e.extents[3]/2)
	for done := int64(0); done < m.Count; {
		position := m.Position + done*m.Step
		row := position / (nx / 2)
		y, z, t := row%ny, row/ny%nz, row/ny/nz
		x := position%(nx/2)*2 + (y+z+t)%2
		count := (nx - 1 - x) / (2 * m.Step) // further sites in this row
		if t >= halfT {
			x, t = x+1, t-halfT
			count = max(0, (nx-1-x)/(2*m.Step)) // the row's last may wrap round
		}
		part := m
		part.Position, part.Step, part.Count = x%nx+nx*(y+ny*(z+nz*t)), 2*m.Step, min(count+1, m.Count-done)
		e.packed.Fetch(dst[int(done)*m.Pitch:], part)
		done += part.Count
	}
}
