package records

import (
	"context"
	"reflect"
	"unsafe"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
)

// Number is the Go types of a payload's elements.
type Number interface {
	uint8 | int8 | uint16 | int16 | uint32 | int32 | uint64 | int64 | float32 | float64 | complex64 | complex128
}

func elementOf[T Number]() (element dtype.Type) {
	for element.String() != reflect.TypeFor[T]().Name() {
		element++
	}
	return element
}

func bytesOf[T Number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*elementOf[T]().Size())
}

// hostView is the view of a typed slice.
func hostView(view View) View {
	view.ByteOrder = HostEndian
	return view
}

// shownAs describes a record in a view, if it can be read as T. Complex data may be read as its words.
func shownAs[T Number](r *Record, view field.View) (field.Description, error) {
	shown, err := r.record.In(view)
	if err != nil {
		return shown, r.record.Wrap(err)
	}
	if element := elementOf[T](); element != shown.Element && element != shown.Element.Word() {
		return shown, r.record.Wrap(errs.Invalidf("it holds %s, not %s", shown.Element, element))
	}
	return shown, nil
}

// Read returns a whole record, verified: a field as the view arranges it, or
// the scalars of a Global record. T must be of the view's precision. The view's
// byte order is ignored.
func Read[T Number](r *Record, view View) ([]T, error) {
	if _, err := shownAs[T](r, field.View(view)); err != nil {
		return nil, err
	}
	p, err := r.record.Payload(field.View(hostView(view)))
	if err != nil {
		return nil, err
	}
	values := make([]T, p.Size()/int64(elementOf[T]().Size()))
	if err := p.DraftInto(context.Background(), bytesOf(values)); err != nil {
		return nil, err
	}
	return values, nil
}

// ReadFields is Read for an array of fields, which the file interleaves site by
// site. It returns a slice for each of the record's Datacount fields or, if the
// view has a Layout, for each direction of a gauge field in that layout's order.
func ReadFields[T Number](r *Record, view View) ([][]T, error) {
	shown, err := shownAs[T](r, field.View(view))
	if err != nil {
		return nil, err
	}
	length, count := shown.SiteSize()/elementOf[T]().Size(), shown.Datacount
	if view.Layout != "" {
		count = field.Fields(shown)
	}
	if count == 0 || length%count != 0 {
		return nil, r.record.Wrap(errs.Invalidf("its sites of %d numbers do not split into %d fields", length, count))
	}
	fields, item := make([][]T, count), length/count
	for i := range fields {
		fields[i] = make([]T, 0, field.Sites(shown)*int64(item))
	}
	if err := ReadSites(r, view, Serial, func(_ []int, site []T) {
		for i := range fields {
			fields[i] = append(fields[i], site[i*item:][:item]...)
		}
	}); err != nil {
		return nil, err
	}
	return fields, nil
}
