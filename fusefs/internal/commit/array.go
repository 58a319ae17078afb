package commit

import (
	"errors"
	"io"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/records/ingest"
)

var errAwaitsXML = errors.New("waits for its record.xml to be written and closed")

// parseArray reads the header of a staged array, and works out the record that it stands for.
func (f *File) parseArray(c *Change) (ingest.Array, ingest.Group, error) {
	if f.parsed == nil {
		p := new(parsed)
		p.err = f.read(c, func(r *io.SectionReader) (err error) { p.array, err = ingest.ReadArray(r); return err })
		f.parsed = p
	}
	if f.parsed.err != nil {
		return ingest.Array{}, ingest.Group{}, f.parsed.err
	}
	f.parsed.array.StoredBasis = f.engine.options.Read.StoredBasis
	group, err := f.parsed.array.Group(f.engine.File.Extents(), f.engine.options.View, f.entry.Record(false).oldDescription())
	group.Offset = f.parsed.array.Offset
	return f.parsed.array, group, err
}

// commitArray stores the array as the record of its name.
func (f *File) commitArray(c *Change) error {
	// Somebody may have made the directory since the lease was taken.
	r := f.entry.Record(false)
	for ; r != nil && r.lease != c && r.IsBusy(); r = f.entry.Record(false) {
		f.engine.idle.Wait()
	}
	isNew := r == nil
	r = f.entry.Record(true)
	c.Take(&r.Unit)
	err := f.storeArray(c, r)
	if isNew && !r.IsStored() {
		r.folder.Removed(c)
	}
	return err
}

// storeArray stores the array with the record.xml of its directory, and makes that directory show the new record.
func (f *File) storeArray(c *Change, r *Record) error {
	a, group, err := f.parseArray(c)
	xml := r.files[rule.XML]
	switch {
	case err != nil:
		return err
	case r.state.Files[rule.XML].InUse():
		r.waitingArray = f
		return errAwaitsXML
	case xml != nil:
		group.XML, err = xml.text(c)
	}
	as, staged := AsWritten{Header: make([]byte, a.Offset), View: group.View}, f.staged
	var release func() // of what is Kept
	if err == nil {
		err = c.unlocked(func() (err error) {
			if _, err = staged.ReadAt(as.Header, 0); err == nil && a.Fortran {
				as.Kept = staged
				release, err = staged.Hold()
			}
			return err
		})
	}
	if err == nil {
		err = r.store(c, group, staged, f.engine.options.View)
	}
	if err != nil {
		if release != nil {
			c.later(release)
		}
		return err
	}
	r.step(rule.Replaced{})
	renewed := []rule.Part{rule.BinX, rule.Checksum, rule.Payload}
	if xml == nil {
		renewed = append(renewed, rule.XML)
	} else if xml.staged != nil {
		xml.settle(c, AsWritten{Text: group.XML})
	}
	r.folder.Replaced(c, renewed...)
	f.settle(c, as)
	if as.Kept != nil {
		f.engine.kept[f] = release
	}
	return nil
}
