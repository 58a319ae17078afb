package field

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A machine is a lattice on a grid. The four extents differ, and so do the grid's.
type machine struct{ extents, grid lattice.Extents }

var machines = []machine{
	{lattice.Extents{4, 6, 2, 8}, lattice.Extents{1, 1, 1, 1}},
	{lattice.Extents{4, 6, 2, 8}, lattice.Extents{2, 3, 1, 4}},
	{lattice.Extents{6, 4, 9, 5}, lattice.Extents{2, 4, 3, 1}},  // an odd volume on each node
	{lattice.Extents{4, 9, 6, 12}, lattice.Extents{1, 3, 2, 4}}, // only x is even on a node
}

// place is the codes' formulas: where a code has one part of the site at x, y, z, t,
// counted in parts. A site has count of them. Sites of a parity keep the order of i.
func (m machine) place(code, nodes string, x, y, z, t, part, count int, isGauge bool) int {
	gx, gy, gz, gt := m.grid[0], m.grid[1], m.grid[2], m.grid[3]
	lx, ly, lz, lt := m.extents[0]/gx, m.extents[1]/gy, m.extents[2]/gz, m.extents[3]/gt
	mx, my, mz, mt := x/lx, y/ly, z/lz, t/lt
	node := mx + gx*(my+gy*(mz+gz*mt))
	switch nodes {
	case "t":
		node = mt + gt*(mz+gz*(my+gy*mx))
	case "z":
		node = mz + gz*(my+gy*(mx+gx*mt))
	}
	volume, parity := lx*ly*lz*lt, (x+y+z+t)%2
	evens := volume / 2
	if volume%2 == 1 && (mx*lx+my*ly+mz*lz+mt*lt)%2 == 0 {
		evens++
	}
	x, y, z, t = x%lx, y%ly, z%lz, t%lt
	i, j := x+lx*(y+ly*(z+lz*t)), z+lz*(y+ly*(x+lx*t))
	e := parity*evens + i/2
	switch code {
	case "":
		return (node*volume+i)*count + part
	case "milc":
		return (node*volume+e)*count + part
	case "tmlqcd":
		if isGauge {
			part = (part + 1) % 4
		}
		return (node*volume+j)*count + part
	default:
		return (node*count+part)*volume + e
	}
}

// arrange is a code's memory for sites given in rank order.
func (m machine) arrange(code, nodes string, ranked []byte, count int, isGauge bool) []byte {
	memory, size := make([]byte, len(ranked)), len(ranked)/int(m.extents.Volume())/count
	for t := range m.extents[3] {
		for z := range m.extents[2] {
			for y := range m.extents[1] {
				for x := range m.extents[0] {
					for part := range count {
						copy(memory[m.place(code, nodes, x, y, z, t, part, count, isGauge)*size:], ranked[:size])
						ranked = ranked[size:]
					}
				}
			}
		}
	}
	return memory
}

// counting returns the words 1/3, 4/3, 7/3 and so on. Each is rounded to the stored size first.
func counting(words, stored, shown int, order binary.ByteOrder) []byte {
	var data []byte
	for i := range words {
		value := float64(i) + 1.0/3
		if stored == 4 {
			value = float64(float32(value))
		}
		if shown == 4 {
			data = must(binary.Append(data, order, float32(value)))
		} else {
			data = must(binary.Append(data, order, value))
		}
	}
	return data
}

func storedSource(d Description, data []byte) Source {
	return Source{d, lattice.Contiguous{Data: data, SiteSize: d.SiteSize()}, true}
}

// inPieces reads all of a source in a view, in ranges that begin and end anywhere.
func inPieces(source Source, view View, rng *rand.Rand) []byte {
	arranged := must(Show(source, view))
	data := make([]byte, arranged.Size())
	for end := len(data); end > 0; {
		start := max(0, end-1-rng.IntN([]int{9, 700, 50000}[rng.IntN(3)]))
		arranged.Read(data[start:end], int64(start))
		end = start
	}
	return data
}

var siteKinds = []struct {
	d       Description
	count   int
	isGauge bool
}{
	{Description{Element: dtype.Complex128, Shape: []int{4, 3, 3}}, 4, true},
	{Description{Element: dtype.Complex64, Shape: []int{4, 2, 2}}, 4, true}, // its datacount is 16
	{Description{Element: dtype.Complex64, Shape: []int{4, 3}}, 1, false},
	{Description{Element: dtype.Complex128, Shape: []int{3, 3}, Datacount: 3}, 3, false},
	{Description{Element: dtype.Float32, Shape: []int{10}, Datatype: "Other", Datacount: 2}, 2, false},
	{Description{Element: dtype.Float64}, 1, false},
}

var defaultNodes = map[string]string{"": "x", "milc": "x", "qdp": "x", "chroma": "x", "quda": "t", "pyquda": "t", "tmlqcd": "z"}

func TestLayoutsFollowTheCodesFormulas(t *testing.T) {
	for _, code := range append(Layouts(), "") {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(1, uint64(len(code))))
			for _, m := range machines {
				for _, kind := range siteKinds {
					view, nodes := View{Layout: code, Grid: m.grid, ByteOrder: LittleEndian}, defaultNodes[code]
					if rng.IntN(2) == 0 {
						view.NodeOrder = lattice.AxisOrder(1 + rng.IntN(3))
						nodes = view.NodeOrder.String()
					}
					view.Float = 32 * rng.IntN(3)
					d := must(Completed(kind.d, m.extents))
					stored, shown := d.Element.Word().Size(), must(d.In(view)).Element.Word().Size()
					if view.Float != 0 && view.Float != 8*shown {
						t.Fatalf("%+v shows words of %d bytes", view, shown)
					}
					words := int(d.Size()) / stored
					want := m.arrange(code, nodes, counting(words, stored, shown, binary.LittleEndian), kind.count, kind.isGauge)
					got := inPieces(storedSource(d, counting(words, stored, stored, binary.BigEndian)), view, rng)
					if !bytes.Equal(got, want) {
						t.Fatalf("%+v in %+v: wrong bytes", d, view)
					}
					checkWaysBack(t, d, view, want, counting(words, stored, shown, binary.BigEndian), rng)
				}
			}
		})
	}
}

// checkWaysBack stores a payload by its BinX, by its shape, and node by node.
func checkWaysBack(t *testing.T, d Description, view View, payload, want []byte, rng *rand.Rand) {
	t.Helper()
	shown, name := must(d.In(view)), fmt.Sprintf("%+v in %+v", d, view)
	parsed, parsedView, err := ParseBinX(must(d.BinX(view)), d.Extents)
	if err != nil || !bytes.Equal(must(parsed.BinX(StoredView)), must(shown.BinX(StoredView))) {
		t.Fatalf("%s: its BinX gives %+v, %v", name, parsed, err)
	}
	if !bytes.Equal(inPieces(must(sourceOf(parsed, parsedView, payload)), StoredView, rng), want) {
		t.Fatalf("%s: wrong bytes by its BinX", name)
	}
	shape := must(d.ArrayShape(view))
	array, err := DescribeArray(d.Extents, view, shown.Element, shape)
	if err != nil || !slices.Equal(must(array.ArrayShape(view)), shape) {
		t.Fatalf("%s: the shape %v gives %+v, %v", name, shape, array, err)
	}
	if !bytes.Equal(inPieces(must(sourceOf(array, view, payload)), StoredView, rng), want) {
		t.Fatalf("%s: wrong bytes by its shape", name)
	}
	layout, size := must(LayoutOf(shown, view)), int64(shown.SiteSize())
	node := rng.IntN(layout.Nodes())
	slice, box := must(shown.Node(view, node)), layout.NodeBox(node)
	block := inPieces(must(SourceOfBox(shown, view, box, func(itemSize int) lattice.Storage {
		return lattice.Contiguous{Data: payload[slice.Offset:][:slice.Length], SiteSize: itemSize}
	})), StoredView, rng)
	for rank := range must(lattice.NewBoxLayout(d.Extents, box)).Ranks() {
		if !bytes.HasPrefix(block, want[rank*size:][:size]) {
			t.Fatalf("%s: node %d has the wrong site at rank %d", name, node, rank)
		}
		block = block[size:]
	}
}

// A half record of the even sites must be the first half of each node of the whole field.
func TestHalfRecordsFollowTheGrid(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, m := range []machine{machines[1], machines[3]} {
		whole := must(Completed(Description{Element: dtype.Complex64, Shape: []int{3, 3}, Datacount: 3}, m.extents))
		ranked := counting(int(whole.Size())/4, 4, 4, binary.BigEndian)
		half := whole
		half.Kind, half.Box = Half, m.extents.Box()
		half.Box.Upper[0] /= 2
		stored := machine{m.extents, machines[0].grid}.arrange("milc", "x", ranked, 1, false)[:half.Size()]
		for code, count := range map[string]int{"milc": 1, "qdp": 3, "quda": 3} {
			var want []byte
			stretch := len(ranked) / int(m.grid.Volume()) / count
			for both := range slices.Chunk(m.arrange(code, defaultNodes[code], ranked, count, false), stretch) {
				want = append(want, both[:stretch/2]...)
			}
			view := View{Layout: code, Grid: m.grid, ByteOrder: BigEndian}
			if !bytes.Equal(inPieces(storedSource(half, stored), view, rng), want) {
				t.Errorf("%+v: wrong bytes", view)
			}
		}
		plain := View{Order: lattice.EvenOdd, Grid: m.grid, ByteOrder: BigEndian}
		if !bytes.Equal(inPieces(storedSource(half, stored), plain, rng), stored) {
			t.Error("a half record follows the grid in a view with neither layout nor node order")
		}
		slice, memory := must(half.Node(plain, 5)), m.arrange("milc", "x", ranked, 1, false)
		if got := inPieces(storedSource(half, stored), slice.View, rng)[slice.Offset:][:slice.Length]; !bytes.HasPrefix(memory[2*slice.Offset:], got) {
			t.Error("a node's slice of a half record is not its even sites")
		}
	}
}

func TestHypercubesKeepRankOrder(t *testing.T) {
	box := lattice.Box{Lower: []int{1, 0, 0, 2}, Upper: []int{3, 1, 0, 6}}
	d := must(Completed(Description{Kind: Hypercube, Box: box, Element: dtype.Float32, Shape: []int{2}}, machines[1].extents))
	whole := d
	whole.Box = d.Extents.Box()
	_, err := whole.In(View{Layout: "milc"})
	wantInvalid(t, err, "would pass for a whole field")
	stored := counting(60, 4, 4, binary.BigEndian)
	var apart []byte
	for field := range 2 {
		for site := range 30 {
			apart = append(apart, stored[8*site+4*field:][:4]...)
		}
	}
	rng := rand.New(rand.NewPCG(3, 3))
	for code, want := range map[string][]byte{"milc": stored, "tmlqcd": stored, "quda": apart} {
		view := View{Layout: code, Grid: machines[1].grid, ByteOrder: BigEndian}
		parsed, parsedView, err := ParseBinX(must(d.BinX(view)), d.Extents)
		if err != nil || parsed.Box.String() != box.String() {
			t.Fatalf("%s: got %+v, %v", code, parsed, err)
		}
		if !bytes.Equal(inPieces(storedSource(d, stored), view, rng), want) ||
			!bytes.Equal(inPieces(must(sourceOf(parsed, parsedView, want)), StoredView, rng), stored) {
			t.Errorf("%s: wrong bytes", code)
		}
	}
}

// One site here is larger than the batches in which words are converted.
func TestLargeGlobalDataChangesPrecision(t *testing.T) {
	const words = 30001
	d := must(Completed(Description{Kind: Global, Element: dtype.Float64, Shape: []int{words}}, machines[0].extents))
	view := View{Layout: "quda", Float: 32, ByteOrder: BigEndian}
	got := inPieces(storedSource(d, counting(words, 8, 8, binary.BigEndian)), view, rand.New(rand.NewPCG(4, 4)))
	if !bytes.Equal(got, counting(words, 8, 4, binary.BigEndian)) {
		t.Error("wrong bytes")
	}
}

func sourceOf(d Description, view View, payload []byte) (Source, error) {
	return SourceOver(d, view, func(size int) lattice.Storage { return lattice.Contiguous{Data: payload, SiteSize: size} })
}
