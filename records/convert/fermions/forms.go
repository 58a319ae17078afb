package fermions

import (
	"encoding/binary"
	"slices"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/propagator"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

// giveForm puts the target's records in the place of the propagator's.
func (m *move) giveForm() error {
	whole, err := m.whole()
	if err != nil {
		return err
	}
	if m.target.form == oneRecord {
		return m.writeOneRecord(whole)
	}
	columns, err := asColumns(whole)
	if err != nil {
		return err
	}
	if m.target.form == pairs {
		return m.writePairs(columns)
	}
	m.noteSourcesLeftOut()
	if m.target.form == bareColumns {
		return m.writeBareColumns(columns)
	}
	return m.writePackedColumns(columns)
}

func asColumns(whole convert.Record) (convert.Record, error) {
	return whole.WithSites(func(s field.Source) (field.Source, error) { return propagator.ToColumns(s), nil })
}

// replaceXML gives the new file its code's metadata.
func (m *move) replaceXML(xml []byte) {
	if m.XML != nil {
		m.notef("not kept: the input's own XML")
	}
	m.XML = xml
}

func (m *move) writeOneRecord(whole convert.Record) (err error) {
	xml := quark.ChromaXMLIn(m.XML)
	if m.p.InOnePiece() {
		xml, err = m.p.Records[0].XML()
	} else {
		m.notef("packed %s into one record", m.p.Form())
		m.replaceXML(quark.PlainXML(m.solve))
	}
	switch {
	case err != nil:
		return err
	case m.options.XML != nil:
		xml = m.options.XML
	case xml == nil:
		xml = quark.PlainXML(m.solve)
	}
	if m.target.name == "chroma" && quark.RecordWriter("", "", xml, "") != quark.Chroma {
		m.notef("QDP++ reads it as it is, but Chroma's measurements also want their own <Propagator> XML: %v", advice.GiveChromaXML)
	}
	m.noteSourcesLeftOut()
	var records []convert.Record
	for n, stored := range m.stored {
		if stored == m.p.Records[0] {
			records = append(records, withMetadata(whole, format.Metadata{XML: xml}))
		} else if slices.Contains(m.p.Others, stored) {
			other, err := m.turnAlone(m.Records[n])
			if err != nil {
				return err
			}
			records = append(records, other)
		}
	}
	m.Records = records
	return nil
}

func (m *move) writeBareColumns(columns convert.Record) error {
	head := []format.Frame{format.FrameOf(quark.TypeInverterInfo, quark.InverterInfo(m.solve))}
	if m.p.Writer == quark.TmLQCD {
		var err error
		if head, err = tmlqcdInfoOf(m.p.Records[0], head); err != nil {
			return err
		}
	}
	m.replaceXML(nil)
	m.Records = m.split(columns, m.columnOrder())
	m.writeBare(head)
	m.notef("wrote %d columns in one file, with colour fastest", len(m.Records))
	return nil
}

// tmlqcdInfoOf returns the frames that tell of a solve and its gauge field, or others if there are none.
func tmlqcdInfoOf(r *store.Record, others []format.Frame) (info []format.Frame, err error) {
	carried, err := r.Carried()
	info = slices.DeleteFunc(carried.Frames, func(f format.Frame) bool { return !quark.IsTmLQCDInfo(f.Type) })
	if len(info) == 0 {
		return others, err
	}
	return info, err
}

// writeBare gives the batch's records, which are single fermions, tmLQCD's frames and no others. The dialect adds each one's format.
func (c *conversion) writeBare(head []format.Frame) {
	c.Dialect = format.Bare
	frames := append([]format.Frame{format.FrameOf(quark.TypeKind, []byte(quark.SolutionsOnly))}, head...)
	for n, r := range c.Records {
		c.Records[n], frames = withMetadata(r, format.Metadata{Frames: frames}), nil
	}
}

func (m *move) writePackedColumns(columns convert.Record) error {
	var labels [][]byte
	for _, k := range m.columnOrder() {
		labels = append(labels, m.labelOf(k))
	}
	m.replaceXML(quark.PlainXML(m.solve))
	packed, err := columns.WithSites(func(s field.Source) (field.Source, error) { return asQUDAs(s), nil })
	m.Records = []convert.Record{withMetadata(packed, format.Metadata{XML: qudaXML(packed.Description, "", labels)})}
	m.notef("wrote one record of %d vectors, with colour fastest", len(labels))
	return err
}

// columnOrder lists the columns as the target keeps them. In a column's own number, colour is fastest.
func (m *move) columnOrder() []int {
	colors := field.Holds(m.p.Description).Colors
	order := make([]int, m.p.Columns())
	spins := len(order) / colors
	for n := range order {
		if order[n] = n; m.target.form == pairs {
			order[n] = n%spins*colors + n/spins
		}
	}
	return order
}

func (m *move) labelOf(k int) []byte {
	colors := field.Holds(m.p.Description).Colors
	return quark.SolutionXML(k/colors, k%colors, m.p.Staggered())
}

func (m *move) writePairs(columns convert.Record) error {
	order := m.columnOrder()
	solutions := m.split(columns, order)
	sources, err := m.sources(solutions, order)
	if err != nil {
		return err
	}
	if m.p.Writer != quark.MILC || m.p.Sources == nil || m.options.Source != nil || m.options.Kappa != 0 {
		m.replaceXML(quark.PairsXML(m.solve, m.p.Staggered()))
	}
	m.Records = nil
	for n, k := range order {
		m.Records = append(m.Records,
			withMetadata(sources[n], format.Metadata{XML: quark.SourceXML(m.solve.Point != nil)}),
			withMetadata(solutions[n], format.Metadata{XML: m.labelOf(k)}))
	}
	m.notef("wrote %d pairs of a source and its solution, in MILC's order", len(order))
	return nil
}

// sources prefers a known point to the input's own sources, which some versions of MILC fill wrongly.
func (m *move) sources(solutions []convert.Record, order []int) (sources []convert.Record, err error) {
	if m.solve.Point == nil {
		return m.storedSources(order)
	}
	m.noteSourcesLeftOut()
	m.notef("wrote point sources at %s", lattice.Extents(m.solve.Point))
	for n, k := range order {
		// It opens its solution, so that it stands or falls with that.
		source, err := solutions[n].WithSites(func(s field.Source) (field.Source, error) { return pointSource(s.Description, m.solve.Point, k), nil })
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// storedSources turns the input's sources, which have two spin indices as their solutions do.
func (m *move) storedSources(order []int) ([]convert.Record, error) {
	stored, held := m.p.Sources, field.Holds(m.p.Records[0].Description)
	if stored == nil || m.origin.spreadsPhase || field.Holds(stored[0].Description) != held {
		return nil, m.refusef("%s wants each source beside its solution, and the input has none that would do. To write point sources, %v", m.target.name, advice.GiveSource)
	}
	gather := func(open propagator.Opener) (field.Source, error) {
		s, err := m.p.AssembleSources(open)
		if err != nil {
			return s, err
		}
		s, err = m.turned(s)
		return propagator.ToColumns(s), err
	}
	tried, err := gather(propagator.Describe)
	if err != nil {
		return nil, err
	}
	return m.split(convert.Record{Description: tried.Description, Label: stored[0].Label(), Open: func(reading *convert.Reading) (convert.Content, error) {
		s, err := gather(reading.Source)
		return convert.Content{Source: s}, err
	}}, order), nil
}

// pointSource is one time slice of a vector like d, with a 1 in one component of one site.
func pointSource(d field.Description, site []int, component int) field.Source {
	d.Kind, d.Box = field.Hypercube, d.Extents.Box()
	d.Box.Lower[3], d.Box.Upper[3] = site[3], site[3]
	one, _ := binary.Append(nil, binary.BigEndian, float64(1)) // numbers never fail
	if d.Element.Word().Size() == 4 {
		one, _ = binary.Append(nil, binary.BigEndian, float32(1))
	}
	p := point{position: d.Extents[:3].Rank(site[:3]), site: make([]byte, d.SiteSize())}
	copy(p.site[component*d.Element.Size():], one)
	return field.Source{Description: d, Storage: p, BigEndian: true}
}

// point is Storage whose sites are zero but for one.
type point struct {
	position int64
	site     []byte
}

func (p point) Fetch(dst []byte, m lattice.Move) {
	clearSites(dst, m)
	if ahead := p.position - m.Position; ahead >= 0 && ahead%m.Step == 0 && ahead/m.Step < m.Count {
		copy(dst[int(ahead/m.Step)*m.Pitch:], p.site[m.Skip:][:m.Size])
	}
}

func clearSites(dst []byte, m lattice.Move) {
	for n := range int(m.Count) {
		clear(dst[n*m.Pitch:][:m.Size])
	}
}
