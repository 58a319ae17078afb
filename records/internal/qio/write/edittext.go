package write

import (
	"context"
	"fmt"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// SetFileXML replaces the user's file metadata, or adds it to a file that has none.
func (w *Writer) SetFileXML(ctx context.Context, xml []byte) error {
	xml, err := CheckText(xml)
	if err != nil {
		return err
	}
	return w.editText(ctx, func(e *edit) error {
		master := w.file.Master()
		w.putText(e, int32(master.Find(qio.RoleFileXML)), int32(master.Find(qio.RolePrivateFile)+1), text{qio.TypeFileXML, xml})
		return nil
	})
}

// SetRecordXML replaces the user's metadata of record n, or adds it to a record that has none.
func (w *Writer) SetRecordXML(ctx context.Context, n int, xml []byte) error {
	xml, err := CheckText(xml)
	if err != nil {
		return err
	}
	return w.editText(ctx, func(e *edit) error {
		if err := w.checkNumber(n); err != nil {
			return err
		}
		w.putRecordXML(e, w.file.At(n).Group(), xml)
		return nil
	})
}

// SetRaw replaces the data of a frame that qiofs does not interpret with exactly these bytes.
func (w *Writer) SetRaw(ctx context.Context, n int, data []byte) error {
	return w.editText(ctx, func(e *edit) error {
		switch {
		case n < 0 || n >= w.file.RawCount():
			return errs.Invalidf("%s: there is no physical record %d", w.name, n)
		case !w.file.RawEditable(n):
			return errs.Invalidf("%s: physical record %d, of type %q, cannot be edited by itself: only text that qiofs does not interpret can",
				w.name, n, w.file.Raw(n).Type)
		case len(data) >= qio.MaxText:
			return errs.Invalidf("the text has %d bytes, but the limit is 64 MiB", len(data))
		}
		h := w.file.Master().Frame(n).Header
		e.replace(int32(n), func(o *output) error { return o.master().bytes(h, data) })
		return nil
	})
}

// editText is for edits that leave every payload. Some programs say in the user's
// text what their records are, so such an edit may still change what one means.
func (w *Writer) editText(ctx context.Context, plan func(*edit) error) error {
	return w.edit(ctx, func(e *edit) error {
		e.check = func(edited *qio.File) error {
			if edited.NumRecords() != w.file.NumRecords() {
				return errs.Invalidf("the change is refused, as it would alter the number of records")
			}
			for n := range edited.NumRecords() {
				before, after := w.file.At(n).Heading(), edited.At(n).Heading()
				if !sameLayout(before.Description, after.Description) {
					e.warnings = append(e.warnings, fmt.Sprintf("the old text said what the data is: record %d was shown as %s, and now is as %s",
						n, before.Kind, after.Kind))
					break
				}
			}
			return nil
		}
		return plan(e)
	})
}

func (s *state) checkNumber(n int) error {
	if n < 0 || n >= s.file.NumRecords() {
		return fmt.Errorf("%s: %w", s.name, errs.NoRecord(n, s.file.NumRecords()))
	}
	return nil
}

// putRecordXML adds a missing text where QIO's reader expects it, or else just before the data.
func (s *state) putRecordXML(e *edit, g qio.Group, xml []byte) {
	place := g.Binary
	if g.Private != qio.Absent {
		place = g.Private + 1
	}
	s.putText(e, g.XML, place, text{qio.TypeRecordXML, xml})
}

// putText replaces the text of frame n. If that is absent, it adds a frame before the one numbered place.
func (s *state) putText(e *edit, n, place int32, t text) {
	master := s.file.Master()
	if n != qio.Absent {
		h := master.Frame(int(n)).Header
		e.replace(n, func(o *output) error { return o.master().bytes(h, t.Data, nul) })
		return
	}
	// Between two messages, it is one of its own.
	alone := place == 0 || master.Frame(int(place)-1).Ends
	e.insertBefore(place, func(o *output) error {
		return o.master().bytes(frame.Header{Type: o.master().header(t.Type, 0, alone).Type, Begins: alone, Ends: alone}, t.Data, nul)
	})
}
