package tree

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/fusefs/internal/stage"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/system/fault"
)

var errAwaitsXML = errors.New("waits for its record.xml to be written and closed")

// needsOfArray returns the unit of the record that an array of that name commits as, if there is one.
func (t *Tree) needsOfArray(name string) []*unit {
	if d := t.recordOfArray(name); d != nil {
		return d.needs()
	}
	return nil
}

// arrayThatWaits returns the array that was put off until this file, its record.xml, was closed.
func (f *file) arrayThatWaits() *file {
	d := f.unit.record
	if d == nil || f.part != rule.XML || d.unit.state.Files[rule.XML].InUse() {
		return nil
	}
	if array, found := f.tree.npy.children[d.name+suffixNpy].(*file); found && array.unit.state.Waits() == errAwaitsXML.Error() {
		return array
	}
	return nil
}

// parseArray reads the header of a staged array. It drops the lock.
func (f *file) parseArray() *parsed {
	if f.parsed == nil {
		p, staged := new(parsed), f.staged
		p.err = f.tree.unlocked(func() (err error) {
			p.header, p.offset, err = npy.ReadHeader(io.NewSectionReader(staged, 0, staged.Size()))
			return err
		})
		f.parsed = p
	}
	p := *f.parsed
	if p.err == nil {
		p.description, p.err = f.describeArray(p.header)
	}
	p.view = asWritten(f.tree.options.View)
	p.view.ByteOrder = field.LittleEndian
	if p.header.BigEndian {
		p.view.ByteOrder = field.BigEndian
	}
	return &p
}

// describeArray works out the record that an array stands for. Saved over a record
// of its own shape, it keeps that description: a shape alone cannot tell that QUDA's
// 8 items of 48 bytes are not 24 of 16, and QIO's readers check.
func (f *file) describeArray(header npy.Header) (field.Description, error) {
	t := f.tree
	if d := t.recordOfArray(f.name); d != nil && d.isStored() {
		old, _ := d.stored()
		if kept, fits := redescribe(old.Description, t.options.View, header); fits {
			return kept, nil
		}
	}
	return field.DescribeArray(t.file.Extents(), asWritten(t.options.View), header.Element, header.Shape)
}

// redescribe returns a record's description for an array that differs from it at most in precision.
func redescribe(old field.Description, view field.View, header npy.Header) (_ field.Description, fits bool) {
	view.Float = 0
	if bits := 8 * header.Element.Word().Size(); old.Element.Word().Size()*8 != bits {
		view.Float = bits
	}
	shape, shapeErr := old.ArrayShape(view)
	d, err := old.In(view)
	return d, shapeErr == nil && err == nil && d.Element == header.Element && slices.Equal(shape, header.Shape)
}

// commitArray stores npy/NAME.npy as the record NAME.
func (f *file) commitArray() error {
	t := f.tree
	name, _ := recordNameOf(f.name)
	t.doChores()
	// Somebody may have made the directory since the lease was taken.
	d := t.recordDir(name)
	for ; d != nil && d.unit.lease != f.unit.lease && d.unit.isBusy(); d = t.recordDir(name) {
		t.idle.Wait()
	}
	isNew := d == nil
	if isNew {
		d = t.newRecordDir(name)
	}
	f.unit.lease.take(d.needs()...)
	err := f.storeArray(d)
	if isNew && !d.isStored() {
		d.detach()
	}
	return err
}

func (f *file) storeArray(d *recordDir) (err error) {
	t, p, xml := f.tree, f.parseArray(), d.part(rule.XML)
	if p.err != nil {
		return p.err
	}
	group := ingest.Group{Description: p.description, View: p.view}
	if xml != nil {
		if d.unit.state.Files[rule.XML].InUse() {
			return errAwaitsXML
		}
		group.XML, err = xml.text()
		if err != nil {
			return err
		}
	}
	staged, written := f.staged, arrayOnDisk{}
	if err := t.unlocked(func() error { return written.attach(t, &group, staged, p) }); err != nil {
		return err
	}
	err = d.store(group, t.options.View)
	t.later(written.done)
	if err != nil {
		t.later(written.unmap)
		return err
	}
	if xml != nil {
		xml.settle(fixed(group.XML))
	}
	d.arrayRemoved = false
	d.unit.step(rule.Replaced{})
	d.showStored(rule.BinX, rule.Checksum, rule.Payload, rule.XML)
	if !p.header.Fortran {
		f.settle(payloadSource{dir: d, view: group.View, header: written.header})
		return nil
	}
	// No view gives Fortran order back, so the file shows its own bytes until unmount.
	kept := newPin(&textReader{data: guarded(written.all), release: written.unmap})
	f.settle(pinned{kept, int64(len(written.all))})
	t.unmaps[f] = kept.Close
	return nil
}

// unmap gives up the bytes that an array in Fortran order was showing.
func (f *file) unmap() {
	if unmap, found := f.tree.unmaps[f]; found {
		f.tree.later(unmap)
		delete(f.tree.unmaps, f)
	}
}

// An arrayOnDisk is a staged array while it is being stored.
type arrayOnDisk struct {
	header []byte // as it was written
	done   func() // with the group's data
	all    []byte // only in Fortran order, until unmap
	unmap  func()
}

// attach makes the array the group's data. One in Fortran order is first transposed into another staged file.
func (a *arrayOnDisk) attach(t *Tree, group *ingest.Group, staged *stage.File, p *parsed) (err error) {
	a.header, a.unmap = make([]byte, p.offset), func() {}
	if _, err := staged.ReadAt(a.header, 0); err != nil {
		return err
	}
	if !p.header.Fortran {
		a.done, err = attach(group, staged, p.offset)
		return err
	}
	a.all, a.unmap, err = mapOrLoad(staged)
	if err != nil {
		return err
	}
	a.done, err = t.attachTransposed(group, p.header, a.all[p.offset:])
	if err != nil {
		a.unmap()
	}
	return err
}

// mapOrLoad is for a transposition, which jumps about too much to read piece by piece.
func mapOrLoad(staged *stage.File) (data []byte, unmap func(), err error) {
	data, unmap, err = staged.Map()
	if errors.Is(err, stage.ErrUnmappable) {
		data, unmap = make([]byte, staged.Size()), func() {}
		_, err = staged.ReadAt(data, 0)
	}
	return data, unmap, err
}

func (t *Tree) attachTransposed(group *ingest.Group, header npy.Header, data []byte) (done func(), err error) {
	transposed, unhold, err := t.createStaged("", true)
	if err != nil {
		return nil, err
	}
	out := bufio.NewWriter(io.NewOffsetWriter(transposed, 0))
	err = fault.Guard(func() error { return errors.Join(header.WriteCOrder(out, data), out.Flush()) })
	var detach func()
	if err == nil {
		detach, err = attach(group, transposed, 0)
	}
	if err != nil {
		unhold()
		return nil, err
	}
	return func() { detach(); unhold() }, nil
}
