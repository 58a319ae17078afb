package qio

import (
	"bytes"
	"slices"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
)

// MissingXML stands in for user metadata that was never given.
const MissingXML = `<?xml version="1.0" encoding="UTF-8"?><info>No user metadata is stored.</info>`

// Carried implements format.Index.
func (f *File) Carried() format.CarriedFile {
	c := format.CarriedFile{XML: userText(f.FileXML()), FrameTypes: map[string]bool{}}
	for n := range f.Master().NumFrames() {
		if f.isForeign(n) {
			c.FrameTypes[f.Master().Frame(n).Type] = true
		}
	}
	return c
}

// Carried implements format.Record.
func (r *Record) Carried() format.Carried {
	c := format.Carried{Metadata: format.Metadata{XML: userText(r.Frame(r.group.XML)), ILDG: r.ildg(), Frames: r.foreignFrames()}}
	if r.file.Sites() == nil || !field.HasSites(r.Heading().Description) {
		c.Binary = r.Frame(r.group.Binary)
	}
	return c
}

// userText keeps what follows an inner NUL too, which Span.Text would cut.
func userText(s disk.Span) []byte {
	if !s.Exists() || string(s.Text()) == MissingXML {
		return nil
	}
	return bytes.TrimSuffix(s.All(), []byte{0})
}

func (r *Record) ildg() *format.ILDG {
	if own := r.Frame(r.group.Governing); own.Exists() && RoleOf(own.Type) == RoleILDGFormat {
		parsed, _ := scidac.ParseFormat(own.Text()) // it was sound when the record was indexed
		return &format.ILDG{Field: parsed.Field, LFN: string(r.LFN())}
	}
	if lfn := r.LFN(); lfn != nil {
		return &format.ILDG{LFN: string(lfn)}
	}
	return nil
}

func (f *File) isForeign(n int) bool {
	role := f.Master().Role(n)
	// The first QIO ended its files with an empty frame that has no type.
	return (role == RoleOther || role == RoleFormat) && f.Master().Frame(n).Type != ""
}

// end returns the number of the frame that follows the record's own.
func (r *Record) end() int { return int(max(r.group.Binary, r.group.Checksum)) + 1 }

// foreignFrames returns other programs' frames from the end of the record before
// to the end of this one. The last record also takes those that end the file.
func (r *Record) foreignFrames() (frames []format.Frame) {
	master, first, end := r.file.Master(), 0, r.end()
	if r.number > 0 {
		first = r.file.At(r.number - 1).end()
	}
	// Any other frame there begins a record that was lost.
	for r.number == r.file.NumRecords()-1 && end < master.NumFrames() && (master.Role(end) == RoleOther || master.Role(end) == RoleLFN) {
		end++
	}
	// A format describes the next data, so only the last one before the data holds.
	described := false
	for at := end - 1; at >= first; at-- {
		isFormat := master.Role(at) == RoleFormat
		if r.file.isForeign(at) && (!isFormat || !described && at < int(r.group.Binary)) {
			span := master.Frame(at)
			frames, described = append(frames, format.Frame{Type: span.Type, Data: span.Open(span.File)}), described || isFormat
		}
	}
	slices.Reverse(frames)
	return frames
}
