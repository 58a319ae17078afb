package convert

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

// Options say how to convert. The zero Options copy every record as it is.
type Options struct {
	packing.Packaging // whose LFN is a Pattern
	// Format is a name from store.Formats. Without it the ending of the new file's name decides, and else it is LIME.
	Format string
	// For is one of [Codes]. It makes what that code reads.
	For string
	// Records chooses among the records of all inputs, which are numbered one after another. Empty means all.
	Records store.Selection
	// Steps run on the chosen records, before those that the options below ask for.
	Steps []Step

	// Gauge says that records of unknown shape are gauge fields. In LIME they become ILDG.
	Gauge bool
	// Times takes some time slices of each field.
	Times field.TimeRange
	// Tile, if not nil, repeats each field so many times in each direction.
	Tile lattice.Extents
	// Reunitarize projects links onto their group, and refuses those that are not near it.
	Reunitarize bool
	// Rows, if not 0, is how many rows of each link are stored. A row that cannot be rebuilt is not dropped: that is an error.
	Rows int
	// Float, if 32 or 64, is the bits in which floating-point numbers are stored.
	Float int

	// QCDml, if not nil, is the template of a document that goes beside the new file. It implies ILDG.
	QCDml physics.Template

	// Salvage leaves out the records that are damaged or opaque, instead of failing. It fails if none is left.
	Salvage bool
	// NoVerify tests neither checksums nor claims.
	NoVerify bool
}

// ErrOptions is the class of options that contradict each other, or that could have no effect.
var ErrOptions = errors.New("the options do not fit")

type optionsError struct{ error }

func (e optionsError) Unwrap() []error { return []error{e.error, ErrOptions, errs.ErrInvalid} }

// BadOptionsf returns an error of the class ErrOptions.
func BadOptionsf(format string, args ...any) error { return optionsError{fmt.Errorf(format, args...)} }

// chooseFormat also refuses options that do not go together, whatever the inputs are.
func (b *Batch) chooseFormat() error {
	o := &b.options
	o.ILDG = o.ILDG || o.QCDml != nil
	name := o.Format
	promised, ildg, unwritable := PromisedBy(b.Path)
	switch {
	case o.Container == packing.DIME && name != "" && name != packing.DIME.String():
		return BadOptionsf("the format %s contradicts the container", name)
	case o.Container == packing.DIME:
		name = packing.DIME.String()
	case name == "" && unwritable != nil:
		return unwritable
	case name == "":
		name, o.ILDG = promised, o.ILDG || ildg
	case promised != "" && !strings.HasPrefix(name, promised) || ildg && !o.WantsILDG() && o.For == "":
		b.Note(fmt.Sprintf("%s is not what its ending says, since %v %s decides", b.Path, advice.OptionFormat, name))
	}
	b.formatAsked = name != "" || o.WantsILDG() || o.Volumes != packing.SingleFile
	if name == "" {
		name = packing.LIME.String()
	}
	if o.For != "" {
		if _, err := codeNamed(o.For); err != nil {
			return err
		}
	}
	return b.setFormat(name)
}

func (b *Batch) setFormat(name string) error {
	found := slices.IndexFunc(store.Table, func(f format.Format) bool { return f.Name == name && f.Writing != nil })
	if found < 0 {
		return BadOptionsf("expected one of the formats %s, found %q", strings.Join(Formats(), ", "), name)
	}
	if b.format = store.Table[found]; name == packing.DIME.String() {
		b.options.Container = packing.DIME
	}
	return b.options.validateFor(b.format)
}

func (o Options) validateFor(f format.Format) error {
	switch bits := f.Writing.Bits; {
	case o.Float != 0 && o.Float != 32 && o.Float != 64:
		return BadOptionsf("%v: expected 32 or 64, found %d", advice.OptionFloat, o.Float)
	case o.Float != 0 && bits != nil && !slices.Contains(bits, o.Float):
		return BadOptionsf("the format %s holds only %d-bit numbers: leave out %v %d", f.Name, bits[0], advice.OptionFloat, o.Float)
	case o.Rows < 0:
		return BadOptionsf("%v: expected at least 1, found %d", advice.OptionRows, o.Rows)
	case f.Writing.OneField && o.WantsILDG():
		return BadOptionsf("ILDG files are LIME, but the format is %s: leave out %v, %v and %v, or choose another format or ending",
			f.Name, advice.OptionILDG, advice.OptionLFN, advice.OptionQCDml)
	case f.Writing.OneField && (o.ChunkSize != 0 || o.Volumes != packing.SingleFile || o.Native):
		return BadOptionsf("the format %s is a single file in its own order: leave out %v, %v and %v",
			f.Name, advice.OptionChunk, advice.OptionVolumes, advice.OptionFileOrder)
	}
	if err := o.Validate(); err != nil {
		return optionsError{err}
	}
	return nil
}

// Formats returns the names of the formats that can be written.
func Formats() (names []string) {
	for _, f := range store.Table {
		if f.Writing != nil {
			names = append(names, f.Name)
		}
	}
	return names
}
