package field

import (
	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/precision"
	"github.com/qiofs/qiofs/records/system/fault"
)

var floatWords = map[int]dtype.Type{32: dtype.Float32, 64: dtype.Float64}

func widenStep(d Description, view View) (*step, error) { return floatStep(d, view, 64), nil }

func narrowStep(d Description, view View) (*step, error) { return floatStep(d, view, 32), nil }

// floatStep is the step of a view that asks for words of so many bits.
func floatStep(d Description, view View, bits int) *step {
	shown := inFloat(d, view.Float)
	if view.Float != bits || shown.Element == d.Element {
		return nil
	}
	return &step{
		shown: shown, changesNumbers: true,
		show:  func(s Source) Source { return WithFloat(s, bits) },
		store: func(s Source) Source { return WithFloat(s, 8*d.Element.Word().Size()) },
	}
}

// inFloat describes a floating-point record in words of so many bits. Integers stay as they are.
func inFloat(d Description, bits int) Description {
	old := d.Element.Word()
	word, given := floatWords[bits]
	if _, isFloat := old.Complex(); !isFloat || !given || word == old {
		return d
	}
	if d.Element == old {
		d.Element = word
	} else {
		d.Element, _ = word.Complex()
	}
	d.Precision = precisionOf(word)
	// A name such as USQCD_D3_ColorMatrix repeats the precision.
	if letter := datatypePrefix.FindStringSubmatchIndex(d.Datatype); letter != nil {
		d.Datatype = d.Datatype[:letter[2]] + d.Precision + d.Datatype[letter[3]:]
	}
	if d.Typesize%old.Size() == 0 {
		d.Typesize = d.Typesize / old.Size() * word.Size()
	} else {
		d.Typesize, d.Datacount = d.SiteSize(), 1
	}
	return d
}

// WithFloat changes a source's floating-point words to 32 or 64 bits; 0 leaves
// them. A read fails if it meets a value that is too large for 32.
func WithFloat(source Source, bits int) Source {
	d := inFloat(source.Description, bits)
	from, to := source.Element.Word().Size(), d.Element.Word().Size()
	if from == to {
		return source
	}
	convert := func(dst, src []byte) { precision.Widen(dst, src, source.BigEndian) }
	if to < from {
		convert = func(dst, src []byte) {
			if err := precision.Narrow(dst, src, source.BigEndian); err != nil {
				fault.Raise(errs.Invalidf("%w", err))
			}
		}
	}
	return Source{d, Changed(source.Storage, from, to, convert), HostEndian.IsBig()}
}
