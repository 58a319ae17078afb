package flat

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report/advice"
)

// NPY is NumPy's file of one array. Its axes are t, z, y, x and then those of a
// site, or for links as PyQUDA saves them, the direction first.
var NPY = define(format.Format{
	Name: "npy", Endings: []string{".npy"}, Types: []string{"npy", "pyquda"},
	Recognise: func(head []byte, _ int64) bool { return npy.Recognise(bytes.NewReader(head)) },
	Doubtful:  true, // an array may hold text
	Writing:   &format.Writing{},
}, parseNPY, writeNPY)

func parseNPY(c *configuration) error {
	h, start, err := npy.ReadHeader(io.NewSectionReader(c.file, 0, c.file.Size()))
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return errs.NotLatticef("%w", err)
	case err != nil:
		return c.refusal(err)
	case slices.Contains(h.Shape, 0):
		return errs.NotLatticef("its array is empty")
	}
	c.addPart("npy-header", start)
	readings, err := c.arrayReadings(h, c.options.Extents)
	if c.summary.UsedExtents = c.options.Extents != nil && readings != nil; err == nil && readings == nil {
		readings, err = c.arrayReadings(h, nil)
	}
	if err == nil {
		err = c.addData("npy-data", readings[0])
	}
	if err == nil && len(readings) > 1 {
		c.reading, err = c.smoother(readings[0], readings[1])
	}
	c.reading.Description = field.WithStoredBasis(c.reading.Description, c.options.StoredBasis)
	return err
}

// arrayReadings returns the ways to take an array that have the given extents, if any are: with the sites first, and as PyQUDA's links.
func (c *configuration) arrayReadings(h npy.Header, given lattice.Extents) (all []reading, _ error) {
	shape := h.Shape
	if given == nil && len(shape) < 4 {
		r, err := arrayReading(h, 0, 0)
		return []reading{r}, err
	}
	isLinks := func(shape []int) bool {
		return h.Element != h.Element.Word() && len(shape) == 3 && shape[0] == 4 && shape[1] == shape[2] && shape[1] > 1
	}
	bySite := len(shape) == 7 && isLinks(shape[4:])
	byDirection := len(shape) == 7 && isLinks(slices.Concat(shape[:1], shape[5:])) && c.options.Type != "npy"
	add := func(first, dimensions int) error {
		r, err := arrayReading(h, first, dimensions)
		if err == nil && (given == nil || slices.Equal(r.Extents, given)) {
			all = append(all, r)
		}
		return err
	}
	if !byDirection || bySite && c.options.Type != "pyquda" {
		if given == nil && !bySite && mayBeEvenOdd(shape) {
			return nil, errs.Invalidf("the shape %v may be that of a code's memory, with the parities apart. If its first axes are t, z, y, x, %v; otherwise %v",
				shape, advice.GiveExtents, advice.PutWithLayout)
		}
		if err := add(0, min(len(shape), cmp.Or(len(given), 4))); err != nil {
			return nil, err
		}
	}
	if byDirection {
		if err := add(1, 4); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// mayBeEvenOdd recognises QUDA's links, fermions and propagators in memory.
func mayBeEvenOdd(shape []int) bool {
	isPropagator := len(shape) == 8 && shape[4] == 4 && shape[5] == 4
	return len(shape) == 8 && shape[0] == 4 && shape[1] == 2 && !isPropagator || shape[0] == 2 && (len(shape) == 7 || len(shape) == 9)
}

// arrayReading takes so many axes, from the first on, for the lattice's. The others make a site.
func arrayReading(h npy.Header, first, dimensions int) (reading, error) {
	d := field.Description{Kind: field.Global, Element: h.Element, Shape: slices.Concat(h.Shape[:first], h.Shape[first+dimensions:])}
	var extents lattice.Extents
	if dimensions > 0 {
		d.Kind, extents = field.Field, slices.Clone(h.Shape[first:first+dimensions])
		slices.Reverse(extents)
		if err := extents.Validate(); err != nil {
			return reading{}, errs.Invalidf("%w", err)
		}
	}
	d, err := field.Completed(d, extents)
	if links, isLinks := field.LinksOf(d); isLinks {
		d = field.DescribeLinks(extents, links.Colors, h.Element, "")
	}
	switch r := (reading{Description: d, bigEndian: h.BigEndian}); {
	case err != nil, first == 0 && (!h.Fortran || len(h.Shape) < 2):
		return r, err
	case !h.Fortran:
		return r.scatter(d.SiteSize()/4, func(x, y, z, t, link int) int64 {
			return int64(link)*extents.Volume() + extents.Rank([]int{x, y, z, t})
		}), nil
	case dimensions != 4:
		return r, errs.Unsupportedf("an array in Fortran order is supported only on a lattice of four dimensions: save np.ascontiguousarray of it")
	default:
		return r.scatter(h.Element.Size(), fortranPlaces(h.Shape, first)), nil
	}
}

// fortranPlaces finds each element where the first axis is the fastest.
func fortranPlaces(shape []int, first int) placing {
	strides := make([]int64, len(shape))
	for axis := range shape {
		strides[axis] = int64(field.Product(shape[:axis]))
	}
	return func(x, y, z, t, element int) (place int64) {
		for axis, n := range slices.Backward(shape) {
			if d := first + 3 - axis; d >= 0 && d < 4 {
				place += int64([4]int{x, y, z, t}[d]) * strides[axis]
			} else {
				place, element = place+int64(element%n)*strides[axis], element/n
			}
		}
		return place
	}
}

// smoother decides between two readings of links. The wrong one joins links that have nothing to do with each other.
func (c *configuration) smoother(bySite, byDirection reading) (reading, error) {
	a, b := bySite.sample(c.file, c.data.Offset).Plaquette, byDirection.sample(c.file, c.data.Offset).Plaquette
	switch {
	case a > b+sampleSpread:
		return bySite, nil
	case b > a+sampleSpread:
		return byDirection, nil
	}
	ask := fmt.Sprintf("%v %s or %s", advice.GiveExtents, bySite.Extents, byDirection.Extents)
	if slices.Equal(bySite.Extents, byDirection.Extents) {
		if g, err := c.measured(bySite); err != nil || g.LinkTrace == 1 && g.Unitarity == 0 { // the unit field reads alike both ways
			return bySite, err
		}
		ask = fmt.Sprintf("%v npy or pyquda", advice.GiveType)
	}
	return bySite, errs.Invalidf("its axes may be t,z,y,x,direction or, as PyQUDA saves links, direction,t,z,y,x, and the plaquette (%.2f or %.2f) does not tell: %s", a, b, ask)
}

// PyQUDANPY is for writing only. NPY reads such a file.
var PyQUDANPY = define(format.Format{Name: "npy-pyquda", Writing: &format.Writing{Fit: fitPyQUDANPY}}, nil, writePyQUDANPY)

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
		one.Storage = lattice.Shifted{Storage: o.Storage, Bytes: direction * one.SiteSize()}
		err = writeSites(ctx, out, int64(len(header))+int64(direction)*one.Size(), one, npyView, func([]byte, int64) {})
	}
	return err
}
