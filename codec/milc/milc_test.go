package milc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// file returns a whole file with links of zeros.
func file(h Header, ranks ...uint32) []byte {
	list, _ := binary.Append(nil, byteOrder(h.BigEndian), ranks)
	return slices.Concat(slices.Insert(h.Marshal(), ListOffset, list...), make([]byte, 288*h.volume()))
}

func read(data []byte) (Header, error) { return ReadHeader(bytes.NewReader(data)) }

var small = Header{Dims: [4]int{2, 1, 1, 2}, TimeStamp: "Thu Jan  1 00:00:00 1970", WordSize: 4, Checksum: Checksum{0xc1d08f5, 0x68164bef}}

func TestHeaderBytes(t *testing.T) {
	h := small
	h.BigEndian = true
	want := "\x00\x00\x4e\x87\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x02" + h.TimeStamp +
		strings.Repeat("\x00", 40+4) + "\x0c\x1d\x08\xf5\x68\x16\x4b\xef"
	if got := string(h.Marshal()); got != want {
		t.Errorf("got %q", got)
	}
	for _, h.BigEndian = range []bool{false, true} {
		for _, h.WordSize = range []int{4, 8} {
			if got, err := read(file(h)); got != h || err != nil {
				t.Errorf("%+v came back as %+v, %v", h, got, err)
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	good := file(small)
	with := func(offset int, word uint32) []byte {
		data := slices.Clone(good)
		binary.LittleEndian.PutUint32(data[offset:], word)
		return data
	}
	for _, c := range []struct {
		data []byte
		want string
		kind error
	}{
		{good[:40], "found 40", nil},
		{with(0, 53546), "53546", errors.ErrUnsupported},
		{with(8, 0), "ny", nil},
		{with(84, 2), "site order", nil},
	} {
		_, err := read(c.data)
		if err == nil || !strings.Contains(err.Error(), c.want) || c.kind != nil && !errors.Is(err, c.kind) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}

func TestSiteListMustBeAPermutation(t *testing.T) {
	h := small
	h.Listed = true
	positions, err := h.ReadPositions(bytes.NewReader(file(h, 2, 0, 3, 1)))
	if err != nil || !slices.Equal(positions, []uint32{1, 3, 0, 2}) {
		t.Errorf("got %v, %v", positions, err)
	}
	for _, ranks := range [][]uint32{{0, 1, 1, 3}, {0, 1, 2, 4}} {
		if _, err := h.ReadPositions(bytes.NewReader(file(h, ranks...))); err == nil {
			t.Errorf("%v was accepted", ranks)
		}
	}
}

func TestSumEqualsAPlainLoop(t *testing.T) {
	data := make([]byte, 4*3000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, big := range []bool{false, true} {
		var want Share
		for k := range len(data) / 4 {
			w, a, b := byteOrder(big).Uint32(data[4*k:]), k%29, k%31
			s := int32(w)
			want = want.Combine(Share{
				Checksum{w<<a | w>>(32-a), w<<b | w>>(32-b)},
				Checksum{uint32(s<<a | s>>(32-a)), uint32(s<<b | s>>(32-b))},
			})
		}
		for cut := 0; cut <= len(data); cut += 4 * 25 {
			if got := Sum(data[cut:], int64(cut), big).Combine(Sum(data[:cut], 0, big)); got != want {
				t.Fatalf("big-endian %v, cut at %d: got %v, want %v", big, cut, got, want)
			}
		}
	}
}

const cleanInfo = `checksums = "c1d08f5 68164bef"
action.description = "Pure gauge"
gauge.ssplaq = 1.75
gauge.stplaq = 1.25
gauge.nersc_linktr = -0.125
gauge.nersc_checksum = 3190218755
`

func TestInfo(t *testing.T) {
	for name, text := range map[string]string{
		"clean":      cleanInfo,
		"1999":       strings.ReplaceAll(cleanInfo, " =", ""),
		"Windows":    "\ufeff" + strings.ReplaceAll(cleanInfo, "\n", " \r\n\r\n"),
		"no spaces":  strings.ReplaceAll(cleanInfo, " = ", "="),
		"upper case": strings.ToUpper(cleanInfo),
		"written":    string(MarshalInfo(small, Claims{1.75 / 3, 1.25 / 3, -0.125}, ParseInfo([]byte(cleanInfo)))),
	} {
		info := ParseInfo([]byte(text))
		plaquette, trace := info.Plaquette(), info.LinkTrace()
		if !info.Describes(small) || info.Describes(Header{}) || plaquette == nil || trace == nil || math.Abs(*plaquette-0.5) > 1e-12 || *trace != -0.125 ||
			!strings.EqualFold(info.value("action.description"), "Pure gauge") {
			t.Errorf("%s: got %q", name, info)
		}
		if name == "written" && (strings.Count(text, "checksum") != 1 || strings.Count(text, "ssplaq") != 1) {
			t.Errorf("stale lines were kept:\n%s", text)
		}
	}
	if ParseInfo([]byte("gauge.ssplaq = 1")).Plaquette() != nil {
		t.Error("half of a plaquette is no claim")
	}
}

func FuzzRead(f *testing.F) {
	listed := small
	listed.Listed = true
	f.Add(file(small))
	f.Add(file(listed, 2, 0, 3, 1))
	f.Add([]byte(cleanInfo))
	f.Fuzz(func(t *testing.T, data []byte) {
		if info := ParseInfo(MarshalInfo(small, Claims{}, ParseInfo(data))); !info.Describes(small) {
			t.Errorf("kept lines spoiled %q", info)
		}
		ForkOf(data, int64(len(data)))
		h, err := read(data)
		if err != nil || h.LinksOffset() > int64(len(data)) || !h.Listed {
			return
		}
		if positions, err := h.ReadPositions(bytes.NewReader(data)); err == nil && int64(slices.Max(positions)) != h.volume()-1 {
			t.Errorf("positions %v", positions)
		}
	})
}

func BenchmarkSum(b *testing.B) {
	data := make([]byte, 1<<20)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		Sum(data, 0, true)
	}
}
