package tree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"syscall"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

// arrived is called when a file has been written or renamed into place. If final,
// the writer has done with it, and hears of what is wrong with it.
func (f *file) arrived(final bool) error {
	if f.role() == roleScratch || f.parent.record == nil {
		return f.commit(final)
	}
	dir := f.parent.record
	dir.round.add(f.name, f.author)
	if array, found := f.tree.npy.children[dir.name+suffixNpy].(*file); found && f.name == nameXML && array.awaitsXML() {
		return array.commit(false)
	}
	return f.commit(final)
}

// commit stores what the file belongs to, if that is changed and complete.
func (f *file) commit(final bool) error {
	switch role := f.role(); {
	case role == roleScratch:
		return nil
	case f.parent.record != nil:
		return f.parent.record.commit(f.name, final)
	case f.draft == nil || f.obstacle() != "":
		return nil
	}
	d, commit := f.draft, f.commitFileXML
	if f.role() == roleArray {
		commit = func() error { return f.commitArray(final) }
	}
	err := commit()
	if err != nil {
		d.failure = err.Error()
		return fmt.Errorf("%s: %w", f.path(), err)
	}
	return nil
}

func (f *file) commitFileXML() error {
	t := f.tree
	text, err := f.text()
	if err != nil {
		return err
	}
	if old, err := t.file.XML(); err != nil || !bytes.Equal(old, text) {
		if _, err := t.write(func() error { return t.writer.SetFileXML(text) }); err != nil {
			return err
		}
	}
	f.settle(fixed(text))
	return nil
}

// write runs a call of the Writer. An edit may take effect and still fail to be synced.
func (t *Tree) write(call func() error) (tookEffect bool, err error) {
	err = t.unlocked(call)
	return t.adopt() || err == nil, err
}

type parsedBinX struct {
	description records.Description
	view        records.View
	err         error
}

// parseBinX returns what a binx.xml says.
func (f *file) parseBinX() *parsedBinX {
	if f.draft == nil {
		dir := f.parent.record
		return &parsedBinX{description: dir.stored().Description, view: dir.view}
	}
	if f.draft.binx == nil {
		p := new(parsedBinX)
		text, err := f.text()
		if err != nil {
			return &parsedBinX{err: err}
		}
		p.description, p.view, p.err = records.ParseBinX(text, f.tree.file.Extents())
		f.draft.binx = p
	}
	return f.draft.binx
}

func sameMeaning(a records.Description, aView records.View, b records.Description, bView records.View) bool {
	aText, aErr := a.BinX(aView)
	bText, bErr := b.BinX(bView)
	return aErr == nil && bErr == nil && bytes.Equal(aText, bText)
}

func (d *recordDir) draftOf(name string) *draft {
	if f, found := d.children[name].(*file); found {
		return f.draft
	}
	return nil
}

func (d *recordDir) holdsDrafts() bool {
	for name := range d.children {
		if d.draftOf(name) != nil {
			return true
		}
	}
	return false
}

// isChanged reports whether the directory differs from what the file holds.
func (d *recordDir) isChanged() bool {
	if d.children == nil {
		return false
	}
	for _, name := range []string{nameBinX, nameChecksum, namePayload, nameXML} {
		if d.draftOf(name) != nil || d.isStored() && name != nameChecksum && d.children[name] == nil {
			return true
		}
	}
	return false
}

func (d *recordDir) waitsFor() string {
	_, hitch := d.plan()
	if hitch != nil {
		return hitch.reason
	}
	return cmp.Or(d.failure, retryHint)
}

// commit stores the directory if it is changed and complete. closed names the
// file whose close, fsync or rename this is.
func (d *recordDir) commit(closed string, final bool) error {
	if !d.isChanged() {
		return nil
	}
	p, hitch := d.plan()
	if hitch == nil {
		err := d.store(p)
		if err == nil {
			d.round.concluded, d.failure = true, ""
			return nil
		}
		if hitch = d.hitchOf(p, err); hitch.errno == 0 && hitch.cause != nil {
			d.failure = "could not be stored (" + err.Error() + "); `sync` on it tries again"
			return fmt.Errorf("%s: %w", d.path(), err)
		}
		d.failure = hitch.reason
	}
	if !final || hitch.errno == 0 || !hitch.blames(d, closed) {
		return nil
	}
	d.round.concluded = true
	return Refuse(hitch.errno, "%s: %s", d.path(), hitch.reason)
}

// hitchOf interprets the Writer's refusal of a plan.
func (d *recordDir) hitchOf(p *plan, err error) *hitch {
	switch {
	case !errors.Is(err, records.ErrChecksum) || errors.Is(err, records.ErrDamaged):
		return &hitch{cause: err}
	case p.unwritten != "":
		return waiting("%s", p.unwritten)
	default:
		return &hitch{errno: syscall.EBADMSG, reason: err.Error() + "; write checksum or payload again"}
	}
}

func (d *recordDir) store(p *plan) error {
	xml, binx, payload, checksum := d.file(nameXML), d.file(nameBinX), d.file(namePayload), d.file(nameChecksum)
	texts := map[*file][]byte{}
	for _, f := range []*file{xml, binx, checksum} {
		if f != nil && (f.draft != nil || f == xml) {
			text, err := f.text()
			if err != nil {
				return err
			}
			texts[f] = text
		}
	}
	undescribed := (p.newPayload || d.undescribed) && binx.draft == nil && !d.round.has(nameBinX) && p.checksum == nil
	var err error
	if p.newPayload {
		err = d.storePayload(p, payload, texts[xml])
	} else {
		err = d.storeXML(texts[xml])
	}
	if err != nil {
		return err
	}
	d.undescribed = undescribed
	if p.newPayload {
		payload.settle(nil)
		d.showStored(namePayload, nameChecksum)
		d.resetNpy()
	}
	for f, text := range texts {
		f.settle(fixed(text))
	}
	return nil
}

func (d *recordDir) storeXML(text []byte) error {
	if old, err := d.stored().XML(); err != nil || bytes.Equal(old, text) {
		return err
	}
	_, err := d.tree.write(func() error { return d.tree.writer.SetRecordXML(d.index, text) })
	return err
}

func (d *recordDir) storePayload(p *plan, payload *file, xml []byte) error {
	if payload.draft == nil {
		// The payload came before its binx.xml, and was committed under the old one.
		if err := payload.startDraft(seedCopy); err != nil {
			return err
		}
	}
	data, unmap, err := payload.draft.mapped()
	if err != nil {
		return err
	}
	defer unmap()
	group := records.Group{Description: p.description, View: p.view, XML: xml, Data: data, Checksum: p.checksum}
	group.Date = "" // the Writer gives it today's
	return d.storeGroup(group, p.view)
}

// storeGroup appends the group, or replaces the directory's record with it. The payload is then shown in a view.
func (d *recordDir) storeGroup(group records.Group, shown records.View) error {
	t, call := d.tree, func() error { return d.tree.writer.Append(group) }
	if d.isStored() {
		call = func() error { return t.writer.Replace(d.index, group) }
	}
	tookEffect, err := t.write(call)
	if tookEffect {
		if d.view, d.writtenHere, d.undescribed = shown, true, false; !d.isStored() {
			d.index, t.stored = len(t.stored), append(t.stored, d)
		}
	}
	return err
}

func parseChecksum(f *file) (*lattice.Checksum, error) {
	if f == nil || f.draft == nil {
		return nil, nil
	}
	text, err := f.text()
	if err != nil {
		return nil, err
	}
	sum, err := scidac.ParseChecksum(text)
	return new(lattice.Checksum(sum)), err
}
