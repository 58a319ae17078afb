package measure

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/system/fault"
)

// normStripeWords is the numbers in one stripe of a norm.
const normStripeWords = 64 * pieceWords

// A Witness lets a claim give the verdict on a record that has no checksum.
// It cuts the record into stripes, whose sums can be taken in any order, and saved.
type Witness struct {
	// Name says what is claimed: "plaquette", "link trace" or "norm".
	Name string
	// Stripes is their number. Together they read every site.
	Stripes int
	// Judge gives the verdict from the sums of all the stripes. It is nil if a claim holds, and wraps
	// format.ErrUnchecked if the data shows why none can be tested. Otherwise the record is damaged.
	Judge func(shares []format.Share) error

	claimed float64
	gParity [gauge.Directions]bool
	sum     func(in Input, stripe int) (testimony, error)
}

// WitnessOf returns the Witness of a record. It is nil if there is a checksum, or no claim that can serve.
func WitnessOf(record format.Record, stored format.Stored) *Witness {
	if !errors.Is(stored.Digest.Check(format.Share{}), format.ErrUnchecked) {
		return nil
	}
	claims, d := record.Claims(), record.Heading().Description
	w := &Witness{gParity: claims.GParity}
	if len(claims.List) == 0 {
		return nil
	}
	if norm := claims.List[0].Norm; norm != nil {
		w.Name, w.claimed, w.sum, w.Stripes = "norm", *norm, normOf, int((d.Size()/8+normStripeWords-1)/normStripeWords)
		w.Judge = func(shares []format.Share) error { return judgeNorm(*norm, totalOf(shares)) }
		return w
	}
	if !isGauge(d) {
		return nil
	}
	unread := stored.Source(make([]lattice.Storage, len(stored.Parts)))
	unread.Description = d
	s, err := stripesOf(w.input(unread))
	if err != nil {
		return nil
	}
	w.Stripes = s.count()
	// A plaquette sees more than a link trace, which is next to 0 whatever happens to the links.
	if plaquettes := slices.DeleteFunc(slices.Clone(claims.List), func(c format.Claim) bool { return c.Plaquette == nil }); len(plaquettes) > 0 {
		w.Name, w.claimed, w.sum = "plaquette", *plaquettes[0].Plaquette, plaquettesOf
		w.Judge = func(shares []format.Share) error { return judgePlaquette(plaquettes, s.noEvidence(), shares) }
		return w
	}
	w.Name, w.claimed, w.sum = "link trace", *claims.List[0].LinkTrace, tracesOf
	w.Judge = func(shares []format.Share) error {
		return judgeTrace(claims.List[0], totalOf(shares)/float64(gauge.Directions*s.n)/float64(s.Extents.Volume()))
	}
	return w
}

// input has a Fill that does nothing more, since the caller of Sum is the record's Ledger.
func (w *Witness) input(source field.Source) Input {
	return Input{source, func(_ []byte, read func()) error { read(); return nil }, w.gParity}
}

// String spells the claim exactly.
func (w *Witness) String() string { return fmt.Sprint(w.Name, w.claimed, w.gParity) }

// Sum reads one stripe of the record's source, on one core. It fails as the source does.
func (w *Witness) Sum(source field.Source, stripe int) format.Share {
	found, err := w.sum(w.input(source), stripe)
	if err != nil {
		fault.Raise(err)
	}
	return found.share()
}

func plaquettesOf(in Input, stripe int) (testimony, error) {
	s, err := stripesOf(in)
	if err != nil {
		return testimony{}, err
	}
	// Only a field that begins like a boundary can be excused, and so has to show that it is not spoilt.
	first := make([]float64, s.lineWords/s.nx)
	s.Read(bytesOf(first), 0)
	mayBeExcused := gauge.IsFixed(s.n, first)
	var parts stripeTally
	err = s.walk(context.Background(), stripe, func(line gauge.Line, _, t int) {
		part := &parts[t%stripeSlices]
		s.addEvidence(part, line, t)
		if mayBeExcused {
			part.addDepartures(line)
		}
	})
	return s.testimonyOf(stripe, &parts), err
}

func normOf(in Input, stripe int) (testimony, error) {
	numbers, err := numbersOf(in)
	if err != nil {
		return testimony{}, err
	}
	room := scratches.Get().(*scratch)
	defer scratches.Put(room)
	var total magnitudes
	end := min(int64(stripe+1)*normStripeWords, numbers.words)
	for first := int64(stripe) * normStripeWords; first < end; first += pieceWords {
		words := room.words[:min(pieceWords, end-first)]
		numbers.Read(bytesOf(words), 8*first)
		total.merge(magnitudesOf(words, true))
	}
	if total.notFinite > 0 {
		return testimony{sum: math.NaN()}, nil
	}
	return testimony{sum: total.norm2.Value()}, nil
}

func tracesOf(in Input, stripe int) (testimony, error) {
	s, err := stripesOf(in)
	if err != nil {
		return testimony{}, err
	}
	var traces gauge.Sum
	err = s.walk(context.Background(), stripe, func(line gauge.Line, _, _ int) { traces.Merge(gauge.Traces(s.n, line.Links)) })
	return testimony{sum: traces.Value()}, err
}

func totalOf(shares []format.Share) float64 {
	var total gauge.Sum
	for _, share := range shares {
		total.Add(testimonyIn(share).sum)
	}
	return total.Value()
}

func judgeNorm(claim, norm float64) error {
	if math.Abs(claim-norm) <= exactTolerance*claim {
		return nil
	}
	return errs.Damagedf("the file claims a squared norm of %.14g where the numbers give %.14g", claim, norm)
}

func judgeTrace(c format.Claim, trace float64) error {
	if holds(*c.LinkTrace, trace, c.Exact) {
		return nil
	}
	return errs.Damagedf("%s", explain(c, Wrong, versus("link trace", *c.LinkTrace, trace), ""))
}

func judgePlaquette(claims []format.Claim, e evidence, shares []format.Share) error {
	for _, share := range shares {
		e.add(testimonyIn(share))
	}
	// One claim that holds shows the links to be intact, whatever the others say.
	best, message := Wrong+1, ""
	for _, c := range claims {
		if standing, cause := e.weigh(c); standing < best {
			best, message = standing, explain(c, standing, versus("plaquette", *c.Plaquette, e.plaquette()), cause)
		}
	}
	switch best {
	case Holds:
		return nil
	case Excused:
		return fmt.Errorf("%w, and its plaquette cannot be tested: %s", format.ErrUnchecked, message)
	default:
		return errs.Damagedf("%s", message)
	}
}
