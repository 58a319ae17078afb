package records

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/qio"
)

func ildgPiece(group, rows string, bits int) piece {
	return textPiece(qio.TypeILDGFormat, "\n<?xml version=\"1.0?><ildgFormat><field> %s </field>%s<precision>%d</precision>"+
		"<lx>2</lx><ly>2</ly><lz>1</lz><lt>\n2\n</lt></ildgFormat>", group, rows, bits)
}

func etmcPiece(kind string, bits, flavours int, e lattice.Extents) piece {
	return textPiece("etmc-"+kind+"-format", "<etmcFormat><field>diracFermion</field><precision>%d</precision><flavours>%d</flavours>"+
		"<lx>%d</lx><ly>%d</ly><lz>%d</lz><lt>%d</lt></etmcFormat>", bits, flavours, e[0], e[1], e[2], e[3])
}

// An expectation is what a record must be read as.
type expectation struct {
	kind    Kind
	element dtype.Type
	shape   []int
	data    []byte
}

func wantRecords(t *testing.T, f *File, wants ...expectation) {
	t.Helper()
	if len(f.all()) != len(wants) || f.Damage() != nil {
		t.Fatalf("got %d records and the damage %v, want %d", len(f.all()), f.Damage(), len(wants))
	}
	for n, r := range f.all() {
		want := wants[n]
		if r.Kind != want.kind || r.Element != want.element || !slices.Equal(r.Shape, want.shape) || field.HasSites(r.record.Description) && !slices.Equal(r.Extents, small) {
			t.Fatalf("record %d is %+v (%s), want %s %s %v", n, r.Description, r.Reason, want.kind, want.element, want.shape)
		}
		wantPayload(t, r, littleView, swapped(want.data, want.element.Word().Size()))
	}
}

func wantConversions(t *testing.T, f *File, wants ...expectation) {
	t.Helper()
	for _, packaging := range []Packaging{{}, {Container: DIME}, {Volumes: Multifile, Order: lattice.EvenOdd, Grid: lattice.Extents{2, 1, 1, 1}}} {
		wantRecords(t, open(t, convertFile(t, f, packaging), Options{}), wants...)
	}
}

func TestDialects(t *testing.T) {
	bytesFor := func(siteSize int) []byte { return noise(uint64(siteSize), 8*int64(siteSize)) }
	checked := func(frameType string, data []byte) []piece {
		return []piece{{frameType, data}, sumPiece(data, len(data)/8)}
	}
	up, down, source, gauge := noise(1, 8*192), noise(2, 8*192), bytesFor(96), bytesFor(576)
	info := []piece{
		textPiece("propagator-type", "DiracFermion_Sink"), textPiece("xlf-info", "plaquette = 0.5\n"), textPiece("inverter-info", "solver = CG\n"),
		{"gauge-scidac-checksum-copy", sumPiece(gauge, 576).data},
	}
	fermion := func(data []byte) expectation { return expectation{Field, dtype.Complex128, []int{4, 3}, data} }
	links := func(element dtype.Type, rows, n int) []expectation {
		return []expectation{{Field, element, []int{4, rows, n}, bytesFor(4 * rows * n * element.Size())}}
	}
	quda := func(userXML string) []piece {
		return slices.Concat([]piece{
			headerPiece(small, 0), textPiece(qio.TypeFileXML, "Dummy user file XML"),
			privatePiece("QUDA_FNs4Nc3_ColorSpinorField", "F", 96, 2), textPiece(qio.TypeRecordXML, "%s", userXML),
		}, checked(qio.TypeBinary, up))
	}
	grid := func(precision string, size int) []piece {
		return slices.Concat([]piece{
			textPiece("grid-format", "<FieldMetaData><dimension><elem>2</elem><elem>2</elem><elem>1</elem><elem>2</elem></dimension>"+
				"<floating_point>IEEE64BIG</floating_point></FieldMetaData>"),
			textPiece(qio.TypeRecordXML, "<user/>"), privatePiece("GRID_"+precision+"_Complex", precision, size, 1),
		}, checked(qio.TypeILDGBinary, bytesFor(size)))
	}
	for name, c := range map[string]struct {
		pieces  []piece
		options Options
		wants   []expectation
	}{
		"tmLQCD, two flavours": {
			pieces: slices.Concat(info, []piece{etmcPiece("propagator", 64, 2, small)}, checked(qio.TypeBinary, up), checked(qio.TypeBinary, down)),
			wants:  []expectation{fermion(up), fermion(down)},
		},
		"tmLQCD, lx in lz": {
			pieces: slices.Concat(info, []piece{etmcPiece("propagator", 64, 2, lattice.Extents{2, 2, 2, 2})}, checked(qio.TypeBinary, up), checked(qio.TypeBinary, down)),
			wants:  []expectation{fermion(up), fermion(down)},
		},
		"tmLQCD, with its source": {
			pieces: slices.Concat(info, []piece{etmcPiece("source", 32, 1, small)}, checked(qio.TypeBinary, source),
				[]piece{etmcPiece("propagator", 64, 1, small)}, checked(qio.TypeBinary, up)),
			wants: []expectation{{Field, dtype.Complex64, []int{4, 3}, source}, fermion(up)},
		},
		"tmLQCD, only the gauge field's checksum": {
			pieces: slices.Concat([]piece{etmcPiece("propagator", 64, 1, small), {qio.TypeBinary, up}}, info), wants: []expectation{fermion(up)},
		},
		"QUDA vectors":    {pieces: quda("<subset>full</subset>"), wants: []expectation{{Field, dtype.Complex64, []int{2, 4, 3}, up}}},
		"QUDA one parity": {pieces: quda("<a><subset>parity</subset></a>"), wants: []expectation{{Half, dtype.Complex64, []int{2, 4, 3}, up}}},
		"ILDG, two rows": {
			pieces: append([]piece{ildgPiece("su3gauge", "<rows>2</rows>", 32)}, checked(qio.TypeILDGBinary, bytesFor(192))...), wants: links(dtype.Complex64, 2, 3),
		},
		"ILDG, sp4": {
			pieces: append([]piece{ildgPiece("sp4gauge", "", 64)}, checked(qio.TypeILDGBinary, bytesFor(1024))...), wants: links(dtype.Complex128, 4, 4),
		},
		"ILDG, sp4 in two rows": {
			pieces: append([]piece{ildgPiece("sp4gauge", "<rows>2</rows>", 64)}, checked(qio.TypeILDGBinary, bytesFor(512))...), wants: links(dtype.Complex128, 2, 4),
		},
		"ILDG, nothing else": {pieces: []piece{ildgPiece("", "", 64), {qio.TypeILDGBinary, gauge}}, wants: links(dtype.Complex128, 3, 3)},
		"ILDG, LFN before the checksum": {
			pieces: []piece{ildgPiece("su3gauge", "", 64), {qio.TypeILDGBinary, gauge}, textPiece(qio.TypeLFN, "lfn://a"), sumPiece(gauge, 576)},
			wants:  links(dtype.Complex128, 3, 3),
		},
		"bare, with hints": {
			pieces: []piece{{qio.TypeILDGBinary, gauge}}, options: Options{Extents: small, WordSize: 8}, wants: links(dtype.Complex128, 3, 3),
		},
		"Grid I32_t": {pieces: grid("I32_t", 4), wants: []expectation{{Field, dtype.Int32, nil, bytesFor(4)}}},
		"Grid U32_t": {pieces: grid("U32_t", 4), wants: []expectation{{Field, dtype.Uint32, nil, bytesFor(4)}}},
		"Grid I64_t": {pieces: grid("I64_t", 8), wants: []expectation{{Field, dtype.Int64, nil, bytesFor(8)}}},
		"Grid U64_t": {pieces: grid("U64_t", 8), wants: []expectation{{Field, dtype.Uint64, nil, bytesFor(8)}}},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, limeFile(t, c.pieces...), c.options)
			wantRecords(t, f, c.wants...)
			hasSum := slices.ContainsFunc(c.pieces, func(p piece) bool { return p.frameType == qio.TypeChecksum })
			for _, r := range f.all() {
				if r.record.Checkable != hasSum {
					t.Errorf("record %d: Checkable is %v", r.Number, r.record.Checkable)
				}
			}
			wantConversions(t, f, c.wants...)
		})
	}
}

func TestRowsThatContradictTheLengthAreDamage(t *testing.T) {
	f := open(t, limeFile(t, ildgPiece("su3gauge", "<rows>3</rows>", 64), piece{qio.TypeILDGBinary, noise(1, 8*384)}), Options{})
	wantError(t, errors.Join(f.Damage()...), ErrDamaged, "3 rows", "384 bytes")
}

func TestOpaqueRecordsHideNoOthers(t *testing.T) {
	data := noise(1, 8*192)
	f := open(t, limeFile(t, piece{qio.TypeILDGBinary, data}, etmcPiece("propagator", 64, 1, small),
		piece{"eospinor-binary-data", data}, piece{qio.TypeBinary, data}), Options{})
	opaque, fermion := expectation{Opaque, dtype.Uint8, []int{len(data)}, data}, expectation{Field, dtype.Complex128, []int{4, 3}, data}
	wantRecords(t, f, opaque, opaque, fermion)
	if all := f.all(); !strings.Contains(all[0].Reason, "extents") || !strings.Contains(all[1].Reason, "even-odd") {
		t.Errorf("the reasons are %q and %q", all[0].Reason, all[1].Reason)
	}
	path := tempPath(t)
	_, err := Convert(t.Context(), f, path, ConvertOptions{})
	wantError(t, err, ErrInvalid, "opaque", "Salvage")
	must(Convert(t.Context(), f, path, ConvertOptions{Salvage: true}))
	wantRecords(t, open(t, path, Options{}), fermion)

	misfit := open(t, limeFile(t, piece{qio.TypeILDGBinary, data}), Options{Extents: lattice.Extents{5, 7}, WordSize: 8})
	wantRecords(t, misfit, opaque)
}

func TestSiteShapes(t *testing.T) {
	for _, c := range []struct {
		datatype, precision string
		typesize, datacount int
		element             dtype.Type
		shape               []int
	}{
		{"QDP_F_Real", "F", 4, 1, dtype.Float32, nil},
		{"QLA_D_Real", "D", 8, 3, dtype.Float64, []int{3}},
		{"QDP_Int", "I", 4, 1, dtype.Int32, nil},
		{"QDP_Int", "", 4, 1, dtype.Int32, nil},
		{"USQCD_D_Complex", "D", 16, 1, dtype.Complex128, nil},
		{"USQCD_F3_ColorVector", "F", 24, 1, dtype.Complex64, []int{3}},
		{"QDP_F3_ColorMatrix", "F", 72, 4, dtype.Complex64, []int{4, 3, 3}},
		{"QDP_DN_ColorMatrix", "D", 400, 1, dtype.Complex128, []int{5, 5}},
		{"QUDA_DNc3_GaugeField", "D", 144, 4, dtype.Complex128, []int{4, 3, 3}},
		{"USQCD_D2_DiracFermion", "D", 128, 1, dtype.Complex128, []int{4, 2}},
		{"USQCD_F3_DiracPropagator", "F", 1152, 1, dtype.Complex64, []int{4, 4, 3, 3}},
		{"Lattice", "F", 4, 1, dtype.Float32, nil},
		{"Lattice", "D", 16, 1, dtype.Complex128, nil},
		{"Lattice", "F", 24, 1, dtype.Complex64, []int{3}},
		{"Lattice", "D", 144, 4, dtype.Complex128, []int{4, 3, 3}},
		{"Scalar", "F", 96, 1, dtype.Complex64, []int{4, 3}},
		{"Lattice", "F", 1152, 1, dtype.Complex64, []int{4, 4, 3, 3}},
		{"Lattice", "F", 40, 1, dtype.Float32, []int{10}},
		{"GRID_D_LorentzVector4_ColourMatrix3", "D", 144, 4, dtype.Complex128, []int{4, 3, 3}},
		{"USQCD_F3_ColorMatrix", "F", 24, 2, dtype.Float32, []int{12}},
		{"RandomState", "S", 36, 1, dtype.Float32, []int{9}},
		{"char", "U", 1, 7, dtype.Uint8, []int{7}},
	} {
		t.Run(c.datatype, func(t *testing.T) {
			want := expectation{Field, c.element, c.shape, noise(1, 8*int64(c.typesize*c.datacount))}
			f := open(t, limeFile(t, headerPiece(small, 0), privatePiece(c.datatype, c.precision, c.typesize, c.datacount), piece{qio.TypeBinary, want.data}), Options{})
			wantRecords(t, f, want)
			wantRecords(t, open(t, convertFile(t, f, Packaging{}), Options{}), want)
		})
	}
}

func TestEveryTypeAndShapeComesBack(t *testing.T) {
	var (
		groups []Group
		wants  []expectation
	)
	add := func(d Description) {
		g := noisyGroup(uint64(len(groups)), small, d)
		groups, wants = append(groups, g), append(wants, expectation{d.Kind, d.Element, d.Shape, g.Data})
	}
	for element := range dtype.Complex128 + 1 {
		for _, shape := range [][]int{nil, {1}, {3}, {1, 3}, {2, 5}, {4, 3, 3}, {4, 2, 3}, {2, 1, 2, 3}} {
			add(Description{Element: element, Shape: shape})
			add(Description{Kind: Global, Element: element, Shape: shape})
		}
	}
	add(Description{Element: dtype.Complex64, Shape: []int{4, 3, 3}, Typesize: 1})
	add(Description{Element: dtype.Complex64, Shape: []int{4, 3, 3}, Precision: "I"})
	add(Description{Element: dtype.Complex64, Shape: []int{4, 3, 3}, Datatype: "USQCD_D3_ColorMatrix"})
	add(Description{Element: dtype.Float64, Shape: []int{2}, Datatype: "<a & b>"})
	for _, packaging := range []Packaging{{}, {ILDG: true}} {
		f := open(t, create(t, small, packaging, groups...), Options{})
		wantRecords(t, f, wants...)
		wantConversions(t, f, wants...)
	}
}

func TestBinXIsStoredOnlyWhenNeeded(t *testing.T) {
	f := open(t, create(t, small, Packaging{},
		noisyGroup(1, small, Description{Element: dtype.Complex128, Shape: []int{4, 3, 3}}),
		noisyGroup(2, small, Description{Element: dtype.Complex128, Shape: []int{2, 5}})), Options{})
	if all := f.all(); frameOf(all[0], binxFrame).Exists() || !frameOf(all[1], binxFrame).Exists() || all[0].Datatype != "USQCD_D3_ColorMatrix" {
		t.Errorf("got %+v and %+v", all[0], all[1])
	}
}
