package fermions

import (
	"cmp"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

// parity returns the sites that the half records hold, as the user or their files say, or "".
func (c *conversion) parity() (string, error) {
	parity, sayer := c.options.Parity, advice.OptionParity.String()
	var file *store.File
	var fileXML []byte
	for _, r := range c.stored {
		if r.Kind != field.Half {
			continue
		}
		xml, err := r.XML()
		if err == nil && r.File() != file {
			file = r.File()
			fileXML, err = file.XML()
		}
		if err != nil {
			return "", err
		}
		stated := quark.ParityOf(fileXML, xml)
		switch {
		case parity == "":
			parity, sayer = stated, r.Label()
		case stated != "" && stated != parity:
			return "", errs.Invalidf("%s: the file says that it holds the %s sites, but %s has %s", r.Label(), stated, sayer, parity)
		}
	}
	return parity, nil
}

// makeWhole gives each half record the other sites too, as zeros.
func (c *conversion) makeWhole(parity string) (err error) {
	first := slices.IndexFunc(c.Records, isHalf)
	switch {
	case first < 0:
		return convert.BadOptionsf("%v would have no effect: no record is a half record", advice.OptionParity)
	case parity == "":
		return c.refusef("%s reads only whole fields, and the file does not say which sites its half records hold: %v", c.target.name, advice.GiveParity)
	}
	count := 0
	for n, r := range c.Records {
		if isHalf(r) {
			if r, err = r.WithSites(func(s field.Source) (field.Source, error) { return withZeros(s, parity == odd) }); err != nil {
				return err
			}
			c.Records[n] = editMetadata(r, func(m *format.Metadata) { m.XML = quark.WithAllSites(m.XML) })
			count++
		}
	}
	extents := c.Records[first].Extents
	for _, r := range c.Records {
		if _, err := field.Completed(r.Description, extents); err != nil {
			return errs.Invalidf("%s: it is not on the lattice of the half records: %w", r.Label, err)
		}
	}
	c.SetExtents(extents)
	c.XML = quark.WithAllSites(c.XML)
	c.notef("made %s whole, with zeros on the %s sites", english.Plural(count, "half record", ""), cmp.Or(map[string]string{even: odd}[parity], even))
	return nil
}

func withZeros(half field.Source, isOdd bool) (field.Source, error) {
	s := oneParity{inner: half.Storage, half: half.Box.Extents(), whole: half.Box.Extents(), odd: isOdd}
	if len(s.half) == 5 { // the fifth dimension comes first, and does not count toward parity
		s.x = 1
	}
	s.whole[s.x] *= 2
	half.Kind, half.Extents, half.Box, half.Storage = field.Field, s.whole, lattice.Box{}, s
	return half, s.whole.Validate()
}

// oneParity is Storage for a whole lattice, over one that has the sites of a parity with x halved.
type oneParity struct {
	inner       lattice.Storage
	half, whole lattice.Extents
	x           int // the dimension that is halved
	odd         bool
}

func (p oneParity) Fetch(dst []byte, m lattice.Move) {
	clearSites(dst, m)
	site := make([]int, len(p.whole))
	for offset, row := range m.Runs(int64(p.whole[0])) {
		p.whole.Coords(row.Position, site)
		p.fetchRow(dst[offset:], row, site)
	}
}

func (p oneParity) fetchRow(dst []byte, m lattice.Move, first []int) {
	sum := 0
	for _, coordinate := range first[p.x:] {
		sum += coordinate
	}
	held := sum%2 == 1 == p.odd
	switch alternates := p.x == 0 && m.Step%2 == 1; {
	case !held && (!alternates || m.Count == 1):
		return
	case !held:
		first[0] += int(m.Step)
		dst, m.Count, m.Pitch = dst[m.Pitch:], m.Count/2, 2*m.Pitch
	case alternates:
		m.Count, m.Pitch = (m.Count+1)/2, 2*m.Pitch
	case p.x == 0:
		m.Step /= 2
	}
	first[p.x] /= 2
	m.Position = p.half.Rank(first)
	p.inner.Fetch(dst, m)
}
