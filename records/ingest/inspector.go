package ingest

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

// plaquetteTolerance allows for links in single precision, and for a value that was printed with few digits.
const plaquetteTolerance = 1e-6

// A Plaquette is that of a gauge field which was stored.
type Plaquette struct {
	Input string // its name
	Value float64
}

// An inspector looks at one record's links. Bytes in the wrong order give links that are
// not finite, and sites in the wrong order give plausible links with another plaquette.
type inspector struct {
	name     string
	want     *float64
	measured *float64
}

// inspectorOf returns nil if the user wants no inspector.
func (o PutOptions) inspectorOf(name string) *inspector {
	if o.Unguarded && o.Plaquette == nil {
		return nil
	}
	return &inspector{name: name, want: o.Plaquette}
}

var errNoLinks = errs.Invalidf("a plaquette is given, but there is no gauge field in four dimensions to compare it with")

// checkHasLinks refuses a plaquette that there would be nothing to compare with.
func (o PutOptions) checkHasLinks(inputs ...*input) error {
	if o.Plaquette != nil && !slices.ContainsFunc(inputs, func(in *input) bool { return in.inspector.watches(in.Description) }) {
		return errNoLinks
	}
	return nil
}

// watches reports whether a record has links that are to be looked at. A nil inspector watches nothing.
func (i *inspector) watches(d field.Description) bool {
	_, isLinks := field.LinksOf(d)
	return i != nil && isLinks
}

func (i *inspector) result() []Plaquette {
	if i == nil || i.measured == nil {
		return nil
	}
	return []Plaquette{{i.name, *i.measured}}
}

func hasAllRows(d field.Description) bool {
	links, _ := field.LinksOf(d)
	return links.Rows == links.Colors
}

// store measures the links as they pass into the file if they do so whole and in rank order, and otherwise first.
func (i *inspector) store(ctx context.Context, data write.Data, inRankOrder bool, store func(write.Data) error) error {
	if inRankOrder && hasAllRows(data.Source.Description) {
		return i.measure(ctx, data.Source.Description, func(tee io.Writer) error {
			data.Tee = tee
			return store(data)
		})
	}
	if err := i.scan(ctx, data.Source); err != nil {
		return err
	}
	return store(data)
}

// scan measures the links in a pass of its own.
func (i *inspector) scan(ctx context.Context, source field.Source) error {
	links, _ := field.LinksOf(source.Description)
	if whole, err := field.WithRows(source, links.Colors); err == nil {
		source = whole
	}
	return i.measure(ctx, source.Description, func(tee io.Writer) error {
		_, err := write.Scan(ctx, write.Data{Source: source, Tee: tee})
		return err
	})
}

// measure takes the plaquette and compares it. pass must write all the links to the writer that it gets: big-endian, in rank order.
func (i *inspector) measure(ctx context.Context, d field.Description, pass func(io.Writer) error) error {
	room := new(workspace)
	defer room.clear()
	finite := i.finiteOnly(d, binary.BigEndian)
	m, err := newMeter(room, d)
	switch {
	case err != nil && i.want != nil:
		return fmt.Errorf("%s: its plaquette cannot be measured: %w", i.name, err)
	case err != nil:
		report.Notef(ctx, "%s: its plaquette is not measured: %v", i.name, err)
		return pass(finite)
	}
	if err := pass(io.MultiWriter(finite, m)); err != nil {
		return err
	}
	i.measured = new(m.plaquette())
	if i.want != nil && !(math.Abs(*i.measured-*i.want) <= plaquetteTolerance) {
		return errs.Invalidf("%s: expected the plaquette %v, found %.10g, so it is not stored: %v", i.name, *i.want, *i.measured, advice.CheckView)
	}
	return nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// finiteOnly returns a writer that fails on a NaN or an infinity among links. It takes whole words.
func (i *inspector) finiteOnly(d field.Description, order binary.AppendByteOrder) io.Writer {
	if !i.watches(d) {
		return io.Discard
	}
	// Both have every bit of the exponent set, as an infinity does.
	double := binary.NativeEndian.Uint64(order.AppendUint64(nil, math.Float64bits(math.Inf(1))))
	single := binary.NativeEndian.Uint32(order.AppendUint32(nil, math.Float32bits(float32(math.Inf(1)))))
	isDouble := d.Element.Word().Size() == 8
	return writerFunc(func(words []byte) (int, error) {
		if isDouble && anyHasAll(words, double) || !isDouble && anyHasAll(words, single) {
			return 0, errs.Invalidf("%s: some of its links are not finite (NaN or infinite), so it is not stored: %v; to store it all the same, %v",
				i.name, advice.CheckView, advice.SkipVerification)
		}
		return len(words), nil
	})
}

func anyHasAll[Word uint32 | uint64](data []byte, bits Word) bool {
	words := unsafe.Slice((*Word)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(bits)))
	for _, word := range words {
		if word&bits == bits {
			return true
		}
	}
	return false
}
