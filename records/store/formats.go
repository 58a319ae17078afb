package store

import (
	"errors"
	"fmt"
	"io"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/flat"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/report/advice"
)

// Table is every kind of file that is read or written. The first that recognises
// a file has it, so those without a magic number come last.
var Table = []format.Format{
	{Name: "lime", Endings: []string{".lime", ".scidac", ".ildg"}, Recognise: qio.IsLIME, Open: qio.Open, Writing: write.LIME},
	{Name: "dime", Endings: []string{".dime"}, Recognise: qio.IsDIME, Open: qio.Open, Writing: write.DIME},
	flat.NERSC,
	flat.MILC,
	flat.NPY,
	flat.PyQUDANPY,
	flat.HiRep,
	flat.OpenQCDSpinor,
	flat.OpenQCD,
	flat.OpenQCDPart,
}

// GaugeType is the Type for links that nothing names as such.
const GaugeType = "gauge"

// Types returns the values that Options.Type may have.
func Types() []string {
	types := []string{GaugeType}
	for _, f := range Table {
		types = append(types, f.Types...)
	}
	return types
}

// Recognise tells a file's format by its contents, never by its name. It reads only the first format.HeadSize bytes.
func (o Options) Recognise(file *disk.Contents) (format.Format, error) {
	head := make([]byte, format.HeadSize)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return format.Format{}, err
	}
	if head = head[:n]; n == 0 {
		return format.Format{}, fmt.Errorf("%s: %w: it is empty", file.Path, errs.ErrNotQIO)
	}
	// The first bytes of a link can look like DIME's header, which has only a few fixed bits.
	if o.Type == GaugeType && flat.Headerless.Recognise(head, file.Size()) {
		return flat.Headerless, nil
	}
	for _, f := range Table {
		if f.Recognise != nil && f.Recognise(head, file.Size()) {
			return f, nil
		}
	}
	wayOut := fmt.Sprintf("If it holds links with no header, %v", advice.DescribeLinks)
	if o.Type == GaugeType {
		wayOut = "Nor is it links with no header, as its numbers are not unitary in either byte order"
	}
	return format.Format{}, fmt.Errorf("%s: %w: it begins with %q, and not as a SciDAC or ILDG, NERSC, MILC, openQCD, HiRep or NumPy file does. %s",
		file.Path, errs.ErrNotQIO, head[:min(n, 4)], wayOut)
}
