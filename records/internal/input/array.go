package input

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/system/fault"
)

// An array is the header of an .npy file.
type array struct {
	npy.Header
	size int64
}

// readArrayHeader returns nil for a file that is no array, by its contents and by its name.
func readArrayHeader(path string) (*array, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if !npy.Recognise(file) && !strings.EqualFold(filepath.Ext(path), ".npy") {
		return nil, nil
	}
	header, size, err := npy.ReadHeader(file)
	if err != nil {
		return nil, errs.Invalidf("%w", err)
	}
	return &array{header, size}, nil
}

func (r *Record) headerSize() int64 {
	if r.array == nil {
		return 0
	}
	return r.array.size
}

// describeArray takes the element and its byte order from the header, and the order of sites from the view.
func (r *Resolver) describeArray(record *Record, view field.View) error {
	view.Float, view.ByteOrder = 0, field.LittleEndian
	if record.array.BigEndian {
		view.ByteOrder = field.BigEndian
	}
	describe := field.DescribeArray
	if r.OneNode && view.Grid != nil {
		describe = describeNodeArray
	}
	d, err := describe(r.Extents, view, record.array.Element, record.array.Shape)
	if err != nil {
		return err
	}
	return record.describe(d, view)
}

// describeNodeArray describes a field by the array of one node, which has the shape of a lattice that is just its block.
func describeNodeArray(extents lattice.Extents, view field.View, element dtype.Type, shape []int) (field.Description, error) {
	layout, err := lattice.NewLayout(extents, view.Grid, lattice.Lex)
	if err != nil {
		return field.Description{}, errs.Invalidf("%w", err)
	}
	view.Grid = nil
	d, err := field.DescribeArray(layout.Local(), view, element, shape)
	if err != nil {
		return d, fmt.Errorf("as one node's part: %w", err)
	}
	d.Extents = extents
	return d, nil
}

// inCOrder streams a Fortran-ordered array with its last axis fastest. Closing the result ends the work.
func (a *array) inCOrder(file *os.File, size int64) (io.ReadCloser, error) {
	mapped, err := unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return nil, fmt.Errorf("it cannot be mapped (%w), which Fortran order needs: save it in C order, with np.ascontiguousarray", err)
	}
	transposed, pipe := io.Pipe()
	go func() {
		err := fault.Guard(func() error { return a.WriteCOrder(pipe, mapped[a.size:]) })
		_ = unix.Munmap(mapped) // it was mapped just above
		pipe.CloseWithError(err)
	}()
	return transposed, nil
}

// isTransposed is false where both orders are the same, as for an array with one long axis.
func (a *array) isTransposed() bool {
	if a == nil || !a.Fortran {
		return false
	}
	long := 0
	for _, extent := range a.Shape {
		if extent > 1 {
			long++
		}
	}
	return long > 1
}
