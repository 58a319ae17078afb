package lattice

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func mustLayout(t testing.TB, extents, grid Extents, order Order) *Layout {
	t.Helper()
	l, err := NewLayout(extents, grid, order)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestParseExtents(t *testing.T) {
	for _, text := range []string{"4,4,4,8", "4x4x4x8", "4.4.4.8", "4 4 4 8", " 4, 4, 4, 8 ", "4 \n4 \n4 \n8"} {
		if got, err := ParseExtents(text); err != nil || got.String() != "4,4,4,8" {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{
		"": "1 to 8", "1,1,1,1,1,1,1,1,1": "1 to 8", "4,0": "at least 1", "4,-2": "at least 1",
		"four": "whole numbers", "99999999,99999999,99999999": "limit",
	} {
		if _, err := ParseExtents(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", text, err, cause)
		}
	}
}

// These are the orders of the USQCD QIO library's buffers.
func TestEvenOddRanks(t *testing.T) {
	for _, c := range []struct {
		extents, grid Extents
		want          []int64
	}{
		{Extents{4, 2, 2, 1}, nil, []int64{0, 2, 5, 7, 9, 11, 12, 14, 1, 3, 4, 6, 8, 10, 13, 15}},
		{Extents{2, 2, 2, 2}, Extents{1, 1, 1, 2}, []int64{0, 3, 5, 6, 1, 2, 4, 7, 9, 10, 12, 15, 8, 11, 13, 14}},
		{Extents{6, 3, 1, 1}, Extents{2, 1, 1, 1}, []int64{0, 2, 7, 12, 14, 1, 6, 8, 13, 4, 9, 11, 16, 3, 5, 10, 15, 17}},
	} {
		if got := slices.Collect(mustLayout(t, c.extents, c.grid, EvenOdd).Ranks()); !slices.Equal(got, c.want) {
			t.Errorf("%v on %v: got %v", c.extents, c.grid, got)
		}
	}
}

func TestBadLayouts(t *testing.T) {
	if _, err := NewLayout(Extents{4, 6}, Extents{1, 4}, Lex); err == nil || !strings.Contains(err.Error(), "divisor of 6") {
		t.Errorf("got %v", err)
	}
	if _, err := NewLayout(Extents{4, 6}, Extents{2}, Lex); err == nil || !strings.Contains(err.Error(), "dimensions") {
		t.Errorf("got %v", err)
	}
	if _, err := NewBoxLayout(Extents{4, 6}, Box{[]int{0, 0}, []int{3, 6}}); err == nil {
		t.Error("accepted a box that sticks out")
	}
}

func randomLayout(t testing.TB, rng *rand.Rand, extents Extents) *Layout {
	grid := make(Extents, len(extents))
	for d, n := range extents {
		for grid[d] = 1 + rng.IntN(n); n%grid[d] != 0; {
			grid[d]--
		}
	}
	if rng.IntN(3) == 0 {
		grid = nil
	}
	orders := int(TFastest)
	if len(extents) == 4 {
		orders = int(ZFastest)
	}
	axisOrder := func() AxisOrder { return AxisOrder(rng.IntN(orders + 1)) }
	l, err := Arrangement{grid, axisOrder(), Order(rng.IntN(2)), axisOrder()}.Layout(extents, extents.Box())
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func randomExtents(rng *rand.Rand) Extents {
	extents := make(Extents, 1+rng.IntN(maxDimensions))
	if rng.IntN(3) == 0 {
		extents = make(Extents, 4)
	}
	for d := range extents {
		extents[d] = 1 + rng.IntN(int(math.Pow(40000, 1/float64(len(extents)))))
	}
	return extents
}

// sortedRanks follows the definition of a layout: by node, parity, then index in the block.
func sortedRanks(l *Layout) []int64 {
	ranks, keys := make([]int64, l.extents.Volume()), make([]int, l.extents.Volume())
	coords := make([]int, len(l.extents))
	for rank := range ranks {
		l.extents.Coords(int64(rank), coords)
		var node, parity, index int
		for i := range slices.Backward(coords) {
			n, s := l.nodeAxes[i], l.siteAxes[i]
			node, index = node*l.grid[n]+coords[n]/l.local[n], index*l.local[s]+coords[s]%l.local[s]
			parity += coords[i]
		}
		ranks[rank], keys[rank] = int64(rank), (node*2+parity%2*int(l.order))*len(ranks)+index
	}
	slices.SortFunc(ranks, func(a, b int64) int { return cmp.Compare(keys[a], keys[b]) })
	return ranks
}

func TestAxisOrders(t *testing.T) {
	for name, want := range map[string][]int{"x": {0, 1, 2, 3}, "T": {3, 2, 1, 0}, "z": {2, 1, 0, 3}} {
		order, err := ParseAxisOrder(name)
		if axes, _ := order.Axes(4); err != nil || !slices.Equal(axes, want) {
			t.Errorf("%q: got %v, %v", name, axes, err)
		}
	}
	for _, name := range []string{"", "y"} {
		if _, err := ParseAxisOrder(name); err == nil {
			t.Errorf("accepted %q", name)
		}
	}
	if _, err := ZFastest.Axes(5); err == nil {
		t.Error("z is fastest in five dimensions")
	}
}

func TestBlocksKeepTheOrderOfTheirNodes(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 100 {
		l := randomLayout(t, rng, randomExtents(rng))
		node, coords := rng.IntN(l.Nodes()), make([]int, len(l.extents))
		box := l.NodeBox(node)
		block, err := l.Block(box)
		if err != nil {
			t.Fatal(err)
		}
		for index, rank := range slices.Collect(l.NodeRanks(node)) {
			l.extents.Coords(rank, coords)
			for d := range coords {
				coords[d] -= box.Lower[d]
			}
			if position, ok := block.Position(box.Extents().Rank(coords)); !ok || position != int64(index) {
				t.Fatalf("site %d of node %d in %+v is at %d", index, node, l, position)
			}
		}
	}
}

func TestLayoutsFollowTheDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 150 {
		l := randomLayout(t, rng, randomExtents(rng))
		want := sortedRanks(l)
		if !slices.Equal(slices.Collect(l.Ranks()), want) {
			t.Fatalf("ranks of %+v", l)
		}
		node, coords := rng.IntN(l.Nodes()), make([]int, len(l.extents))
		for index, rank := range slices.Collect(l.NodeRanks(node)) {
			l.Coords(node, int64(index), coords)
			gotNode, gotIndex, ok := l.Locate(coords)
			if rank != want[int64(node)*l.NodeSites()+int64(index)] || l.extents.Rank(coords) != rank ||
				!ok || gotNode != node || gotIndex != int64(index) {
				t.Fatalf("site %d of node %d in %+v", index, node, l)
			}
		}
	}
}

func TestRanksPast32Bits(t *testing.T) {
	l := mustLayout(t, Extents{192, 192, 192, 768}, Extents{2, 2, 2, 4}, EvenOdd)
	last := []int{191, 191, 191, 767}
	node, index, _ := l.Locate(last)
	coords := make([]int, 4)
	l.Coords(node, index, coords)
	if node != 31 || index != l.NodeSites()/2-1 || !slices.Equal(coords, last) {
		t.Errorf("node %d, index %d, back to %v", node, index, coords)
	}
}

// The sums come from the USQCD QIO library.
func TestChecksumsOfQIO(t *testing.T) {
	l := mustLayout(t, Extents{4, 6, 2, 8}, nil, Lex)
	for _, c := range []struct {
		words, wordSize int
		want            string
	}{{72, 8, "ea04df16 966a7778"}, {24, 8, "f4b4d7c7 e54f3f1b"}, {6, 4, "5a7b3c8 cd09ac69"}, {1, 4, "8f91baef 54724fe1"}} {
		var data []byte
		for rank := range l.Ranks() {
			for k := range c.words {
				if value := float64(rank) + float64(k)/512; c.wordSize == 8 {
					data = binary.BigEndian.AppendUint64(data, math.Float64bits(value))
				} else {
					data = binary.BigEndian.AppendUint32(data, math.Float32bits(float32(value)))
				}
			}
		}
		if got := Sum(l, c.words*c.wordSize, data, 0).String(); got != c.want {
			t.Errorf("%d words: got %s, want %s", c.words, got, c.want)
		}
	}
}

// arrange lays out sites, given big-endian in rank order, and takes their checksum by its definition.
func arrange(byRank []byte, ranks []int64, e Encoding) (data []byte, sum Checksum) {
	for _, rank := range ranks {
		site := byRank[int(rank)*e.SiteSize:][:e.SiteSize]
		crc := crc32.ChecksumIEEE(site)
		sum = sum.Combine(Checksum{bits.RotateLeft32(crc, int(rank%29)), bits.RotateLeft32(crc, int(rank%31))})
		data = append(data, site...)
	}
	if !e.BigEndian {
		for word := range slices.Chunk(data, e.WordSize) {
			slices.Reverse(word)
		}
	}
	return data, sum
}

func randomBoxLayout(t *testing.T, rng *rand.Rand, extents Extents) *Layout {
	box := extents.Box()
	for d, n := range extents {
		if rng.IntN(2) == 0 {
			box.Lower[d] = rng.IntN(n)
			box.Upper[d] = box.Lower[d] + rng.IntN(n-box.Lower[d])
		}
	}
	l, err := NewBoxLayout(extents, box)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestTranslationOfAnyRanges(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for round := range 200 {
		extents := randomExtents(rng)
		stored, shown := randomLayout(t, rng, extents), randomLayout(t, rng, extents)
		if round%5 == 0 {
			stored = randomBoxLayout(t, rng, extents)
			shown = stored
		}
		from := Encoding{WordSize: 1 << rng.IntN(4), BigEndian: rng.IntN(2) == 0}
		from.SiteSize = from.WordSize * []int{1, 2, 3, 6, 18}[rng.IntN(5)]
		to := Encoding{from.SiteSize, from.WordSize, rng.IntN(2) == 0}
		byRank := make([]byte, int(extents.Volume())*from.SiteSize)
		_, _ = rand.NewChaCha8([32]byte{byte(round)}).Read(byRank)
		ranks := slices.Collect(shown.Ranks())
		source, _ := arrange(byRank, slices.Collect(stored.Ranks()), from)
		want, wantSum := arrange(byRank, ranks, to)

		translation := Translation{Contiguous{source, from.SiteSize}, stored, from, shown, to.BigEndian}
		if round%3 == 0 {
			translation.Sites = SiteList(ranks)
		}
		got, unsummed := make([]byte, len(want)), make([]byte, len(want))
		var sum Checksum
		for at := 0; at < len(got); {
			n := min(len(got)-at, from.WordSize*(1+rng.IntN([]int{4, 100, len(got)}[rng.IntN(3)])))
			sum = sum.Combine(translation.ReadSum(got[at:at+n], int64(at)))
			translation.Read(unsummed[at:at+n], int64(at))
			at += n
		}
		if !bytes.Equal(got, want) || !bytes.Equal(unsummed, want) || sum != wantSum {
			t.Fatalf("round %d, %+v to %+v: sum %v, want %v", round, stored, shown, sum, wantSum)
		}
	}
}
