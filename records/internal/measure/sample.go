package measure

import (
	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/field"
)

// A Sample is what a few sites of a gauge field show. It tells two readings of the same bytes apart.
type Sample struct {
	// Plaquette is that of the whole field to about 0.02, if the field is the same everywhere.
	Plaquette float64
	// Unitary says that each link is unitary or zero, and that not all are zero.
	Unitary bool
}

// SampleOf measures some lines of sites in the middle of a gauge field.
func SampleOf(in Input) (Sample, error) {
	const sites = 128
	s, err := stripesOf(in)
	if err != nil {
		return Sample{}, err
	}
	var sum tally
	room, lines := make([]float64, 4*s.lineWords), min(s.ny*s.nz*s.nt, (sites+s.nx-1)/s.nx)
	ahead := [3][]float64{room[s.lineWords:][:s.lineWords], room[2*s.lineWords:][:s.lineWords], room[3*s.lineWords:]}
	for i := range lines {
		y, z, t := i%s.ny, i/s.ny%s.nz, i/s.ny/s.nz+(s.nt-1)/2
		for k, at := range [4][3]int{{y, z, t}, {(y + 1) % s.ny, z, t}, {y, z + 1, t}, {y, z, t + 1}} {
			if err := s.readLines(room[k*s.lineWords:], 1, at[0], at[1], at[2]); err != nil {
				return Sample{}, err
			}
		}
		line := gauge.Line{N: s.n, Links: room[:s.lineWords], Ahead: ahead}
		sum.addPlaquettes(line)
		sum.addDepartures(line)
		sum.magnitudes.merge(magnitudesOf(line.Links, true))
	}
	return Sample{
		Plaquette: (sum.spatial.Value() + sum.temporal.Value()) / float64(6*s.n*s.nx*lines),
		Unitary:   sum.unitarity <= UnitarityTolerance && sum.notFinite == 0 && sum.largest > 0,
	}, nil
}

// UnitaryIfSwapped reports whether a sample of links would be unitary in the other
// byte order. A checksum cannot see that a writer forgot to swap.
func UnitaryIfSwapped(in Input) (bool, error) {
	in.BigEndian = !in.BigEndian
	sample, err := SampleOf(in)
	// The last row may have been rebuilt from the wrong numbers, before the source got here.
	fewer, refused := field.WithRows(in.Source, in.Shape[2]-1)
	if err == nil && !sample.Unitary && refused == nil {
		in.Source = fewer
		sample, err = SampleOf(in)
	}
	return sample.Unitary, err
}
