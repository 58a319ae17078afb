package commit

import (
	"bytes"
	"errors"
	"io"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
)

// parsed is what a binx.xml, a checksum or an array's header says.
type parsed struct {
	err         error
	description field.Description
	view        field.View
	sum         lattice.Checksum
	array       ingest.Array
}

// inspect tells the rule what the unit's files hold.
func (u *Unit) inspect(c *Change) {
	for part, f := range u.files {
		if f != nil {
			u.step(rule.Found{Part: rule.Part(part), Contents: f.measure(c)})
		}
	}
}

// measure says what the rule needs to know of the file: its size and gaps, and what it describes or gets wrong.
func (f *File) measure(c *Change) (found rule.Contents) {
	r, isStaged := f.unit.record, f.staged != nil
	if isStaged {
		found.Size = f.staged.Size()
		found.GapFrom, found.GapTo = f.staged.FirstGap()
	}
	var fault error
	switch {
	case r != nil && f.part == rule.BinX:
		binx := r.parseBinX(c)
		if fault = binx.err; fault == nil {
			found.Describes, found.Differs = binx.description.Size(), isStaged && r.describesOtherwise(binx)
		}
	case r != nil && f.part == rule.Payload && !isStaged:
		found.Size = f.entry.Size()
	case r != nil && f.part == rule.Checksum && isStaged:
		checksum := f.parseChecksum(c)
		fault, found.Differs = checksum.err, checksum.err == nil && r.sumsOtherwise(c, checksum.sum)
	case f.Kind() == rule.Array && isStaged:
		a, group, err := f.parseArray(c)
		fault, found.Cut = err, errors.Is(err, io.ErrUnexpectedEOF)
		if err == nil {
			found.Describes, found.Cut = a.Offset+group.Size(), found.Size == a.Offset
		}
	}
	if fault != nil {
		found.Fault = fault.Error()
	}
	return found
}

// parseText parses a staged text once.
func (f *File) parseText(c *Change, parse func(text []byte, p *parsed) error) *parsed {
	if f.parsed != nil {
		return f.parsed
	}
	text, err := f.text(c)
	if err != nil {
		return &parsed{err: err}
	}
	p := new(parsed)
	p.err = c.unlocked(func() error { return parse(text, p) })
	f.parsed = p
	return p
}

func (f *File) parseChecksum(c *Change) *parsed {
	return f.parseText(c, func(text []byte, p *parsed) error {
		sum, err := scidac.ParseChecksum(text)
		p.sum = lattice.Checksum(sum)
		return err
	})
}

// parseBinX describes the payload as the directory shows it, which may be in another precision than it is stored in.
func (r *Record) parseBinX(c *Change) *parsed {
	if f, extents := r.files[rule.BinX], r.engine.File.Extents(); f.staged != nil {
		return f.parseText(c, func(text []byte, p *parsed) (err error) {
			p.description, p.view, err = field.ParseBinX(text, extents)
			return err
		})
	}
	stored, err := r.Stored()
	if err != nil {
		return &parsed{err: err}
	}
	p := &parsed{view: inOwnPrecision(r.View)}
	p.description, p.err = stored.In(r.View)
	return p
}

// inOwnPrecision is the view of bytes that are to be stored in the precision that they have.
func inOwnPrecision(view field.View) field.View {
	view.Float = 0
	return view
}

// describesOtherwise reports whether a binx.xml means something else than that of the committed payload.
func (r *Record) describesOtherwise(binx *parsed) bool {
	stored, err := r.Stored()
	if err != nil {
		return false
	}
	old, oldErr := stored.BinX(r.View)
	written, err := binx.description.BinX(binx.view)
	return oldErr != nil || err != nil || !bytes.Equal(old, written)
}

// sumsOtherwise reports whether a written checksum differs from that of the stored payload. It is false once a new payload is staged.
func (r *Record) sumsOtherwise(c *Change, written lattice.Checksum) bool {
	stored, err := r.Stored()
	if payload := r.files[rule.Payload]; err != nil || payload == nil || payload.staged != nil {
		return false
	}
	if sum, applies := stored.StoredChecksumIn(r.View); applies {
		return sum != written
	}
	if r.sum == nil {
		release, err := stored.File().Hold()
		if err != nil {
			return true
		}
		var sum lattice.Checksum
		view := r.View
		err = c.unlocked(func() (err error) {
			defer release()
			ctx, stop := c.context()
			defer stop()
			sum, err = stored.ChecksumIn(ctx, view)
			return err
		})
		if err != nil {
			return true
		}
		r.sum = &sum
	}
	return *r.sum != written
}
