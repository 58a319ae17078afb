package write

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
)

const typeGridFormat = "grid-format"

// inDialect rearranges an entry, which was laid out for QIO, for another reader.
func (e *entry) inDialect(dialect format.Dialect) error {
	switch dialect {
	case format.Grid:
		return e.forGrid()
	case format.Bare:
		e.dropFormats()
		e.Frames = append(e.Frames, format.FrameOf(quark.TypeSolutionFormat, quark.SolutionFormat(8*e.Element.Word().Size(), e.Extents)))
		e.head, e.formats, e.binaryType = nil, nil, qio.TypeBinary
	}
	return nil
}

// dropFormats takes out other programs' formats, which would be taken for the one that describes the data.
func (e *entry) dropFormats() {
	e.Frames = slices.DeleteFunc(slices.Clone(e.Frames), func(f Frame) bool { return qio.RoleOf(f.Type) == qio.RoleFormat })
}

// forGrid follows Grid's ScidacReader. It seeks grid-format, the user's XML, the private
// XML and ildg-binary-data in that order, and passes over whatever lies between them.
func (e *entry) forGrid() (err error) {
	if e.Kind != field.Field && e.Kind != field.Half {
		return errs.Invalidf("Grid reads only whole fields, and this is a %s record", e.Kind)
	}
	header := gridFormat(e.Description)
	if own := slices.IndexFunc(e.Frames, func(f Frame) bool { return strings.TrimPrefix(f.Type, qio.DIMEPrefix) == typeGridFormat }); own >= 0 {
		header, err = e.Frames[own].Bytes()
	}
	e.dropFormats()
	// Grid aborts on a private record that lacks either number. It writes 1 for an index that a field does not have.
	e.Colors, e.Spins = max(e.Colors, 1), max(e.Spins, 1)
	e.head = []text{{typeGridFormat, bytes.TrimRight(header, "\x00")}, {qio.TypeRecordXML, e.XML}, e.private()}
	if e.isILDG() {
		e.formats = nil
	}
	e.binaryType = qio.TypeILDGBinary
	return err
}

// gridFormat returns Grid's FieldMetaData. A plaquette and a link trace of 0 claim nothing.
func gridFormat(d field.Description) []byte {
	var dimensions, boundaries string
	for _, n := range d.Extents {
		dimensions += fmt.Sprintf("<elem>%d</elem>", n)
		boundaries += "<elem>PERIODIC</elem>"
	}
	return fmt.Appendf(nil, `<?xml version="1.0"?>
<FieldMetaData>
  <nd>%d</nd>
  <dimension>%s</dimension>
  <boundary>%s</boundary>
  <data_start>0</data_start>
  <hdr_version></hdr_version>
  <storage_format></storage_format>
  <link_trace>0</link_trace>
  <plaquette>0</plaquette>
  <checksum>0</checksum>
  <scidac_checksuma>0</scidac_checksuma>
  <scidac_checksumb>0</scidac_checksumb>
  <sequence_number>0</sequence_number>
  <data_type></data_type>
  <ensemble_id></ensemble_id>
  <ensemble_label></ensemble_label>
  <ildg_lfn></ildg_lfn>
  <creator></creator>
  <creator_hardware></creator_hardware>
  <creation_date></creation_date>
  <archive_date></archive_date>
  <floating_point>IEEE%dBIG</floating_point>
</FieldMetaData>
`, len(d.Extents), dimensions, boundaries, 8*d.Element.Word().Size())
}
