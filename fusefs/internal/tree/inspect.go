package tree

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
)

// parsed is what a binx.xml, a checksum or an array's header says.
type parsed struct {
	err         error
	description field.Description
	view        field.View
	sum         lattice.Checksum
	header      npy.Header
	offset      int64 // of an array's data
}

// inspect tells the rule what the files of f's unit hold. It drops the lock.
func (f *file) inspect() {
	if d := f.unit.record; d != nil {
		d.inspect()
	} else {
		f.unit.step(rule.Found{Part: f.part, Contents: f.measure()})
	}
}

func (d *recordDir) inspect() {
	for p := range rule.Part(rule.Parts) {
		if f := d.part(p); f != nil {
			d.unit.step(rule.Found{Part: p, Contents: f.measure()})
		}
	}
}

// measure returns what the rule needs to know of the file. It drops the lock.
func (f *file) measure() (c rule.Contents) {
	d := f.unit.record
	if f.staged != nil {
		c.GapFrom, c.GapTo = f.staged.FirstGap()
		c.Size, c.Overlay = f.staged.Size(), f.staged.IsOverlay()
	} else if d != nil && f.part == rule.Payload {
		c.Size = f.size()
	}
	var p *parsed
	switch {
	case d != nil && f.part == rule.BinX:
		p = f.parseBinX()
		if p.err == nil {
			c.Describes, c.Differs = p.description.Size(), f.staged != nil && d.describesOtherwise(p)
		}
	case f.staged == nil:
	case d != nil && f.part == rule.Checksum:
		p = f.parseChecksum()
		c.Differs = p.err == nil && d.sumsOtherwise(p.sum)
	case f.unit.state.Kind == rule.Array:
		p = f.parseArray()
		c.Cut = errors.Is(p.err, io.ErrUnexpectedEOF) || p.err == nil && c.Size == p.offset
		if p.err == nil {
			c.Describes = p.offset + p.description.Size()
		}
	}
	if p != nil && p.err != nil {
		c.Fault = p.err.Error()
	}
	return c
}

// parseText parses a staged text once.
func (f *file) parseText(parse func(text []byte, p *parsed) error) *parsed {
	if f.parsed != nil {
		return f.parsed
	}
	text, err := f.text()
	if err != nil {
		return &parsed{err: err}
	}
	p := new(parsed)
	p.err = f.tree.unlocked(func() error { return parse(text, p) })
	f.parsed = p
	return p
}

func (f *file) parseBinX() *parsed {
	if f.staged == nil {
		return f.unit.record.shown()
	}
	extents := f.tree.file.Extents()
	return f.parseText(func(text []byte, p *parsed) (err error) {
		p.description, p.view, err = field.ParseBinX(text, extents)
		return err
	})
}

func (f *file) parseChecksum() *parsed {
	return f.parseText(func(text []byte, p *parsed) error {
		sum, err := scidac.ParseChecksum(text)
		p.sum = lattice.Checksum(sum)
		return err
	})
}

// shown describes the committed payload as the directory shows it, which may be in another precision than it is stored in.
func (d *recordDir) shown() *parsed {
	r, err := d.stored()
	if err != nil {
		return &parsed{err: err}
	}
	p := &parsed{view: asWritten(d.view)}
	p.description, p.err = r.In(d.view)
	return p
}

// asWritten is the view of bytes that are to be stored in the precision that they have.
func asWritten(view field.View) field.View {
	view.Float = 0
	return view
}

// describesOtherwise reports whether a binx.xml means something else than that of the committed payload.
func (d *recordDir) describesOtherwise(p *parsed) bool {
	r, err := d.stored()
	if err != nil {
		return false
	}
	old, oldErr := r.BinX(d.view)
	written, err := p.description.BinX(p.view)
	return oldErr != nil || err != nil || !bytes.Equal(old, written)
}

// sumsOtherwise reports whether a committed payload lies here, and has another checksum. It drops the lock.
func (d *recordDir) sumsOtherwise(written lattice.Checksum) bool {
	r, err := d.stored()
	if payload := d.part(rule.Payload); err != nil || payload == nil || payload.staged != nil {
		return false
	}
	if sum, applies := r.StoredChecksumIn(d.view); applies {
		return sum != written
	}
	if d.sum == nil {
		release, err := r.File().Hold()
		if err != nil {
			return true
		}
		var sum lattice.Checksum
		view := d.view
		err = d.tree.unlocked(func() (err error) {
			defer release()
			sum, err = r.ChecksumIn(context.Background(), view)
			return err
		})
		if err != nil {
			return true
		}
		d.sum = &sum
	}
	return *d.sum != written
}
