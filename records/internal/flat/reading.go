package flat

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/measure"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/system/fault"
)

// maxColors is the most that a file's size may tell.
const maxColors = 32

// A reading is one way to take the bytes after a header.
type reading struct {
	field.Description // with whole links
	bigEndian         bool
	// rows is how many of a link's rows are stored, if not all are.
	rows int
	// arrange, if not nil, makes sites in rank order out of the file's units of unit bytes.
	arrange func(units lattice.Storage) lattice.Storage
	unit    int
}

// linksReading is for whole links in rank order.
func linksReading(extents lattice.Extents, colors, wordSize int, bigEndian bool) reading {
	element := dtype.Complex64
	if wordSize == 8 {
		element = dtype.Complex128
	}
	return reading{Description: field.DescribeLinks(extents, colors, element, ""), bigEndian: bigEndian}
}

func (r reading) wordSize() int { return r.Element.Word().Size() }

// otherWordSize gives 8 for 4, and 4 for 8.
func otherWordSize(size int) int { return 4 + 8 - size }

// asStored describes the sites before their rows are rebuilt.
func (r reading) asStored() field.Description {
	d := r.Description
	if r.rows > 0 {
		d.Shape, d.Typesize = []int{4, r.rows, d.Shape[2]}, d.Typesize/d.Shape[1]*r.rows
	}
	return d
}

func (r reading) size() int64   { return r.asStored().Size() }
func (r reading) unitSize() int { return cmp.Or(r.unit, r.asStored().SiteSize()) }

func (r reading) source(parts []lattice.Storage) field.Source {
	source := field.Source{Description: r.asStored(), Storage: parts[0], BigEndian: r.bigEndian}
	if r.arrange != nil {
		source.Storage = r.arrange(parts[0])
	}
	if r.rows > 0 {
		source, _ = field.WithRows(source, r.Shape[2]) // SU(N) has the rule
		source.Description = r.Description
	}
	return source
}

// input is for a look at the links that begin at start, before anything is verified.
func (r reading) input(file *disk.Contents, start int64) measure.Input {
	return measure.Input{Source: r.source([]lattice.Storage{disk.SpanOf(file, "", start, r.size()).Storage(r.unitSize())})}
}

// sample measures a few of the links that begin at start.
func (r reading) sample(file *disk.Contents, start int64) measure.Sample {
	sample, err := measure.SampleOf(r.input(file, start))
	if err != nil {
		fault.Raise(err)
	}
	return sample
}

// measured takes a pass over all the links, which is no part of a task's progress.
func (c *configuration) measured(r reading) (measure.Gauge, error) {
	return measure.Links(report.Counting(cmp.Or(c.options.Context, context.Background()), nil), r.input(c.file, c.data.Offset))
}

// linkReadings returns every way in which links of any N, with all rows or all
// but one, fill the file from start on. Those with the first word size come first.
func (c *configuration) linkReadings(start int64, extents lattice.Extents, bigEndian bool, wordSizes ...int) (all []reading) {
	for _, wordSize := range wordSizes {
		for colors := 2; colors <= maxColors; colors++ {
			r := linksReading(extents, colors, wordSize, bigEndian)
			for _, r.rows = range []int{0, colors - 1} {
				if c.fits(start + r.size()) {
					all = append(all, r)
				}
			}
		}
	}
	return all
}

// confirmed returns the reading that a file's size suggests against its header. Unitary
// links or the checksum must bear that out, for a cut file can have any size. But the checksum
// holds under wrong extents too, so it does not count if the links begin as the header states.
func (c *configuration) confirmed(readings []reading, stated reading, start int64) (reading, bool) {
	if i := slices.IndexFunc(readings, func(r reading) bool { return r.sample(c.file, start).Unitary }); i >= 0 {
		return readings[i], true
	}
	if len(readings) > 0 && !isUnit(stated.firstRow(c.file, start)) && sumsUp(disk.SpanOf(c.file, "", start, readings[0].size()), c.digest) {
		return readings[0], true
	}
	return reading{}, false
}

// firstRow returns the length of the first row of the links that begin at start.
func (r reading) firstRow(file *disk.Contents, start int64) (length float64) {
	row := disk.SpanOf(file, "", start, min(int64(r.Shape[2]*r.Element.Size()), (file.Size()-start)&^7))
	for _, x := range numbersIn(row.All(), r.wordSize(), r.bigEndian) {
		length = math.Hypot(length, x)
	}
	return length
}

func isUnit(length float64) bool { return math.Abs(length-1) < measure.UnitarityTolerance }

// sumsUp reads all the data, and reports whether it has a checksum that holds.
func sumsUp(data disk.Span, digest format.Digest) bool {
	return digest.Check(format.Total(digest, data)) == nil
}

// beginsLikeLinks reports whether the first words of data have the sizes that a link's numbers have.
// In the wrong byte order they hardly ever do.
func beginsLikeLinks(data []byte, wordSize int, bigEndian bool) bool {
	const words = 16
	return !slices.ContainsFunc(numbersIn(data[:min(words, len(data)/wordSize)*wordSize], wordSize, bigEndian), func(x float64) bool {
		return x != 0 && !(math.Abs(x) > 1e-30 && math.Abs(x) < 100)
	})
}

func numbersIn(data []byte, wordSize int, bigEndian bool) (numbers []float64) {
	order := map[bool]binary.ByteOrder{false: binary.LittleEndian, true: binary.BigEndian}[bigEndian]
	for word := range slices.Chunk(data, wordSize) {
		if wordSize == 8 {
			numbers = append(numbers, math.Float64frombits(order.Uint64(word)))
		} else {
			numbers = append(numbers, float64(math.Float32frombits(order.Uint32(word))))
		}
	}
	return numbers
}
