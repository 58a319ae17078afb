package payload

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
)

const provedSections = minProved / sectionSize

// proved returns a fixture whose proof is saved, and that proof's place.
func proved(t *testing.T) (*fixture, *proofs) {
	t.Parallel()
	f := newFixtureOf(t, minProved, true)
	p := f.payload()
	f.check(p.Await(t.Context()))
	return f, p.ledgers[0].proofs
}

// cost returns how many sections a new reader sums in order to read from the third.
// It reads little, since the cores that share a long read may each sum a section.
func (f *fixture) cost() int64 {
	f.Helper()
	f.summed.Store(0)
	f.check(f.read(f.payload(), 2*sectionSize, 8))
	return f.summed.Load()
}

func (f *fixture) wantCosts(what string, want ...int64) {
	f.Helper()
	for i, want := range want {
		if got := f.cost(); got != want {
			f.Errorf("%s: reader %d summed %d sections, and %d were expected", what, i, got, want)
		}
	}
}

func TestAProofIsUsedOnlyIfItHolds(t *testing.T) {
	f, proofs := proved(t)
	f.wantCosts("a good proof", 1)
	good := proofs.whole()
	spoilt := func(spoil func(e evidence)) []byte {
		e := slices.Clone(good)
		spoil(e)
		return e.marshal()
	}
	for what, file := range map[string][]byte{
		"an empty file":    {},
		"half a file":      good.marshal()[:400],
		"a wrong total":    spoilt(func(e evidence) { e[9].share[0]++ }),
		"exchanged shares": spoilt(func(e evidence) { e[2].share, e[9].share = e[9].share, e[2].share }),
		"a foreign slot":   spoilt(func(e evidence) { e[0].slot = -1 }),
	} {
		f.check(os.WriteFile(proofs.wholePath(), file, 0o600))
		f.wantCosts(what, provedSections, 1)
	}
	f.check(os.Chtimes(proofs.wholePath(), time.Time{}, time.Now().Add(-maxAge-time.Minute)))
	f.wantCosts("an aged proof", provedSections, 1)
	f.touch()
	if n := f.cost(); n < provedSections {
		t.Errorf("the proof of an old version left only %d sections to sum", n)
	}
}

func TestRotUnderAProofIsDamage(t *testing.T) {
	f, proofs := proved(t)
	good := proofs.whole()
	f.flip(5 * sectionSize)
	// Rot leaves the file's times alone, so the proof is still found.
	p := f.payload()
	proofs = p.ledgers[0].proofs
	save(proofs.wholePath(), good)
	f.check(f.read(p, 0, sectionSize))
	if err := f.read(p, 5*sectionSize, 8); !errors.Is(err, errs.ErrChecksum) {
		t.Errorf("the rotten section gives %v", err)
	}
	if err := f.payload().Await(t.Context()); !errors.Is(err, errs.ErrChecksum) {
		t.Errorf("the next reader gets %v", err)
	}
}

func TestStripesAreSharedAndNobodyIsWaitedFor(t *testing.T) {
	f, proofs := proved(t)
	good := proofs.whole()
	proofs.discard()
	proofs.prepareStripes()
	// One process has published its stripe, and another has died in the middle of one.
	proofs.beginStripe(1)
	proofs.saveStripe(1, good[minStripe:2*minStripe])
	proofs.beginStripe(2)
	f.wantCosts("stripes", provedSections-minStripe, 1)
	if left, _ := os.ReadDir(proofs.dir); len(left) != 1 {
		t.Errorf("the cache holds %v", left)
	}
}

func TestTheCacheIsPrivateAndBounded(t *testing.T) {
	f, proofs := proved(t)
	f.check(os.Chmod(proofs.dir, 0o777))
	f.wantCosts("a cache that others can write", provedSections)
	f.check(os.Chmod(proofs.dir, 0o700))
	for n := range maxProofs {
		old := filepath.Join(proofs.dir, strconv.Itoa(n))
		f.check(errors.Join(os.WriteFile(old, nil, 0o600), os.Chtimes(old, time.Time{}, time.Unix(int64(n), 0))))
	}
	proofs.saveWhole(make([]format.Share, 1))
	if left, _ := os.ReadDir(proofs.dir); len(left) > maxProofs || left[0].Name() == "0" {
		t.Errorf("the cache holds %d files, from %s on", len(left), left[0].Name())
	}
	f.cache = f.path
	f.wantCosts("no cache", provedSections, provedSections)
}

func TestANumberTooLargeForSinglePrecisionIsPartOfTheVerdict(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		last    float64
		checked bool
		want    error
	}{{-math.MaxFloat32, true, nil}, {math.Inf(1), false, nil}, {-1e39, true, errs.ErrInvalid}, {1e300, false, errs.ErrInvalid}} {
		data := binary.BigEndian.AppendUint64(make([]byte, minProved-8), math.Float64bits(c.last))
		f := fixtureOf(t, data, c.checked)
		narrowed := func() *Payload {
			l := f.payload().ledgers[0]
			p, err := New(l.Source(), field.View{Float: 32}, l)
			f.check(err)
			return p
		}
		f.check(f.payload().Await(t.Context())) // its proof must not pass for the other
		for range 2 {
			f.summed.Store(0)
			if err := narrowed().Await(t.Context()); !errors.Is(err, c.want) {
				t.Errorf("%g gives %v", c.last, err)
			}
		}
		if n := f.summed.Load(); c.want == nil && n > 0 {
			t.Errorf("%g: the second reader summed %d sections", c.last, n)
		}
		if c.checked {
			f.flip(0) // it makes a huge number
			for _, err := range []error{narrowed().Await(t.Context()), narrowed().Draft(t.Context(), io.Discard)} {
				if !errors.Is(err, errs.ErrChecksum) {
					t.Errorf("%g and damage give %v", c.last, err)
				}
			}
		}
	}
}
