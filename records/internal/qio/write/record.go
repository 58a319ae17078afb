package write

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/packing"
)

// A Record is a record to be written. Its data comes from Open if that is set, and otherwise from Source.
type Record struct {
	// Description is completed for the file's extents. It takes the place of the Source's own.
	field.Description
	// XML is the user's metadata, as it is to be stored; nil means MissingXML. See [CheckText].
	XML []byte

	Source field.Source
	// Stored, if it exists, has the bytes of Source as a single file stores them.
	// Where it can, the kernel then copies them, and Source only gives the checksum.
	Stored disk.Span
	// Open gives the data only when its turn comes, by calling store. Its error vetoes the
	// record. inRankOrder says whether the Data may have a Stream and a Tee.
	Open func(ctx context.Context, inRankOrder bool, store func(Data) error) error

	// Checksum, if not nil, must be that of the data, or the error is errs.ErrChecksum.
	Checksum *lattice.Checksum
	// Confirm, if not nil, is given the checksum of the data, and may veto the record.
	Confirm func(lattice.Checksum) error

	// ILDG, if not nil, gives a gauge field in LIME its ILDG records, whatever the Packaging says.
	ILDG *ILDG
	// Frames are other programs' physical records. They follow the user's XML, where QIO's reader skips them.
	Frames []Frame
}

// ILDG is what a gauge field's ILDG records say beyond its Description. Either part may be empty.
type ILDG = format.ILDG

// A Frame is a physical record that is stored as it is.
type Frame = format.Frame

// A text is a frame of metadata. A NUL is added to it.
type text struct {
	Type string
	Data []byte
}

// An entry is a record that has been checked against its file, and is ready to be encoded.
type entry struct {
	Record
	// The frames in order are: head, the Record's Frames, formats, the binary data and the checksum.
	head, formats []text
	binaryType    string
	// lengths are the bytes of the binary data in each volume. Global data is in the master only.
	lengths []int64
	packed  bool             // it takes the place of one of MILC's packed eigenvectors
	sum     lattice.Checksum // of the data, once that is written
}

func (e *entry) isILDG() bool { return e.binaryType == qio.TypeILDGBinary }

// entryOf checks a record against the file, and makes the texts that describe it.
func (t *target) entryOf(r Record) (_ *entry, err error) {
	if r.Kind == field.Opaque {
		return nil, errs.Invalidf("opaque records cannot be written")
	}
	if r.Description, err = field.Completed(r.Description, t.extents); err != nil {
		return nil, err
	}
	if r.XML == nil {
		r.XML = []byte(MissingXML)
	}
	e := &entry{Record: r, binaryType: qio.TypeBinary}
	if e.lengths, err = t.lengthsOf(r.Description); err != nil {
		return nil, err
	}
	e.head = []text{e.private(), {qio.TypeRecordXML, r.XML}}
	if ildg := t.ildgFor(r); ildg != nil {
		e.binaryType, e.formats = qio.TypeILDGBinary, ildgTexts(ildg, r.Description)
	} else if t.packaging.Container == packing.DIME || field.NeedsBinX(r.Description) {
		binx, err := t.binxOf(e)
		if err != nil {
			return nil, err
		}
		e.formats = []text{{qio.TypeBinX, binx}}
	}
	return e, e.inDialect(t.dialect)
}

func (e *entry) private() text {
	private := field.Private(e.Description)
	private.Date = cmp.Or(private.Date, time.Now().UTC().Format(time.ANSIC)+" UTC")
	return text{qio.TypePrivate, private.Marshal()}
}

// binxOf describes the bytes that the master holds.
func (t *target) binxOf(e *entry) ([]byte, error) {
	if t.isListed(e.Description) {
		return field.ListedBinX(e.Description, e.lengths[0]/int64(e.SiteSize())), nil
	}
	return e.BinX(field.StoredView)
}

// ildgFor returns nil if the record is to have no ILDG records.
func (t *target) ildgFor(r Record) *ILDG {
	p := t.packaging
	if p.Container == packing.DIME || !field.FitsILDG(r.Description) {
		return nil
	}
	if !p.WantsILDG() {
		return r.ILDG
	}
	// Grid cannot read ILDG without an LFN.
	given := cmp.Or(r.ILDG, &ILDG{})
	return &ILDG{Field: given.Field, LFN: cmp.Or(p.LFN, given.LFN, "lfn://"+filepath.Base(t.name))}
}

func ildgTexts(i *ILDG, d field.Description) []text {
	rows, colors := d.Shape[1], d.Shape[2]
	name := cmp.Or(i.Field, fmt.Sprintf("%s%dgauge", cmp.Or(d.Gauge, "su"), colors))
	format := scidac.Format{Dims: d.Extents, WordSize: d.Element.Word().Size(), Field: name}
	if rows != colors {
		format.Rows = rows
	}
	texts := []text{{qio.TypeILDGFormat, format.MarshalILDG()}}
	if i.LFN != "" {
		texts = append(texts, text{qio.TypeLFN, []byte(i.LFN)})
	}
	return texts
}

// CompareSums fails with errs.ErrChecksum unless a payload has the checksum that came with it.
func CompareSums(want, got lattice.Checksum) error {
	if got != want {
		return fmt.Errorf("%w: expected %s, but the payload gives %s", errs.ErrChecksum, want, got)
	}
	return nil
}

func checksumText(sum lattice.Checksum) text {
	return text{qio.TypeChecksum, scidac.Checksum(sum).Marshal()}
}
