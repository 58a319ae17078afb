package scidac

import (
	"strconv"
	"strings"
)

// Volume formats.
const (
	SingleFile = iota
	Multifile
	Partfile
	PartfileDirectories
)

// File is the private file XML.
type File struct {
	Dims         []int // nil in the earliest files
	VolumeFormat int
}

// ParseFile reads version 1.0 or 1.1 of the private file XML.
func ParseFile(text []byte) (File, error) {
	p := parser{text: text}
	f := File{Dims: p.numbers("dims"), VolumeFormat: p.number("volfmt")}
	// Version 1.0 counts files, so that 1 means a single one.
	if p.number("multifile") > 1 {
		f.VolumeFormat = Multifile
	}
	if n := p.number("spacetime"); n != 0 && n != len(f.Dims) {
		p.fail("dims", strconv.Itoa(n)+" extents", p.word("dims"))
	}
	if f.VolumeFormat > PartfileDirectories {
		p.fail("volfmt", "0 to 3", p.word("volfmt"))
	}
	return f, p.err
}

// Marshal writes version 1.1.
func (f File) Marshal() []byte {
	var b builder
	b.word("version", "1.1")
	b.number("spacetime", len(f.Dims))
	b.numbers("dims", f.Dims)
	b.number("volfmt", f.VolumeFormat)
	return b.document("scidacFile", "")
}

// Record types.
const (
	Field = iota
	Global
	Hypercube
)

// Record is the private record XML.
type Record struct {
	Date                string
	Type                int
	Lower, Upper        []int // of a Hypercube, inclusive
	Datatype, Precision string
	Colors, Spins       int // 0 if not given
	Typesize, Datacount int
	// These are elements of qiofs's own, which other readers ignore.
	Job, Basis, SourceBasis string
}

// ParseRecord reads version 1.0 or 1.1 of the private record XML.
func ParseRecord(text []byte) (Record, error) {
	p := parser{text: text}
	r := Record{
		Date: p.word("date"), Type: max(p.number("recordtype"), p.number("globaldata")),
		Datatype: p.word("datatype"), Precision: p.word("precision"),
		Typesize: p.number("typesize"), Datacount: p.number("datacount"), Job: p.word("qiofsJob"),
		Basis: p.word("qiofsBasis"), SourceBasis: p.word("qiofsSourceBasis"),
	}
	// Nothing depends on these two, and some writers leave them uninitialised.
	lenient := parser{text: text}
	r.Colors, r.Spins = lenient.number("colors"), lenient.number("spins")
	if r.Type == Hypercube {
		r.Lower, r.Upper = p.numbers("hyperlower"), p.numbers("hyperupper")
	}
	if r.Type > Hypercube {
		p.fail("recordtype", "0, 1 or 2", strconv.Itoa(r.Type))
	}
	return r, p.err
}

// Marshal writes version 1.1.
func (r Record) Marshal() []byte {
	var b builder
	b.word("version", "1.1")
	b.word("date", r.Date)
	b.number("recordtype", r.Type)
	if r.Type == Hypercube {
		b.number("spacetime", len(r.Lower))
		b.numbers("hyperlower", r.Lower)
		b.numbers("hyperupper", r.Upper)
	}
	b.word("datatype", r.Datatype)
	b.word("precision", r.Precision)
	if r.Colors > 0 {
		b.number("colors", r.Colors)
	}
	if r.Spins > 0 {
		b.number("spins", r.Spins)
	}
	b.number("typesize", r.Typesize)
	b.number("datacount", r.Datacount)
	for _, own := range [][2]string{{"qiofsBasis", r.Basis}, {"qiofsSourceBasis", r.SourceBasis}, {"qiofsJob", r.Job}} {
		if own[1] != "" {
			b.word(own[0], own[1])
		}
	}
	return b.document("scidacRecord", "")
}

// Checksum is the checksum XML.
type Checksum struct{ A, B uint32 }

// ParseChecksum reads the two sums, with or without padding or 0x.
func ParseChecksum(text []byte) (Checksum, error) {
	p := parser{text: text}
	sum := func(name string) uint32 {
		value := p.word(name)
		n, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(value), "0x"), 16, 32)
		if err != nil {
			p.fail(name, "a 32-bit hexadecimal number", value)
		}
		return uint32(n)
	}
	c := Checksum{sum("suma"), sum("sumb")}
	return c, p.err
}

// Marshal writes the sums in unpadded hexadecimal.
func (c Checksum) Marshal() []byte {
	var b builder
	b.word("version", "1.0")
	b.word("suma", strconv.FormatUint(uint64(c.A), 16))
	b.word("sumb", strconv.FormatUint(uint64(c.B), 16))
	return b.document("scidacChecksum", "")
}
