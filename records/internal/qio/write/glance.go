package write

import (
	"iter"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report/advice"
)

// A Glance reads the sealed frames of one volume, as far as they are sound. An
// index would open every volume of a set, which each process of a job cannot afford.
type Glance struct {
	file      *disk.Contents
	container packing.Container
}

// GlanceAt opens a LIME or DIME file as the file server has it now.
func GlanceAt(path string) (*Glance, error) {
	disk.Refresh(path)
	file, err := disk.OpenContents(path)
	if err != nil {
		return nil, err
	}
	head := make([]byte, 4)
	switch n, _ := file.ReadAt(head, 0); { // a file that cannot be read is not recognised
	case qio.IsLIME(head[:n], 0):
		return &Glance{file, packing.LIME}, nil
	case qio.IsDIME(head[:n], 0):
		return &Glance{file, packing.DIME}, nil
	}
	file.Close()
	return nil, errs.NotLatticef("%s: only LIME and DIME files can be changed: to make one, %v", path, advice.Convert)
}

// Close closes the volume.
func (g *Glance) Close() { g.file.Close() }

// Rest gives up the descriptor, for a caller that has thousands of volumes open.
func (g *Glance) Rest() { g.file.CloseDescriptor() }

func (g *Glance) frames() iter.Seq2[qio.Role, disk.Span] {
	return func(yield func(qio.Role, disk.Span) bool) {
		reader := frame.NewReader(framing(g.container, 0), disk.NewWindow(g.file), g.file.Size())
		for f, err := reader.Next(); err == nil && yield(qio.RoleOf(f.Type), disk.Span{Frame: f, File: g.file}); {
			f, err = reader.Next()
		}
	}
}

// textOf returns nil for a text that cannot be read.
func textOf(s disk.Span) (text []byte) {
	if s.Length < qio.MaxText {
		_ = disk.Guard(func() error { text = s.Text(); return nil })
	}
	return text
}

// Header returns what a master says before its first record. The extents are nil if it gives none there.
func (g *Glance) Header() (extents lattice.Extents, p packing.Packaging) {
	p.Container = g.container
	for role, span := range g.frames() {
		switch role {
		case qio.RolePrivateFile:
			header, _ := scidac.ParseFile(textOf(span)) // the writer's index refuses a bad one
			extents, p.Volumes = header.Dims, packing.Volumes(min(header.VolumeFormat, int(packing.Partfile)))
		case qio.RoleSiteList:
			p.Native = true
		case qio.RoleBinary:
			return extents, p
		}
	}
	return extents, p
}

// A Found record is known by its number, and by its place among the records that every volume of a set has.
type Found struct {
	scidac.Record
	Number, Listed int
	checksum       disk.Span
}

// Sum returns the record's stored checksum, while its Glance is open.
func (f Found) Sum() lattice.Checksum {
	sum, _ := scidac.ParseChecksum(textOf(f.checksum)) // a bad one matches no other
	return lattice.Checksum(sum)
}

// Find returns the last record that is wanted, or nil.
func (g *Glance) Find(wanted func(Found) bool) (found *Found) {
	var next, last Found
	for role, span := range g.frames() {
		switch role {
		case qio.RolePrivate:
			next.Record, _ = scidac.ParseRecord(textOf(span)) // a bad one names no job
		case qio.RoleBinary:
			if last = next; wanted(last) {
				found = new(last)
			}
			if next.Type != scidac.Global {
				next.Listed++
			}
			next.Record, next.Number = scidac.Record{}, next.Number+1
		case qio.RoleChecksum:
			if last.checksum = span; wanted(last) {
				found = new(last)
			}
		}
	}
	return found
}

// Binary returns the volume's n-th frame of binary data, or the zero Span.
func (g *Glance) Binary(n int) disk.Span {
	for role, span := range g.frames() {
		if role != qio.RoleBinary {
			continue
		}
		if n == 0 {
			return span
		}
		n--
	}
	return disk.Span{}
}
