package records

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/lime"
	"github.com/qiofs/qiofs/records/internal/qio"
)

func TestARecordWhoseChecksumWasCutOffIsDamaged(t *testing.T) {
	eachContainer(t, func(t *testing.T, packaging Packaging) {
		path := create(t, small, packaging, noisyGroup(1, small, Description{Element: dtype.Float64}))
		whole, checksum := must(os.ReadFile(path)), frameOf(open(t, path, Options{}).Record(0), checksumFrame)
		for size := checksum.Offset; size < checksum.End-8; size += 23 {
			cut := save(t, tempPath(t), whole[:size])
			f := open(t, cut, Options{})
			_, err := readAll(f.Record(0), View{})
			wantError(t, err, ErrDamaged, "cut off")
			if f.Damage() == nil {
				t.Errorf("cut at %d, the file counts as sound", size)
			}
			_, err = readAll(open(t, cut, Options{NoVerify: true}).Record(0), View{})
			check(t, err)
		}
	})
}

// messages makes a LIME file with a message for each group of pieces.
func messages(groups ...[]piece) []byte {
	var file bytes.Buffer
	for _, pieces := range groups {
		for n, p := range pieces {
			w := must(lime.Format().NewWriter(&file, frame.Header{Type: p.frameType, Length: int64(len(p.data)), Begins: n == 0, Ends: n == len(pieces)-1}))
			must(w.Write(p.data))
			must(0, w.Close())
		}
	}
	return file.Bytes()
}

func TestRecordsThatNeverHadAChecksumRead(t *testing.T) {
	data := noise(1, 8*576)
	header, record := []piece{headerPiece(small, 0)}, []piece{privatePiece("USQCD_D3_ColorMatrix", "D", 144, 4), {qio.TypeBinary, data}}
	zeros := textPiece(qio.TypeChecksum, "<scidacChecksum><suma>0</suma><sumb>00000000</sumb></scidacChecksum>")
	for name, file := range map[string][]byte{
		"its message ends":        messages(header, record),
		"after one that has":      messages(header, append(slices.Clone(record), sumPiece(data, 576)), record),
		"two zeros stand for one": messages(header, append(slices.Clone(record), zeros)),
		"with a final newline":    append(messages(header, record), '\n'),
		"with a final CR and LF":  append(messages(header, record), '\r', '\n'),
	} {
		f := open(t, save(t, tempPath(t), file), Options{})
		last := f.Record(f.NumRecords() - 1)
		if f.Damage() != nil || last.record.Checkable {
			t.Errorf("%s: the damage is %v, and Checkable is %v", name, f.Damage(), last.record.Checkable)
		}
		wantPayload(t, last, View{ByteOrder: BigEndian}, data)
	}
}

func TestAnAppendFollowsAFinalNewline(t *testing.T) {
	eachContainer(t, func(t *testing.T, packaging Packaging) {
		group := noisyGroup(1, small, Description{Element: dtype.Float64})
		for _, ending := range []string{"\n", "\r\n"} {
			path := create(t, small, packaging, group)
			w := writer(t, save(t, path, append(must(os.ReadFile(path)), ending...)), WriteOptions{Mode: Append})
			check(t, w.Append(group))
			check(t, w.Close())
			wantGroups(t, open(t, path, Options{}), group, group)
		}
	})
}

func TestLinksAreLinksWhateverTheirName(t *testing.T) {
	for name, c := range map[string]struct {
		metadata piece
		colors   int
	}{
		"QDP++ with two colours": {textPiece(qio.TypePrivate, "<datatype>Lattice</datatype><precision>D</precision><colors>2</colors><typesize>64</typesize><datacount>4</datacount>"), 2},
		"nthmc":                  {privatePiece("numpy.ndarray", "D", 144, 4), 3},
		"SIMULATeQCD of 2022":    {privatePiece("SIMULATeQCD_GAUGE_CONF", "IEEE64BIG", 576, 1), 3},
		"su3gauge on SU(4)":      {ildgPiece("su3gauge", "", 64), 4},
		"a label with a suffix":  {ildgPiece("su3gauge#fat", "", 64), 3},
	} {
		t.Run(name, func(t *testing.T) {
			siteSize := 64 * c.colors * c.colors
			data := noise(1, 8*int64(siteSize))
			f := open(t, limeFile(t, headerPiece(small, 0), c.metadata, piece{qio.TypeBinary, data}, sumPiece(data, siteSize)), Options{})
			want := expectation{Field, dtype.Complex128, []int{4, c.colors, c.colors}, data}
			wantRecords(t, f, want)
			wantConversions(t, f, want)
		})
	}
}

func TestARecordWhoseMetadataIsDamagedReadsOnlyUnverified(t *testing.T) {
	data := noise(1, 8*576)
	path := limeFile(t, ildgPiece("su3gauge", "", 32), piece{qio.TypeILDGBinary, data}, sumPiece(data, 576))
	_, err := readAll(open(t, path, Options{}).Record(0), View{})
	wantError(t, err, ErrDamaged, "metadata")
	wantPayload(t, open(t, path, Options{NoVerify: true}).Record(0), View{}, data)
}
