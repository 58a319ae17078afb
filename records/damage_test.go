package records

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// A victim is a file of several records, and where they lie.
type victim struct {
	*testing.T
	data      []byte
	payloads  [][]byte // little-endian, so that a wrong word size shows
	headerEnd int
	ends      []int
	file      *os.File
}

func eachVictim(t *testing.T, test func(v *victim)) {
	for name, packaging := range map[string]Packaging{
		"lime": {}, "ildg": {ILDG: true}, "chunked dime": {Container: DIME, ChunkSize: 101},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			groups := mixedGroups()
			if packaging.ILDG {
				groups = []Group{groups[3], groups[1], groups[0]}
			}
			path := create(t, small, packaging, groups...)
			f := open(t, path, Options{})
			v := &victim{T: t, data: must(os.ReadFile(path)), headerEnd: int(f.file.Index().(*qio.File).FileXML().End), file: must(os.Create(tempPath(t)))}
			defer v.file.Close()
			for n, r := range f.all() {
				v.payloads = append(v.payloads, swapped(groups[n].Data, r.Element.Word().Size()))
				v.ends = append(v.ends, int(frameOf(r, checksumFrame).End))
			}
			must(v.file.Write(v.data))
			test(v)
		})
	}
}

// served returns which of the original records these give, and fails if they give anything else.
func (v *victim) served(records []*Record, at int) (numbers []int) {
	for _, r := range records {
		data, err := readAll(r, littleView)
		if err != nil || r.Kind == Opaque {
			continue
		}
		n := slices.IndexFunc(v.payloads, func(want []byte) bool { return bytes.Equal(data, want) })
		if n < 0 {
			v.Fatalf("damage at byte %d: record %d is served with a wrong payload: %+v", at, r.Number, r.Description)
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// inspect checks a file that was harmed at one byte, and returns whether it reports damage.
func (v *victim) inspect(at int, salvage bool) (served []int, reported bool) {
	f, err := Open(v.file.Name(), Options{})
	if err != nil {
		if at >= v.headerEnd || !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNotQIO) {
			v.Fatalf("damage at byte %d: %v", at, err)
		}
		return nil, true
	}
	defer f.Close()
	served = v.served(f.all(), at)
	for n, end := range v.ends {
		if end <= at && !slices.Contains(served, n) {
			v.Fatalf("damage at byte %d hides record %d, which ends at %d", at, n, end)
		}
	}
	if salvage && at >= v.headerEnd {
		v.salvage(f, at, served)
	}
	return served, f.Damage() != nil
}

// salvage checks that all the served records are saved, but for those whose checksum the damage took.
func (v *victim) salvage(f *File, at int, served []int) {
	verified := v.served(slices.DeleteFunc(slices.Clone(f.all()), func(r *Record) bool { return !r.record.Checkable }), at)
	want := served
	if f.Damage() != nil && slices.ContainsFunc(f.all(), func(r *Record) bool { return r.record.Checkable }) {
		want = verified
	}
	path := tempPath(v)
	_, err := Convert(v.Context(), f, path, ConvertOptions{Salvage: true})
	if len(want) == 0 && err != nil {
		return
	}
	check(v, err)
	out := open(v, path, Options{})
	if saved := v.served(out.all(), at); !slices.Equal(saved, want) || len(out.all()) != len(saved) || out.Damage() != nil {
		v.Fatalf("damage at byte %d: salvage saves the records %v, not %v", at, saved, want)
	}
}

func TestCutAtEveryLength(t *testing.T) {
	eachVictim(t, func(v *victim) {
		for length := len(v.data) - 1; length >= 0; length-- {
			check(v, v.file.Truncate(int64(length)))
			served, reported := v.inspect(length, length%199 == 0)
			// A cut between records cannot be seen, nor one before the only checksum.
			nearEnd := func(end int) bool { return end-8 < length && length <= end }
			if !reported && !slices.ContainsFunc(v.ends, nearEnd) && !nearEnd(v.headerEnd) && (len(served) != 1 || length > v.ends[0]) {
				v.Fatalf("a cut at byte %d is not reported", length)
			}
		}
		v.Logf("%d cuts", len(v.data))
	})
}

func TestFlipEveryByte(t *testing.T) {
	masks := []byte{0xff, 0x01}
	eachVictim(t, func(v *victim) {
		for at, b := range v.data {
			for i, mask := range masks {
				must(v.file.WriteAt([]byte{b ^ mask}, int64(at)))
				v.inspect(at, (at*len(masks)+i)%499 == 0)
			}
			must(v.file.WriteAt([]byte{b}, int64(at)))
		}
		v.Logf("%d flips", len(masks)*len(v.data))
	})
}

// A wrong length also hides the checksum that would expose it.
func TestAWrongLengthIsNotServed(t *testing.T) {
	data := noise(1, 8*576)
	for name, pieces := range map[string][]piece{
		"ILDG":   {ildgPiece("su3gauge", "", 64), {qio.TypeILDGBinary, data}},
		"tmLQCD": {etmcPiece("propagator", 64, 1, lattice.Extents{2, 2, 2, 3}), {qio.TypeBinary, data}},
		"Grid":   {headerPiece(small, 0), privatePiece("GRID_D_LorentzVector4_ColourMatrix3", "D", 576, 1), {qio.TypeILDGBinary, data}},
	} {
		path := limeFile(t, append(pieces, sumPiece(data, 576))...)
		file := must(os.ReadFile(path))
		file[frameOf(open(t, path, Options{}).Record(0), binaryFrame).Offset+14] /= 2
		if r := open(t, save(t, tempPath(t), file), Options{}).all()[0]; r.Kind != Opaque {
			t.Errorf("%s: half of the data is served as %+v", name, r.Description)
		}
	}
}
