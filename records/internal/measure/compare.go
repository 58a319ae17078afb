package measure

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
)

// A Difference is the place where two fields differ most. Of several such, it is the first.
type Difference struct {
	// Largest is the magnitude of the difference. It is +Inf where a number that is not finite meets any other.
	Largest float64
	// Site holds the coordinates, x first, and Index the place within the site,
	// slowest axis first. Both are nil if the fields are equal.
	Site, Index []int
	// NotFinite counts the numbers that are the same infinity, or NaN, in both. They count as equal.
	NotFinite int64
}

// Compare takes two fields on the same sites, whatever their precisions. Links are compared whole.
// Progress counts the first field's bytes.
func Compare(ctx context.Context, first, second Input) (Difference, error) {
	a, err := numbersOf(first)
	if err != nil {
		return Difference{}, err
	}
	b, err := numbersOf(second)
	if err != nil {
		return Difference{}, err
	}
	if err := checkComparable(a, b); err != nil {
		return Difference{}, err
	}
	// A file that does not name its datatype gives plain reals, where another knows them for complex.
	shown := a
	if !a.isComplex() && b.isComplex() {
		shown = b
	}
	var worst gap
	err = inOrder(ctx, a.words, pieceWords, func(room *scratch, from, to int64) (gap, error) {
		x, y := room.words[:to-from], room.others[:to-from]
		if err := readPair(a, b, x, y, from, room); err != nil {
			return gap{}, err
		}
		g := largestGap(x, y, shown.isComplex())
		g.word += from
		return g, nil
	}, func(g gap, words int64) {
		if g.size > worst.size {
			worst.size, worst.word = g.size, g.word
		}
		worst.notFinite += g.notFinite
		a.advance(ctx, words)
	})
	difference := Difference{Largest: worst.size, NotFinite: worst.notFinite}
	if worst.size > 0 {
		difference.Site, difference.Index = shown.locate(worst.word)
	}
	return difference, err
}

// checkComparable lets the shapes of a site differ, since programs group the same numbers in different ways.
func checkComparable(a, b *numbers) error {
	if a.sites() != b.sites() {
		return errs.Invalidf("one holds %s, and the other %s", a.sites(), b.sites())
	}
	if a.words != b.words {
		return errs.Invalidf("one has the shape %v of %s, and the other %v of %s", a.Shape, a.kindOfNumber(), b.Shape, b.kindOfNumber())
	}
	return nil
}

// sites says which sites the field holds.
func (n *numbers) sites() string {
	switch n.Kind {
	case field.Field:
		return "a lattice of " + n.Extents.String()
	case field.Hypercube, field.Half:
		return fmt.Sprintf("the %s %s of a lattice of %s", n.Kind, n.Box, n.Extents)
	default:
		return "global data"
	}
}

func (n *numbers) kindOfNumber() string {
	if n.isComplex() {
		return "complex numbers"
	}
	return "real numbers"
}

func (n *numbers) locate(word int64) (site, index []int) {
	element := word * int64(n.Element.Word().Size()) / int64(n.Element.Size())
	perSite := int64(field.Product(n.Shape))
	index, axes := make([]int, len(n.Shape)), slices.Clone(n.Shape)
	slices.Reverse(axes)
	lattice.Extents(axes).Coords(element%perSite, index)
	slices.Reverse(index)
	if !field.HasSites(n.Description) {
		return nil, index
	}
	box := field.BoxOf(n.Description)
	site = make([]int, len(box.Lower))
	box.Extents().Coords(element/perSite, site)
	for d := range site {
		site[d] += box.Lower[d]
	}
	return site, index
}

// readPair fills x and y with words whose differences are those of a and b. A float64
// would round a large integer, so integers are subtracted in halves: the high ones here.
func readPair(a, b *numbers, x, y []float64, first int64, room *scratch) error {
	if a.isFloat() || b.isFloat() {
		if err := a.read(x, first, room); err != nil {
			return err
		}
		return b.read(y, first, room)
	}
	const low = 1<<32 - 1
	half := make([]float64, len(x))
	clear(x)
	clear(y)
	for _, step := range []struct {
		from *numbers
		mask uint64
		sum  []float64
		sign float64
	}{{a, ^uint64(low), x, 1}, {b, ^uint64(low), x, -1}, {b, low, y, 1}, {a, low, y, -1}} {
		if err := step.from.readIntegers(half, first, room, step.mask); err != nil {
			return err
		}
		for i, h := range half {
			step.sum[i] += step.sign * h
		}
	}
	return nil
}

// A gap is the largest difference in a piece.
type gap struct {
	size      float64
	word      int64
	notFinite int64
}

func largestGap(x, y []float64, isComplex bool) (g gap) {
	y = y[:len(x)]
	step := 1
	if isComplex {
		step = 2
	}
	for i := 0; i < len(x); i += step {
		j := i + step - 1 // the imaginary part, if there is one
		if math.Abs(x[i]-y[i])+math.Abs(x[j]-y[j]) <= g.size {
			continue // nearly all: not even this bound is a new largest
		}
		size := distance(x[i], y[i])
		if isComplex {
			size = math.Hypot(size, distance(x[j], y[j]))
		}
		if isFinite(size) && (!isFinite(x[i]) || !isFinite(x[j])) {
			g.notFinite++
		}
		if size > g.size {
			g.size, g.word = size, int64(i)
		}
	}
	return g
}

func distance(x, y float64) float64 {
	switch {
	case x == y, math.IsNaN(x) && math.IsNaN(y):
		return 0
	case math.IsNaN(x), math.IsNaN(y):
		return math.Inf(1)
	default:
		return math.Abs(x - y)
	}
}
