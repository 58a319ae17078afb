package fermions

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/propagator"
	"github.com/qiofs/qiofs/records/report/advice"
)

// convertVectors handles records that are no propagator, such as eigenvectors.
func (c *conversion) convertVectors() error {
	pack, unpack := c.mustPack(), c.mustUnpack()
	makeWhole := c.mustMakeWhole(pack)
	if !pack && !unpack && !makeWhole {
		if err := c.turnAll(); err != nil {
			return err
		}
		return c.suitBareCode()
	}
	for n, stored := range c.stored {
		c.Records[n] = asShown(stored)
	}
	c.XML = quark.WithoutPacking(c.XML)
	parity, err := c.parity()
	if err == nil && makeWhole {
		err = c.makeWhole(parity)
	}
	if err == nil {
		err = c.turnAll()
	}
	switch {
	case err != nil:
	case pack:
		err = c.pack(parity)
	case unpack:
		err = c.unpack(parity)
	}
	if err != nil {
		return err
	}
	return c.suitBareCode()
}

func (c *conversion) mustPack() bool {
	if c.options.Pack || c.options.Unpack || c.target.form != packedColumns {
		return c.options.Pack
	}
	allVectors := !slices.ContainsFunc(c.Records, func(r convert.Record) bool { return !isVector(r) })
	return allVectors && (len(c.Records) > 1 || isHalf(c.Records[0]))
}

func (c *conversion) mustUnpack() bool {
	if c.options.Pack || c.options.Unpack || c.target.form == noForm || c.target.packs {
		return c.options.Unpack
	}
	return slices.ContainsFunc(c.Records, isPacked) || c.stored[0].Packed && c.target.halves
}

func (c *conversion) mustMakeWhole(willPack bool) bool {
	// MILC's own way to pack one parity is for MILC alone.
	staysMILCs := c.stored[0].Packed && c.target.form == pairs && !willPack
	takesHalves := c.target.form == noForm || c.target.halves || staysMILCs
	return c.options.Parity != "" || !takesHalves && slices.ContainsFunc(c.Records, isHalf)
}

func isPacked(r convert.Record) bool {
	return isVector(r) && (field.Holds(r.Description).Count > 1 || strings.HasPrefix(r.Datatype, "QUDA_"))
}

func isHalf(r convert.Record) bool { return r.Kind == field.Half }

func (c *conversion) turnAll() (err error) {
	from := map[string]bool{}
	for n, r := range c.Records {
		if c.Records[n], err = c.turnAlone(r); err != nil {
			return err
		}
		if r.Basis != c.Records[n].Basis && !from[r.Basis] {
			from[r.Basis] = true
			c.notef("turned each record from the %s basis to %s, and left its scale and its time boundary as they were", r.Basis, c.target.basis)
		}
	}
	return nil
}

// turnAlone takes one record to the target's basis, if there is one.
func (c *conversion) turnAlone(r convert.Record) (convert.Record, error) {
	switch {
	case !field.HasSpin(r.Description) || c.target.basis == "":
		return r, nil
	case field.Holds(r.Description).Content == field.DiracPropagator && c.target.name != "" && c.target.form != oneRecord:
		return r, c.refusef("only one whole propagator at a time can be converted for %s: choose it with %v", c.target.name, advice.OptionRecords)
	case r.Basis == c.target.basis:
		return r, nil
	}
	return r.WithSites(c.turned)
}

// suitBareCode writes fermions as tmLQCD does, and refuses what a code cannot read.
func (c *conversion) suitBareCode() error {
	if c.target.form != bareColumns || slices.ContainsFunc(c.Records, func(r convert.Record) bool {
		return r.Kind != field.Field || len(r.Extents) != 4 || field.Holds(r.Description).Content != field.DiracFermion || !slices.Equal(r.Shape, []int{spin.Spins, 3})
	}) {
		return c.target.refuseOthers(c.Batch)
	}
	head, err := tmlqcdInfoOf(c.stored[0], nil)
	c.XML = nil
	c.writeBare(head)
	c.notef("not kept, as %s has no place for it: any XML of the input", c.target.name)
	return err
}

// pack makes one record of all the vectors. Their XML, with their eigenvalues, goes into its own.
func (c *conversion) pack(parity string) error {
	inputs := c.Records
	for _, r := range inputs {
		if !isVector(r) || r.Kind == field.Hypercube {
			return errs.Invalidf("%s: only fermions and colour vectors on the whole lattice or one parity can be packed: choose with %v, or for a propagator give %v",
				r.Label, advice.OptionRecords, advice.OptionFor)
		} else if err := propagator.Unlike(r.Description, inputs[0].Description); err != nil {
			return errs.Invalidf("%s and %s cannot be packed together: %w", inputs[0].Label, r.Label, err)
		}
	}
	join := func(open func(convert.Record) (convert.Content, error)) (convert.Content, error) {
		var vectors []field.Source
		var texts [][]byte
		for _, r := range inputs {
			content, err := open(r)
			if err != nil {
				return content, err
			}
			vectors, texts = append(vectors, content.Source), append(texts, quark.XMLOfEach(content.XML, field.Holds(r.Description).Count)...)
		}
		s := asQUDAs(propagator.Join(vectors))
		return convert.Content{Source: s, Metadata: format.Metadata{XML: qudaXML(s.Description, parity, texts)}}, nil
	}
	tried, _ := join(func(r convert.Record) (convert.Content, error) {
		return convert.Content{Source: field.Source{Description: r.Description}}, nil
	})
	c.Records = []convert.Record{{Description: tried.Description, Label: c.stored[0].File().Name(), Open: func(reading *convert.Reading) (convert.Content, error) {
		return join(func(r convert.Record) (convert.Content, error) { return r.Open(reading) })
	}}}
	c.XML = quark.WithoutCount(c.XML)
	c.SetExtents(tried.Extents)
	c.notef("packed %s into one record, whose XML keeps that of each", english.Plural(tried.Datacount, "vector", ""))
	return nil
}

// asQUDAs names vectors as QUDA does. It takes one parity for a lattice with x halved.
func asQUDAs(s field.Source) field.Source {
	held := field.Holds(s.Description)
	s.Spins, s.Colors, s.Typesize, s.Datacount = propagator.Spins(s.Description), held.Colors, s.SiteSize()/held.Count, held.Count
	if s.Shape = []int{s.Spins, s.Colors}; held.Count > 1 {
		s.Shape = []int{held.Count, s.Spins, s.Colors}
	}
	s.Datatype = propagator.QUDAName(s.Description)
	if s.Kind == field.Half {
		s.Extents = s.Box.Extents()
	}
	return s
}

func qudaXML(d field.Description, parity string, texts [][]byte) []byte {
	return quark.Vectors{Datatype: d.Datatype, Spins: d.Spins, Colors: d.Colors, Half: d.Kind == field.Half, Parity: parity, XML: texts}.Marshal()
}

// unpack makes a record of each vector.
func (c *conversion) unpack(parity string) (err error) {
	if !slices.ContainsFunc(c.Records, isVector) {
		return convert.BadOptionsf("%v would have no effect: no record holds vectors. For a propagator, give %v", advice.OptionUnpack, advice.OptionFor)
	}
	var records []convert.Record
	for _, r := range c.Records {
		if !isVector(r) {
			records = append(records, r)
			continue
		}
		records = append(records, c.vectorsOf(r)...)
	}
	count, half := 0, false
	for n, r := range records {
		if isVector(r) {
			count++
		}
		if isVector(r) && isHalf(r) {
			if records[n], err = r.WithSites(func(s field.Source) (field.Source, error) { return asQUDAs(s), nil }); err != nil {
				return err
			}
			records[n] = editMetadata(records[n], func(m *format.Metadata) { // Grid's frame gives the whole lattice
				m.Frames = slices.DeleteFunc(slices.Clone(m.Frames), func(f format.Frame) bool { return strings.HasSuffix(f.Type, "grid-format") })
			})
			half = true
			c.SetExtents(records[n].Extents)
		}
	}
	if half && !c.target.halves {
		c.notef("the vectors are half records, which MILC cannot read: for that, %v", advice.GiveParity)
	}
	c.Records = records
	c.notef("unpacked %s, a record each", english.Plural(count, "vector", ""))
	if !quark.SaysPropagator(c.XML) {
		c.XML = quark.WithCount(c.XML, count, half, parity)
	}
	return nil
}

func (c *conversion) vectorsOf(r convert.Record) []convert.Record {
	order := make([]int, field.Holds(r.Description).Count)
	if len(order) == 1 {
		return []convert.Record{editMetadata(r, func(m *format.Metadata) { m.XML = quark.XMLOfEach(m.XML, 1)[0] })}
	}
	for n := range order {
		order[n] = n
	}
	return c.split(r, order)
}
