package flat

import (
	"context"
	"slices"

	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
)

var npyWriting = &format.Writing{OneField: true, Create: oneField("npy", writeNPY)}

// PyQUDANPY is for writing only. NPY reads such a file.
var PyQUDANPY = format.Format{
	Name:    "npy-pyquda",
	Writing: &format.Writing{OneField: true, Fit: fitPyQUDANPY, Create: oneField("npy-pyquda", writePyQUDANPY)},
}

var npyView = field.View{ByteOrder: field.LittleEndian}

func writeNPY(ctx context.Context, out *newFile, o format.Output) error {
	shape, err := o.ArrayShape(npyView)
	if err != nil {
		return err
	}
	header := npy.Header{Element: o.Element, Shape: shape}.Marshal()
	if _, err := out.WriteAt(header, 0); err != nil {
		return err
	}
	return writeSites(ctx, out, int64(len(header)), o.Source, npyView, func([]byte, int64) {})
}

func fitPyQUDANPY(d field.Description) error {
	links, _ := field.LinksOf(d)
	_, err := linksOf(d, links.Colors)
	return err
}

func writePyQUDANPY(ctx context.Context, out *newFile, o format.Output) error {
	e := o.Extents
	header := npy.Header{Element: o.Element, Shape: slices.Concat([]int{4, e[3], e[2], e[1], e[0]}, o.Shape[1:])}.Marshal()
	_, err := out.WriteAt(header, 0)
	for direction := 0; direction < 4 && err == nil; direction++ {
		one := field.Source{Description: field.Description{Extents: e, Element: o.Element, Shape: o.Shape[1:]}, BigEndian: o.BigEndian}
		one.Storage = oneLink{o.Storage, direction * one.SiteSize()}
		err = writeSites(ctx, out, int64(len(header))+int64(direction)*one.Size(), one, npyView, func([]byte, int64) {})
	}
	return err
}

// oneLink is Storage for the part of each site from skip on.
type oneLink struct {
	sites lattice.Storage
	skip  int
}

func (l oneLink) Fetch(dst []byte, m lattice.Move) {
	m.Skip += l.skip
	l.sites.Fetch(dst, m)
}
