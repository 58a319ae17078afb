package tree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/fusefs/internal/stage"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/store"
)

// judge puts an event that may commit to the rule, and does what it says.
func (f *file) judge(event func() rule.Event) error {
	var waiting *file
	err := f.change(func() error {
		f.inspect()
		err := f.obey(f.unit.step(event()))
		waiting = f.arrayThatWaits()
		return err
	})
	if waiting != nil && err == nil {
		return waiting.judge(func() rule.Event { return rule.Sync{} })
	}
	return err
}

// obey does what the rule has said about the file's unit.
func (f *file) obey(action rule.Action) error {
	if action.Unwrite && f.staged != nil {
		f.staged.Unwrite()
	}
	switch {
	case f.unit.record != nil:
		return f.unit.record.obey(action)
	case f.unit.state.Kind == rule.Array:
		return f.named(f.unit.obey(action, f.commitArray))
	default:
		return f.named(f.unit.obey(action, f.commitText))
	}
}

func (d *recordDir) obey(action rule.Action) error {
	if err := d.unit.obey(action, func() error { return d.commit(action.NewData) }); err != nil {
		return fmt.Errorf("%s: %w", d.path(), err)
	}
	return nil
}

// obey runs commit if the action is one, tells the rule how it went, and returns the answer to the call.
func (u *unit) obey(action rule.Action, commit func() error) error {
	if action.Verb != rule.Commit {
		return action.Err
	}
	err := commit()
	if err == nil {
		return u.step(rule.Committed{NewData: action.NewData}).Err
	}
	mismatch := errors.Is(err, errs.ErrChecksum) && !errors.Is(err, errs.ErrDamaged)
	return u.step(rule.Failed{Err: err, Mismatch: mismatch, Postponed: errors.Is(err, errAwaitsXML)}).Err
}

// write makes a call of the Writer. Only one is under way at a time, and each may
// renumber the records, so prepare chooses the call once it is its turn. An edit
// may take effect and still fail to be synced. The lock is not dropped again
// before write returns, so the caller can bring the tree up to date at once.
func (t *Tree) write(prepare func() (call func() error)) (tookEffect bool, err error) {
	_ = t.unlocked(func() error { t.writing.Lock(); return nil })
	defer t.writing.Unlock()
	call, old := prepare(), t.file
	var file *store.File
	var changes uint64
	err = t.unlocked(func() error {
		err := call()
		file, changes = t.writer.File(), uint64(old.Changes())
		return err
	})
	t.revision++
	if file == old {
		return err == nil, err
	}
	t.later(t.release)
	t.holdFile(file)
	t.edits++
	t.epochs += changes
	t.forgetRaw()
	return true, err
}

// commitText stores file.xml, or a file of raw/.
func (f *file) commitText() error {
	t := f.tree
	text, err := f.text()
	if err != nil {
		return err
	}
	if f.parent == t.raw {
		err = f.commitRaw(text)
	} else if old, oldErr := t.file.XML(); oldErr != nil || !bytes.Equal(old, text) {
		_, err = t.write(func() func() error {
			t.shifts++
			return func() error { return t.writer.SetFileXML(context.Background(), text) }
		})
	}
	if err == nil {
		f.settle(fixed(text))
	}
	return err
}

// commit stores a directory that the rule has found complete.
func (d *recordDir) commit(newPayload bool) (err error) {
	texts := map[*file][]byte{}
	for _, p := range []rule.Part{rule.BinX, rule.Checksum, rule.XML} {
		if f := d.part(p); f != nil && (f.staged != nil || p == rule.XML) {
			texts[f], err = f.text()
			if err != nil {
				return err
			}
		}
	}
	xml := texts[d.part(rule.XML)]
	if newPayload {
		err = d.storePayload(xml)
	} else {
		err = d.storeXML(xml)
	}
	if err != nil {
		return err
	}
	for f, text := range texts {
		if f.staged != nil {
			f.settle(fixed(text))
		}
	}
	return nil
}

func (d *recordDir) storeXML(text []byte) error {
	t := d.tree
	old, err := d.text((*store.Record).XML)()
	if err != nil || bytes.Equal(old, text) || old == nil && string(text) == ingest.MissingXML {
		return err
	}
	_, err = t.write(func() func() error {
		t.shifts++ // a record that had no XML gains a physical record
		n := t.catalog.index(d.serial)
		return func() error { return t.writer.SetRecordXML(context.Background(), n, text) }
	})
	return err
}

func (d *recordDir) storePayload(xml []byte) error {
	payload, binx := d.part(rule.Payload), d.part(rule.BinX).parseBinX()
	group := ingest.Group{Description: binx.description, View: binx.view, XML: xml}
	if f := d.part(rule.Checksum); f != nil && f.staged != nil {
		group.Checksum = &f.parseChecksum().sum
	}
	if payload.staged == nil {
		// The payload came before its binx.xml, and was committed under the old one.
		defer payload.unstage()
		if err := payload.stage(seedCopy); err != nil {
			return err
		}
	}
	shown, staged := binx.view, payload.staged
	if d.part(rule.BinX).staged == nil {
		shown = d.view
	}
	var done func()
	if err := d.tree.unlocked(func() (err error) { done, err = attach(&group, staged, 0); return err }); err != nil {
		return err
	}
	err := d.store(group, shown)
	d.tree.later(done)
	if err != nil {
		return err
	}
	payload.unstage()
	d.showStored(rule.Payload, rule.Checksum)
	d.resetArray()
	return nil
}

// attach makes a staged file, from offset on, the group's data until done is called.
func attach(group *ingest.Group, staged *stage.File, offset int64) (done func(), err error) {
	data, unmap, err := staged.Map()
	switch {
	case errors.Is(err, stage.ErrUnmappable):
		group.From = io.NewSectionReader(staged, offset, staged.Size()-offset)
		return staged.Hold()
	case err != nil:
		return nil, err
	}
	group.Data = data[offset:]
	return unmap, nil
}

// store appends the group, or replaces the directory's record with it. The payload is then shown in a view.
func (d *recordDir) store(group ingest.Group, shown field.View) error {
	t := d.tree
	group.Date = "" // the Writer gives it today's
	old, _ := d.stored()
	tookEffect, err := t.write(func() func() error {
		if !d.isStored() {
			return func() error { return t.writer.Append(context.Background(), group) }
		}
		t.shifts++
		n := t.catalog.index(d.serial)
		return func() error { return t.writer.Replace(context.Background(), n, group) }
	})
	if !tookEffect {
		return err
	}
	d.view, d.sum = shown, nil
	if old != nil && t.options.View.Float == 32 && old.Element.Word().Size() > group.Element.Word().Size() {
		// Under that view the user never saw the precision that is now lost.
		t.warn(fmt.Sprintf("%s was stored as %s, and now is as %s, as it was written", d.path(), old.Element, group.Element))
	}
	if !d.isStored() {
		t.catalog.append(d)
	}
	if err != nil {
		// What is staged stays for another try, but nothing else may pass for the old record.
		d.showStored(d.unstagedParts()...)
		d.resetArray()
	}
	return err
}

func (d *recordDir) unstagedParts() (parts []rule.Part) {
	for p := range rule.Part(rule.Parts) {
		if f := d.part(p); f != nil && f.staged == nil {
			parts = append(parts, p)
		}
	}
	return parts
}

// remove takes the directory out of the tree, and its record out of the file.
func (d *recordDir) remove() (err error) {
	if t := d.tree; d.isStored() {
		d.pinForWriters()
		var tookEffect bool
		tookEffect, err = t.write(func() func() error {
			t.shifts++
			n := t.catalog.index(d.serial)
			return func() error { return t.writer.Remove(context.Background(), n) }
		})
		if !tookEffect {
			return err
		}
		t.catalog.remove(d)
		d.resetArray()
	}
	d.detach()
	return err
}

// pinForWriters keeps the record readable through handles on its files, once it is gone.
func (d *recordDir) pinForWriters() {
	for _, found := range append(slices.Collect(maps.Values(d.children)), d.tree.npy.children[d.name+suffixNpy]) {
		if f, isFile := found.(*file); isFile {
			f.pinForWriters()
		}
	}
}

// Sync on a record directory commits it, if it is changed and complete.
func (f *folder) Sync(Handle, Caller) error {
	d := f.record
	if f.tree.writer == nil || d == nil {
		return nil
	}
	return f.tree.change(f.needs, func() error {
		if f.parent == nil {
			return syscall.ENOENT
		}
		d.inspect()
		return d.obey(d.unit.step(rule.Sync{}))
	})
}
