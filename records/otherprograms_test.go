package records

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// withSum is the ILDG data of the small lattice's 8 sites, and its checksum.
func withSum(data []byte) []piece {
	return []piece{{qio.TypeILDGBinary, data}, sumPiece(data, len(data)/8)}
}

func TestGridsILDGInHalfTheDeclaredSizeIsAField(t *testing.T) {
	for _, c := range []struct {
		group         string
		n, rows, bits int
		element       dtype.Type
	}{{"su3gauge", 3, 3, 32, dtype.Complex64}, {"su2gauge", 2, 1, 64, dtype.Complex128}, {"sp4gauge", 4, 2, 64, dtype.Complex128}} {
		data := noise(1, int64(8*c.rows*c.n*c.bits))
		f := open(t, limeFile(t, append([]piece{
			headerPiece(small, 0), privatePiece(fmt.Sprint("GRID_D_LorentzVector4_ColourMatrix", c.n), "D", 16*c.n*c.n, 4),
			ildgPiece(c.group, fmt.Sprintf("<rows>%d</rows>", c.rows), c.bits),
		}, withSum(data)...)...), Options{})
		wantRecords(t, f, expectation{Field, c.element, []int{4, c.rows, c.n}, data})
	}
}

func TestAPrecisionThatContradictsTheLengthIsDamageUntilItIsGiven(t *testing.T) {
	single, double := noise(1, 8*288), noise(2, 8*576)
	for name, c := range map[string]struct {
		metadata []piece
		want     expectation
	}{
		"ILDG says 64":     {[]piece{ildgPiece("su3gauge", "", 64)}, expectation{Field, dtype.Complex64, []int{4, 3, 3}, single}},
		"ILDG says 32":     {[]piece{ildgPiece("su3gauge", "", 32)}, expectation{Field, dtype.Complex128, []int{4, 3, 3}, double}},
		"the XML says F":   {[]piece{headerPiece(small, 0), privatePiece("USQCD_F3_ColorMatrix", "F", 144, 4)}, expectation{Field, dtype.Complex128, []int{4, 3, 3}, double}},
		"the two disagree": {[]piece{privatePiece("USQCD_D3_ColorMatrix", "D", 144, 4), ildgPiece("su3gauge", "", 32)}, expectation{Field, dtype.Complex128, []int{4, 3, 3}, double}},
	} {
		t.Run(name, func(t *testing.T) {
			path := limeFile(t, append(c.metadata, withSum(c.want.data)...)...)
			f := open(t, path, Options{})
			wantError(t, errors.Join(f.Damage()...), ErrDamaged, "size of a word")
			if f.Record(0).Kind != Opaque {
				t.Errorf("it is served as %+v", f.Record(0).Description)
			}
			told := open(t, path, Options{WordSize: c.want.element.Word().Size()})
			wantRecords(t, told, c.want)
			if notes := told.Notes(); len(notes) > 0 {
				t.Errorf("the notes are %q", notes)
			}
		})
	}
}

func TestTheLabelSU3OnAnotherGroupIsNoDamage(t *testing.T) {
	data := noise(1, 8*256)
	pieces := append([]piece{ildgPiece("su3gauge", "", 64)}, withSum(data)...)
	wantRecords(t, open(t, limeFile(t, pieces...), Options{}), expectation{Field, dtype.Complex128, []int{4, 2, 2}, data})
	grid := append([]piece{privatePiece("GRID_D_LorentzVector4_ColourMatrix2", "D", 64, 4)}, pieces...)
	wantRecords(t, open(t, limeFile(t, grid...), Options{}), expectation{Field, dtype.Complex128, []int{4, 2, 2}, data})
}

func TestTheChecksumDecidesBetweenAWrongLzAndAWrongPrecision(t *testing.T) {
	declared, data := lattice.Extents{2, 2, 2, 2}, noise(1, 16*96)
	for _, c := range []struct {
		siteSize int
		options  Options
		extents  lattice.Extents
		element  dtype.Type
	}{
		{192, Options{}, small, dtype.Complex128},
		{96, Options{}, declared, dtype.Complex64},
		{96, Options{Extents: declared, WordSize: 4}, declared, dtype.Complex64},
	} {
		r := open(t, limeFile(t, etmcPiece("propagator", 64, 1, declared), piece{qio.TypeBinary, data}, sumPiece(data, c.siteSize)), c.options).Record(0)
		check(t, r.Check(t.Context(), nil))
		if !slices.Equal(r.Extents, c.extents) || r.Element != c.element || !slices.Equal(r.Shape, []int{4, 3}) {
			t.Errorf("with sites of %d bytes: %+v", c.siteSize, r.Description)
		}
	}
}

func TestGPTsBlankMetadataIsNoDamage(t *testing.T) {
	data := noise(1, 8*576)
	path := limeFile(t, append([]piece{
		textPiece("grid-format", "<FieldMetaData><nd>0</nd><dimension/></FieldMetaData>"), privatePiece("0", "0", 0, 0),
	}, withSum(data)...)...)
	wantRecords(t, open(t, path, Options{}), expectation{Opaque, dtype.Uint8, []int{len(data)}, data})
	wantRecords(t, open(t, path, Options{Extents: small, WordSize: 8}), expectation{Field, dtype.Complex128, []int{4, 3, 3}, data})
}

func TestNotesNameWhatHadNoEffect(t *testing.T) {
	notes := strings.Join(open(t, create(t, small, Packaging{}, mixedGroups()...), Options{Extents: small, WordSize: 4}).Notes(), "\n")
	notes += strings.Join(open(t, limeFile(t, textPiece("pion", "1 2 3")), Options{}).Notes(), "\n")
	for _, word := range []string{"Extents has no effect", "WordSize has no effect", "does not interpret"} {
		if !strings.Contains(notes, word) {
			t.Errorf("no %s in %q", word, notes)
		}
	}
}

func TestSalvageFindsTheRecordsPastABrokenHeader(t *testing.T) {
	for _, packaging := range []Packaging{{}, {Container: DIME}} {
		groups := mixedGroups()
		path := create(t, small, packaging, groups...)
		data := must(os.ReadFile(path))
		clear(data[frameOf(open(t, path, Options{}).Record(1), binaryFrame).Offset:][:12])
		f := open(t, save(t, path, data), Options{Salvage: true})
		if f.NumRecords() != 3 || len(f.Damage()) == 0 {
			t.Fatalf("%d records, and the damage %v", f.NumRecords(), f.Damage())
		}
		for n, g := range slices.Delete(groups, 1, 2) {
			wantPayload(t, f.Record(n), g.View, g.Data)
		}
	}
}

func TestARecordWhoseChecksumIsDestroyedReadsOnlyUnverified(t *testing.T) {
	g := mixedGroups()[0]
	path := create(t, small, Packaging{}, g)
	sum := frameOf(open(t, path, Options{}).Record(0), checksumFrame)
	for _, from := range []int64{sum.Offset, sum.Offset + 144} {
		data := must(os.ReadFile(path))
		clear(data[from:])
		broken := save(t, tempPath(t), data)
		_, err := readAll(open(t, broken, Options{}).Record(0), g.View)
		wantError(t, err, ErrDamaged, "verification off")
		wantPayload(t, open(t, broken, Options{NoVerify: true}).Record(0), g.View, g.Data)
	}
}
