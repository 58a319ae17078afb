package payload

import (
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/precision"
)

// A question is what a reader must know of a record before it gets a byte.
type question uint8

const (
	isSound question = iota
	// fitsSingle also asks whether each number fits in 32 bits. Found only
	// when it is read, one that does not would look to np.fromfile like the file's end.
	fitsSingle
)

// holdsDoubles reports whether the stored bytes are the source's numbers, and those have 64 bits.
// Links that lack a row are not: they are unitary, and so fit.
func (l *Ledger) holdsDoubles() bool {
	return l.source.Element.Word().Size() == 8 && l.source.Size() == l.storedSize()
}

// testFit fails if the sections from first up to end hold a number that is too large for 32 bits.
func (l *Ledger) testFit(first, end int64) (err error) {
	for n := first; n < end && err == nil; n++ {
		v := l.volumeOf(n)
		v.span.Use((n-v.first)*sectionSize, v.lengthOf(n), func(data []byte) { err = precision.Fits(data, l.source.BigEndian) })
	}
	if err != nil {
		return errs.Invalidf("%s: %w", l.options.Label, err)
	}
	return nil
}
