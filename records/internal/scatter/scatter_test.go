package scatter

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
)

// memory is a payload that notes which of its bytes are touched.
type memory struct {
	mu      sync.Mutex
	data    []byte
	touched []bool
	parked  bool
}

func (m *memory) WriteAt(p []byte, offset int64) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range p {
		m.touched[int(offset)+i] = true
	}
	return copy(m.data[offset:], p), nil
}

func (m *memory) Park(p []byte, offset int64) (int, error) {
	m.mu.Lock()
	m.parked = true
	m.mu.Unlock()
	return m.WriteAt(p, offset)
}

func (m *memory) ReadAt(p []byte, offset int64) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return copy(p, m.data[offset:]), nil
}

// A pipe hides all but Read.
type pipe struct{ io.Reader }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shown returns random stored bytes, and the same as a view shows them to a reader.
func shown(t *testing.T, d field.Description, view field.View) (stored, stream []byte) {
	stored, stream = make([]byte, d.Size()), make([]byte, d.Size())
	_, _ = rand.NewChaCha8([32]byte{}).Read(stored)
	source, err := field.SourceOf(d, field.StoredView, stored)
	must(t, err)
	arranged, err := field.Show(source, view)
	must(t, err)
	arranged.Read(stream, 0)
	return stored, stream
}

func ranksOf(t *testing.T, d field.Description, box lattice.Box) []int64 {
	if !field.HasSites(d) {
		return []int64{0}
	}
	layout, err := lattice.NewBoxLayout(d.Extents, box)
	must(t, err)
	return slices.Collect(layout.Ranks())
}

func TestEveryViewLandsInItsPlaces(t *testing.T) {
	extents := lattice.Extents{6, 3, 2, 5}
	gauge := field.Description{Element: dtype.Complex64, Shape: []int{4, 2, 2}}
	box := lattice.Box{Lower: []int{1, 0, 1, 2}, Upper: []int{4, 2, 1, 4}}
	records := []field.Description{
		gauge, {Element: dtype.Float64}, {Element: dtype.Int16, Shape: []int{3, 5}, Datacount: 3},
		{Kind: field.Global, Element: dtype.Complex128, Shape: []int{200}},
		{Kind: field.Hypercube, Box: box, Element: dtype.Float32, Shape: []int{2, 7}, Datacount: 2},
	}
	views := []field.View{{}, {Order: lattice.EvenOdd, ByteOrder: field.BigEndian}, {Layout: "milc"}, {Layout: "quda"}, {Layout: "tmlqcd"}}
	for _, d := range records {
		d, err := field.Completed(d, extents)
		must(t, err)
		for _, view := range views {
			for _, view.Grid = range []lattice.Extents{nil, {2, 1, 2, 1}, {3, 3, 1, 5}} {
				t.Run(fmt.Sprint(d.Kind, d.Shape, view), func(t *testing.T) {
					for _, sites := range []int64{3, 20, 1000} {
						size := sites * int64(min(d.SiteSize(), 128))
						checkAllWays(t, d, view, limits{segment: (size + 15) &^ 15, slab: size})
					}
				})
			}
		}
	}
}

func checkAllWays(t *testing.T, d field.Description, view field.View, limits limits) {
	plan, err := New(d, field.Normalized(view, d))
	must(t, err)
	plan.limits = limits
	stored, stream := shown(t, d, view)
	file := func(data []byte) Stream { return bytes.NewReader(data) }
	piped := func(data []byte) Stream { return pipe{bytes.NewReader(data)} }
	if check(t, plan, stored, stream, file, false) {
		t.Error("bytes from a file were parked")
	}
	if parked := check(t, plan, stored, stream, piped, false); parked && plan.passes() == 1 {
		t.Error("the only pass was parked")
	}
	if field.HasSites(d) {
		check(t, plan, stored, stream, piped, true)
	}
	plan.limits.held = plan.NodeSize()
	if check(t, plan, stored, stream, piped, false) {
		t.Error("a node that fits in memory was parked")
	}
}

// check writes all nodes, and reports whether any bytes were parked. If listed, the file has its sites shuffled.
func check(t *testing.T, plan *Plan, stored, stream []byte, open func([]byte) Stream, listed bool) bool {
	t.Helper()
	d, size := plan.description, plan.description.SiteSize()
	ranks := ranksOf(t, d, field.BoxOf(d))
	order := rand.New(rand.NewPCG(1, 2)).Perm(len(ranks))
	position := func(rank int64) int64 {
		n, _ := slices.BinarySearch(ranks, rank)
		if listed {
			return int64(order[n])
		}
		return int64(n)
	}
	payload := &memory{data: make([]byte, len(stored))}
	target := Target{Payload: payload}
	if listed {
		target.Position = position
	}
	for node := range plan.Nodes() {
		payload.touched = make([]bool, len(stored))
		part := stream[int64(node)*plan.NodeSize():][:plan.NodeSize()]
		share, err := plan.Write(t.Context(), node, open(part), target)
		must(t, err)
		var want lattice.Checksum
		for _, rank := range ranksOf(t, d, plan.Box(node)) {
			n, _ := slices.BinarySearch(ranks, rank)
			site, at := stored[n*size:][:size], int(position(rank))*size
			if !bytes.Equal(payload.data[at:][:size], site) {
				t.Fatalf("%+v: node %d wrote the site of rank %d wrongly", plan.limits, node, rank)
			}
			clear(payload.touched[at:][:size])
			want.A ^= bits.RotateLeft32(crc32.ChecksumIEEE(site), int(rank%29))
			want.B ^= bits.RotateLeft32(crc32.ChecksumIEEE(site), int(rank%31))
		}
		if at := slices.Index(payload.touched, true); at >= 0 {
			t.Fatalf("%+v: node %d wrote byte %d, which is another's", plan.limits, node, at)
		}
		found, err := plan.ReadBack(t.Context(), plan.Box(node), target)
		must(t, err)
		fingerprint, err := plan.Fingerprint(node, pipe{bytes.NewReader(part)})
		must(t, err)
		if share != (Share{want, fingerprint}) || found != want {
			t.Fatalf("%+v: node %d: expected %v, but wrote %v and read %v", plan.limits, node, Share{want, fingerprint}, share, found)
		}
	}
	return payload.parked
}

func TestFailuresStopTheWork(t *testing.T) {
	d, err := field.Completed(field.Description{Element: dtype.Float64}, lattice.Extents{4, 4, 4, 4})
	must(t, err)
	plan, err := New(d, field.View{Order: lattice.EvenOdd})
	must(t, err)
	plan.limits = limits{segment: 64, slab: 128}
	_, stream := shown(t, d, plan.view)
	payload := &memory{data: make([]byte, d.Size()), touched: make([]bool, d.Size())}

	refusal := errors.New("refused")
	_, err = plan.Write(t.Context(), 0, pipe{bytes.NewReader(stream)}, Target{Payload: payload, Guard: func(func() error) error { return refusal }})
	if !errors.Is(err, refusal) || slices.Contains(payload.touched, true) {
		t.Errorf("expected the guard's refusal and no write, found %v", err)
	}
	short := bytes.NewReader(stream[:len(stream)-1])
	for _, in := range []Stream{short, pipe{short}} {
		if _, err := plan.Write(t.Context(), 0, in, Target{Payload: payload}); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("a short %T gave %v", in, err)
		}
	}
	before, err := plan.Fingerprint(0, bytes.NewReader(stream))
	must(t, err)
	stream[777] ^= 1
	if after, _ := plan.Fingerprint(0, bytes.NewReader(stream)); after == before {
		t.Error("a changed bit left the fingerprint as it was")
	}
}
