package fermions

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/propagator"
	"github.com/qiofs/qiofs/records/report/advice"
)

// A move is a propagator on its way from one code's conventions to another's.
type move struct {
	*conversion
	p      *propagator.Propagator
	origin code
	solve  quark.Solve
	// factors has one number for each time slice, or is nil if the numbers keep their scale and phase.
	factors []complex128
}

func (c *conversion) convertPropagator(p *propagator.Propagator) error {
	m := &move{conversion: c, p: p}
	if err := cmp.Or(m.refuseForm(), m.gatherFacts()); err != nil {
		return err
	}
	if p.InOrderGiven {
		m.notef("the names of the files do not number the columns, so they were taken in the order given, with colour fastest")
	}
	if p.Staggered() {
		m.notef("a staggered propagator has no gamma basis, and its numbers were not changed")
		return m.giveForm()
	}
	if err := cmp.Or(m.findOrigin(), m.planBasis(), m.planScale(), m.planBoundary()); err != nil {
		return err
	}
	return m.giveForm()
}

// findOrigin settles whose normalisation and time boundary the propagator has. If nothing
// shows its writer, its form and its basis must both be that code's.
func (m *move) findOrigin() error {
	var known bool
	if m.origin, known = codeNamed(m.options.From); known {
		return nil
	}
	if m.origin, known = findCode(func(c code) bool { return slices.Contains(c.writers, m.p.Writer) }); known {
		return nil
	}
	basis := cmp.Or(m.p.Records[0].SourceBasis, m.p.Records[0].Basis)
	m.origin, known = findCode(func(c code) bool { return c.basis == basis })
	switch {
	case m.p.InOnePiece() && (m.origin.unitSource || m.origin.spreadsPhase && m.options.TimeBoundary != periodic):
		return m.refusef("the propagator has the basis of %s but the form of %s, and nothing shows whose normalisation and time boundary it has: %v",
			m.origin.name, codes[0].name, advice.GiveOrigin)
	case !known || m.p.InOnePiece():
		m.origin = codes[0]
	}
	m.notef("the file does not show its writer, so its normalisation and time boundary were taken for those of %s; if they are not, %v",
		m.origin.name, advice.GiveOrigin)
	return nil
}

func (m *move) refuseForm() error {
	name, o, form := m.target.name, m.options, m.target.form
	inOneRecord := form == oneRecord || form == packedColumns
	switch {
	case form == oneVector:
		return m.refusef("%s has no file for a propagator, only for one spinor: choose a column with %v", name, advice.OptionRecords)
	case len(m.p.Extents) != 4:
		return m.refusef("the propagator has %d dimensions, and only those of four can be converted for a code", len(m.p.Extents))
	case form == bareColumns && (m.p.Staggered() || m.p.Columns() != 12):
		return m.refusef("%s has only propagators of four spins and three colours", name)
	case len(m.p.Others) > 0 && (form != oneRecord || m.target.alone):
		return m.refusef("%s reads a propagator from a file of its own, but record %d is no part of it: choose with %v", name, m.p.Others[0].Number, advice.OptionRecords)
	case o.XML != nil && form != oneRecord:
		return convert.BadOptionsf("%v would have no effect: %s keeps no propagator in one record", advice.OptionChromaXML, name)
	case o.Parity != "" || o.Pack && !inOneRecord || o.Unpack && inOneRecord:
		return convert.BadOptionsf("%v alone decides the records of a propagator: leave out %v, %v and %v",
			advice.OptionFor, advice.OptionPack, advice.OptionUnpack, advice.OptionParity)
	}
	return nil
}

// gatherFacts lets the user overrule the file.
func (m *move) gatherFacts() error {
	m.solve = m.p.Solve
	inside := func(site []int) bool {
		return slices.EqualFunc(site, m.p.Extents, func(x, extent int) bool { return 0 <= x && x < extent })
	}
	if m.solve.Point != nil && !inside(m.solve.Point) || m.solve.Time != nil && *m.solve.Time >= m.p.Extents[3] {
		m.solve.Point, m.solve.Time = nil, nil
	}
	if site := m.options.Source; site != nil {
		if !inside(site) {
			return convert.BadOptionsf("%v: expected x, y, z and t within the lattice %s, found %s", advice.OptionSource, m.p.Extents, lattice.Extents(site))
		}
		if m.solve.Point != nil && !slices.Equal(site, m.solve.Point) {
			m.notef("%v overrules the file's source at %s", advice.OptionSource, lattice.Extents(m.solve.Point))
		}
		m.solve.Point, m.solve.Time = site, &site[3]
	}
	if kappa := m.options.Kappa; kappa != 0 && m.solve.Kappa != 0 && kappa != m.solve.Kappa {
		m.notef("%v overrules the file's kappa of %v", advice.OptionKappa, m.solve.Kappa)
	}
	m.solve.Kappa = cmp.Or(m.options.Kappa, max(0, m.solve.Kappa))
	return nil
}

func (m *move) planBasis() error {
	from, to := m.p.Basis, m.target.basis
	switch from {
	case "":
		return m.refusef("nothing shows the gamma basis that the propagator is stored in: %v", advice.GiveStoredBasis)
	case to:
		m.notef("the basis is %s already", to)
	default:
		m.notef("turned both spin indices from the %s basis to %s", from, to)
	}
	// The chiral codes put time first in the product that is γ5.
	switch mass := m.solve.TwistedMass; {
	case (m.origin.basis == spin.Chiral) == (to == spin.Chiral):
	case mass != 0:
		m.notef("γ5 has the other sign in %s, so the twisted mass %v is %v there: up and down change places", m.target.name, mass, -mass)
	case m.p.Writer != quark.TmLQCD || m.p.Solve.Kappa == 0: // only tmLQCD's info tells that there is none
		m.notef("γ5 has the other sign in %s, so a twisted mass, if there is one, changes sign", m.target.name)
	}
	return nil
}

func (m *move) planScale() error {
	factor := 2 * m.solve.Kappa
	switch {
	case m.origin.unitSource == m.target.unitSource:
		return nil
	case factor == 0:
		return m.refusef("%s and %s differ by a factor of 2 kappa, which the file does not give: %v", m.origin.name, m.target.name, advice.GiveKappa)
	case m.target.unitSource:
		m.notef("divided by 2 kappa = %v", factor)
		factor = 1 / factor
	default:
		m.notef("multiplied by 2 kappa = %v", factor)
	}
	m.multiply(func(int) complex128 { return complex(factor, 0) })
	return nil
}

func (m *move) planBoundary() error {
	switch {
	case m.origin.spreadsPhase == m.target.spreadsPhase:
		return nil
	case m.options.TimeBoundary == "":
		return m.refusef("%s and %s differ in how they make time antiperiodic, and no file states its boundary: %v", m.origin.name, m.target.name, advice.GiveTimeBoundary)
	case m.options.TimeBoundary == periodic:
		m.notef("time is periodic, so there is no boundary to move")
		return nil
	case m.solve.Time == nil:
		return m.refusef("moving the time boundary takes the time of the source, which the file does not give: %v", advice.GiveSource)
	}
	angle, places := math.Pi/float64(m.p.Extents[3]), []string{"a phase on every link", "a sign on the last link"}
	if m.target.spreadsPhase {
		angle = -angle
		slices.Reverse(places)
	}
	m.notef("moved the antiperiodic time boundary from %s to %s, for a source at t = %d", places[0], places[1], *m.solve.Time)
	m.multiply(func(t int) complex128 { return cmplx.Rect(1, angle*float64(t-*m.solve.Time)) })
	return nil
}

func (m *move) multiply(factor func(t int) complex128) {
	if m.factors == nil {
		m.factors = slices.Repeat([]complex128{1}, m.p.Extents[3])
	}
	for t := range m.factors {
		m.factors[t] *= factor(t)
	}
}

// whole returns the propagator in the target's conventions, as one record.
func (m *move) whole() (convert.Record, error) {
	r := convert.Record{Description: m.p.Description, Label: m.p.Records[0].File().Name(), Open: func(reading *convert.Reading) (convert.Content, error) {
		source, err := m.p.Assemble(reading.Source)
		return convert.Content{Source: source}, err
	}}
	return r.WithSites(func(s field.Source) (field.Source, error) {
		s, err := m.turned(s)
		if m.factors != nil {
			s = propagator.Scaled(s, m.factors...)
		}
		s.Description = propagator.Named(s.Description)
		return s, err
	})
}

// turned takes a source to the target's basis, in the wider of the stored and the wanted precision.
func (c *conversion) turned(s field.Source) (field.Source, error) {
	if c.Float() == 64 {
		s = field.WithFloat(s, 64)
	}
	return field.InBasis(s, c.target.basis)
}

func (m *move) noteSourcesLeftOut() {
	if n := len(m.stored) - len(m.p.Records) - len(m.p.Others); n > 0 {
		m.notef("not kept: the input's %s", english.Plural(n, "source record", ""))
	}
}
