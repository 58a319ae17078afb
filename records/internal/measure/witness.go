package measure

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/system/fault"
)

// normStripeWords is the numbers in one stripe of a norm.
const normStripeWords = 64 * pieceWords

// A Witness lets a claimed plaquette or norm give the verdict on a record that has
// no checksum. It cuts the record into stripes, whose sums can be taken in any order, and saved.
type Witness struct {
	claims  []format.Claim // each with the number that is judged
	gParity [gauge.Directions]bool
	words   int64
	links   *stripes // only for their sizes; nil if the claim is a norm
}

// WitnessOf returns the Witness of a record. It is nil if there is a checksum, or no claim that can serve.
func WitnessOf(record format.Record, stored format.Stored) *Witness {
	if !errors.Is(stored.Digest.Check(format.Share{}), format.ErrUnchecked) {
		return nil
	}
	claims, d := record.Claims(), record.Heading().Description
	w := &Witness{gParity: claims.GParity, words: d.Size() / 8}
	for _, c := range claims.List {
		if c.Plaquette != nil && isGauge(d) || c.Norm != nil {
			w.claims = append(w.claims, c)
		}
	}
	if w.claims == nil {
		return nil
	} else if w.claims[0].Norm != nil {
		return w
	}
	unread := stored.Source(make([]lattice.Storage, len(stored.Parts)))
	unread.Description = d
	var err error
	if w.links, err = stripesOf(w.input(unread)); err != nil {
		return nil
	}
	return w
}

// input has a Fill that does nothing more, since the caller of Sum is the record's Ledger.
func (w *Witness) input(source field.Source) Input {
	return Input{source, func(_ []byte, read func()) error { read(); return nil }, w.gParity}
}

// Name returns what is claimed: "plaquette" or "norm".
func (w *Witness) Name() string {
	if w.links == nil {
		return "norm"
	}
	return "plaquette"
}

// String spells the claim exactly.
func (w *Witness) String() string {
	if w.links == nil {
		return fmt.Sprint("norm ", *w.claims[0].Norm)
	}
	return fmt.Sprint("plaquette ", *w.claims[0].Plaquette, w.gParity)
}

// Stripes returns the number of stripes. Together they read every site.
func (w *Witness) Stripes() int {
	if w.links == nil {
		return int((w.words + normStripeWords - 1) / normStripeWords)
	}
	return w.links.count()
}

// Sum reads one stripe of the record's source, on one core. It fails as the source does.
func (w *Witness) Sum(source field.Source, stripe int) format.Share {
	sum := plaquettesOf
	if w.links == nil {
		sum = normOf
	}
	found, err := sum(w.input(source), stripe)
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

// Judge gives the verdict from the sums of all the stripes. It is nil if a claim holds, and wraps
// format.ErrUnchecked if the data shows why none can be tested. Otherwise the record is damaged.
func (w *Witness) Judge(shares []format.Share) error {
	if w.links == nil {
		var norm gauge.Sum
		for _, share := range shares {
			norm.Add(testimonyIn(share).sum)
		}
		if claim := *w.claims[0].Norm; !(math.Abs(claim-norm.Value()) <= exactTolerance*claim) {
			return errs.Damagedf("the file claims a squared norm of %.14g where the numbers give %.14g", claim, norm.Value())
		}
		return nil
	}
	e := w.links.noEvidence()
	for _, share := range shares {
		e.add(testimonyIn(share))
	}
	// One claim that holds shows the links to be intact, whatever the others say.
	best, message := Wrong+1, ""
	for _, c := range w.claims {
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
