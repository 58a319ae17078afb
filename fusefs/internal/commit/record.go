package commit

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/fusefs/internal/stage"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// A Folder is a Record's directory.
type Folder interface {
	Path() string
	// Replaced hears that the record has new data, which these parts are now to show.
	Replaced(c *Change, parts ...rule.Part)
	// Removed hears that the directory is to go.
	Removed(c *Change)
}

// NotStored is the Serial of a Record that is not in the file.
const NotStored = -1

// A Record is the Unit of a record's directory.
type Record struct {
	Unit
	Serial int
	View   field.View // in which the committed payload is shown

	engine       *Engine
	folder       Folder
	sum          *lattice.Checksum // of that payload, once it is known
	waitingArray *File             // is to be stored here once record.xml is closed
}

// NewRecord returns a Record that has no Files yet.
func (e *Engine) NewRecord(serial int, folder Folder) *Record {
	r := &Record{Unit: newUnit(rule.Record, serial != NotStored), Serial: serial, View: e.options.View, engine: e, folder: folder}
	r.record = r
	return r
}

// Slot returns the place of one of the four files.
func (r *Record) Slot(part rule.Part) Slot { return Slot{&r.Unit, part} }

// IsStored reports whether the file has the record.
func (r *Record) IsStored() bool { return r.Serial != NotStored }

// IsChanged reports whether the directory differs from what is stored.
func (r *Record) IsChanged() bool { return r.state.Changed() }

// Stored returns the record, in the file as it is now.
func (r *Record) Stored() (*store.Record, error) {
	index, exists := r.engine.Index(r.Serial)
	if !exists || !r.IsStored() {
		return nil, syscall.ENOENT
	}
	return r.engine.File.Record(index), nil
}

// oldDescription returns that of the stored record, or nil if there is none. The Record may be nil.
func (r *Record) oldDescription() *field.Description {
	if r == nil || !r.IsStored() {
		return nil
	}
	stored, _ := r.Stored()
	return &stored.Description
}

// Sync commits the directory, if it is changed and complete.
func (r *Record) Sync(c *Change) error {
	r.inspect(c)
	return r.judge(c, rule.Sync{})
}

// commit stores a directory that the rule has found complete.
func (r *Record) commit(c *Change, newPayload bool) (err error) {
	var texts [rule.Parts][]byte
	for part, f := range r.files {
		// The payload is no text, and record.xml is needed even if it has not changed.
		if part := rule.Part(part); part == rule.XML || part != rule.Payload && f.isStaged() {
			texts[part], err = f.text(c)
		}
		if err != nil {
			return err
		}
	}
	if newPayload {
		err = r.storePayload(c, texts[rule.XML])
	} else {
		err = r.storeXML(c, texts[rule.XML])
	}
	if err != nil {
		return err
	}
	for part, f := range r.files {
		if f.isStaged() {
			f.settle(c, AsWritten{Text: texts[part]})
		}
	}
	return nil
}

// write makes a change to this record, given its place in the file. Unless the record is new, that rewrites the file.
func (r *Record) write(c *Change, change func(ctx context.Context, w *ingest.Writer, index int) error) (tookEffect bool, err error) {
	return c.write(func() call {
		if r.IsStored() {
			r.engine.shifts++
		}
		index, _ := r.engine.Index(r.Serial)
		return func(ctx context.Context, w *ingest.Writer) error { return change(ctx, w, index) }
	})
}

func (r *Record) storeXML(c *Change, text []byte) error {
	stored, err := r.Stored()
	if err != nil {
		return err
	}
	old, err := stored.XML()
	if err != nil || bytes.Equal(old, text) || old == nil && string(text) == ingest.MissingXML {
		return err
	}
	_, err = r.write(c, func(ctx context.Context, w *ingest.Writer, index int) error { return w.SetRecordXML(ctx, index, text) })
	return err
}

// storePayload stores the staged payload as its binx.xml describes it.
func (r *Record) storePayload(c *Change, xml []byte) (err error) {
	payload, binx := r.files[rule.Payload], r.parseBinX(c)
	group := ingest.Group{Description: binx.description, View: binx.view, XML: xml}
	if f := r.files[rule.Checksum]; f.isStaged() {
		group.Checksum = &f.parseChecksum(c).sum
	}
	shown := r.View
	if r.files[rule.BinX].staged != nil {
		shown = binx.view
	}
	if group, err = group.StoredOver(r.oldDescription(), r.engine.options.Read.StoredBasis); err != nil {
		return err
	}
	shown.Basis = cmp.Or(group.View.Basis, shown.Basis)
	wasStaged := payload.staged != nil // or else it came before its binx.xml, and was committed under the old one
	err = payload.stage(c, true)
	if err == nil {
		err = r.store(c, group, payload.staged, shown)
	}
	if err == nil {
		r.folder.Replaced(c, rule.Checksum)
	} else if !wasStaged {
		payload.unstage(c)
	}
	return err
}

// store appends a group, or replaces the record with it. Its data is a staged file.
// The payload is then shown in a view.
func (r *Record) store(c *Change, group ingest.Group, staged *stage.File, shown field.View) error {
	e := r.engine
	group.Date = "" // the Writer gives it today's
	old, _ := r.Stored()
	put := func(ctx context.Context, w *ingest.Writer, index int) error {
		return staged.Lend(func(file *os.File) error {
			if group.File = file; old == nil {
				return w.Append(ctx, group)
			}
			return w.Replace(ctx, index, group)
		})
	}
	tookEffect, err := r.write(c, put)
	if !tookEffect {
		return err
	}
	r.View, r.sum = shown, nil
	if old == nil {
		r.Serial = e.Next
		e.Next++
	} else if e.options.View.Float == 32 && old.Element.Word().Size() > group.Element.Word().Size() {
		// Under that view the user never saw the precision that is now lost.
		report.Notef(e.ctx, "%s was stored as %s, and now is as %s, as it was written", r.folder.Path(), old.Element, group.Element)
	}
	if err != nil {
		// What is staged stays for another try, but nothing else may pass for the old record.
		r.folder.Replaced(c, r.presentParts()...)
	}
	return err
}

func (r *Record) presentParts() (parts []rule.Part) {
	for part, f := range r.files {
		if f != nil {
			parts = append(parts, rule.Part(part))
		}
	}
	return parts
}

// Remove takes the record out of the file, if it is there, and then has its directory removed.
func (r *Record) Remove(c *Change) (err error) {
	if r.IsStored() {
		var tookEffect bool
		tookEffect, err = r.write(c, func(ctx context.Context, w *ingest.Writer, index int) error { return w.Remove(ctx, index) })
		if !tookEffect {
			return err
		}
		r.engine.remove(r.Serial)
	}
	r.folder.Removed(c)
	r.Serial = NotStored
	return err
}
