package nersc

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

const clean = `BEGIN_HEADER
DATATYPE = 4D_SU3_GAUGE
DIMENSION_1 = 4
DIMENSION_2 = 6
DIMENSION_3 = 2
DIMENSION_4 = 8
CHECKSUM = be26e03
LINK_TRACE = -6.25e-3
PLAQUETTE  = 0.5
ENSEMBLE_ID =
MILC_INFO = -------BEGIN-------
plaquette = 1.5
MILC_INFO = --------END--------
END_HEADER
`

// parse gives the header links whose first bytes look like line ends.
func parse(text string) (Header, error) {
	h, _, err := Parse([]byte(text + "\n\r\n"))
	return h, err
}

func TestEditedHeadersReadLikeCleanOnes(t *testing.T) {
	want := Header{Dims: [4]int{4, 6, 2, 8}, Colors: 3, Rows: 2, WordSize: 4, Checksum: new(uint32(0xbe26e03)), Plaquette: new(0.5), LinkTrace: new(-0.00625)}
	for name, text := range map[string]string{
		"clean":       clean,
		"CRLF":        strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":          strings.ReplaceAll(clean, "\n", "\r"),
		"lower case":  strings.ToLower(clean),
		"no spaces":   strings.ReplaceAll(clean, " ", ""),
		"tabs":        strings.ReplaceAll(clean, " ", "\t "),
		"line ends":   strings.ReplaceAll(clean, "\n", "  \n"),
		"no-break":    strings.ReplaceAll(clean, "\n", "\u00a0\n"),
		"indented":    " " + strings.TrimSuffix(strings.ReplaceAll(clean, "\n", "\n "), " "),
		"blank lines": "\n" + strings.ReplaceAll(clean, "\n", "\n\n"),
		"BOM":         "\ufeff" + clean,
		"0x":          strings.Replace(clean, "= be", "=   0x0BE", 1),
		"Fortran":     strings.Replace(clean, "e-3", "D-03", 1),
		"repeated":    strings.Replace(clean, "ENSEMBLE_ID =", "a remark\nDIMENSION_1 = 4", 1),
	} {
		got, err := parse(text)
		got.Entries = nil
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestTheLastLineEndMayBeMissing(t *testing.T) {
	for _, text := range []string{clean, strings.TrimSuffix(clean, "\n"), strings.ReplaceAll(clean, "\n", "\r")} {
		if _, size, err := Parse([]byte(text + " ?\x80")); size != len(text) || err != nil {
			t.Errorf("a header of %d bytes ends at %d, with %v", len(text), size, err)
		}
	}
}

func TestVariants(t *testing.T) {
	for _, c := range []struct {
		datatype, floatingPoint string
		colors, rows, word      int
		order                   ByteOrder
	}{
		{"4D_SU3_GAUGE_3x3", "IEEE64BIG", 3, 3, 8, Big},
		{"4D_SU3_GAUGE", "IEEE32LITTLE", 3, 2, 4, Little},
		{"4D_SU2_GAUGE_2x2", "IEEE64", 2, 2, 8, Unstated},
		{"4D_SU2_GAUGE", "IEEE32", 2, 1, 4, Unstated},
	} {
		text := strings.Replace(clean, "4D_SU3_GAUGE", c.datatype+"\nFLOATING_POINT = "+c.floatingPoint, 1)
		h, err := parse(text)
		if err != nil || h.Colors != c.colors || h.Rows != c.rows || h.WordSize != c.word || h.Order != c.order {
			t.Errorf("%v: got %+v, %v", c, h, err)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, c := range []struct {
		old, replacement, want string
		kind                   error
	}{
		{"4D_SU3_GAUGE", "RANLUX48", `"RANLUX48"`, ErrGenerator},
		{"4D_SU3_GAUGE", "4D_SU3_GAUGE_SMALL", "_SMALL", errors.ErrUnsupported},
		{"4D_SU3_GAUGE", "4D_SU3_GAUGE_2x2", "DATATYPE", errors.ErrUnsupported},
		{"ENSEMBLE_ID =", "FLOATING_POINT = TIDSP32", "TIDSP32", errors.ErrUnsupported},
		{"DATATYPE", "DATA_PER_SITE = 18\nGF_TYPE", "gauge transformation", errors.ErrUnsupported},
		{"END_HEADER", "", "END_HEADER", nil},
		{"DIMENSION_3 = 2", "", "DIMENSION_3", nil},
		{"DIMENSION_3 = 2", "DIMENSION_3 = 99999999999999", "limit", nil},
		{"ENSEMBLE_ID =", "DIMENSION_1 = 6", "twice", nil},
	} {
		_, err := parse(strings.Replace(clean, c.old, c.replacement, 1))
		if err == nil || !strings.Contains(err.Error(), c.want) || c.kind != nil && !errors.Is(err, c.kind) {
			t.Errorf("%q: got %v", c.replacement, err)
		}
	}

}

func TestMarshal(t *testing.T) {
	h := Header{
		Dims: [4]int{4, 6, 2, 8}, Colors: 3, Rows: 3, WordSize: 8, Checksum: new(uint32(0xabc)), Plaquette: new(1.0), LinkTrace: new(-0.125),
		Entries: []Entry{{"CRC32HASH", "1"}, {"creator", "A\nB"}, {"SEQUENCE_NUMBER", "ten"}, {"BOUNDARY_4", "ANTIPERIODIC"}, {"X", "END_HEADER"}},
	}
	const want = `BEGIN_HEADER
HDR_VERSION = 1.0
DATATYPE = 4D_SU3_GAUGE_3x3
STORAGE_FORMAT = 1.0
DIMENSION_1 = 4
DIMENSION_2 = 6
DIMENSION_3 = 2
DIMENSION_4 = 8
LINK_TRACE = -0.125000000000000
PLAQUETTE = 1.0000000000000000
CHECKSUM = 00000abc
BOUNDARY_1 = PERIODIC
BOUNDARY_2 = PERIODIC
BOUNDARY_3 = PERIODIC
BOUNDARY_4 = ANTIPERIODIC
ENSEMBLE_ID = unknown
SEQUENCE_NUMBER = 1
CREATOR = A B
FLOATING_POINT = IEEE64BIG
END_HEADER
`
	if got := string(h.Marshal()); got != want {
		t.Errorf("got\n%s", got)
	}
	for _, claim := range []float64{0, -1e-5, 999999.5, -1e6, 3e99, -1.25e300, math.Inf(1)} {
		h.Plaquette = &claim
		text := string(h.Marshal())
		back, err := parse(text)
		if err != nil || len(text) != len(want) || math.Abs(*back.Plaquette-claim) > 1e-10*math.Abs(claim) {
			t.Errorf("%g: %v in\n%s", claim, err, text)
		}
	}
}

func TestSumEqualsAPlainLoop(t *testing.T) {
	data := make([]byte, 1001)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	data = data[1:] // links are not aligned
	for _, order := range []binary.ByteOrder{binary.BigEndian, binary.LittleEndian} {
		var want uint32
		for i := 0; i < len(data); i += 4 {
			want += order.Uint32(data[i:])
		}
		big := order == binary.BigEndian
		for cut := 0; cut <= len(data); cut += 4 {
			if got := Sum(data[:cut], big) + sumPortable(data[cut:], big); got != want {
				t.Fatalf("%v, cut at %d: got %x, want %x", order, cut, got, want)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte(strings.ReplaceAll(clean, "\n", "\r")))
	f.Fuzz(func(t *testing.T, head []byte) {
		h, _, err := Parse(head)
		if err != nil {
			return
		}
		text := h.Marshal()
		back, _, err := Parse(text)
		if err != nil || back.Dims != h.Dims || back.Rows != h.Rows || back.Colors != h.Colors || back.Order != h.Order {
			t.Errorf("%+v came back as %+v, %v", h, back, err)
		}
	})
}

func BenchmarkSum(b *testing.B) {
	data := make([]byte, 1<<20)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		Sum(data, true)
	}
}
