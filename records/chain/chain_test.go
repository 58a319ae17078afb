package chain

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func spell(p Place) string {
	if p.Number == nil {
		return p.Chain + " -"
	}
	return fmt.Sprint(p.Chain, " ", *p.Number)
}

func TestNumbersInNames(t *testing.T) {
	for paths, want := range map[string]string{
		"r1/l24.0090.v2 r1/l24.100.v2 r2/l24.110.v2": "r1/l24.*.v2 90, r1/l24.*.v2 100, r2/l24.*.v2 110",
		"l2464b676.1200.v2 b6/conf7 b6/cold":         "l2464b676.*.v2 1200, b6/conf* 7, b6/cold -",
		"c.10.b600 c.20.b600":                        "c.*.b600 10, c.*.b600 20",
		"run1/c.100 run2/c.100":                      "run1/c.* 100, run2/c.* 100",
		"cfg10/links cfg20/links":                    "cfg*/links 10, cfg*/links 20",
		"c.99999999999999999999":                     "c.99999999999999999999 -",
	} {
		var got []string
		for _, place := range ByName(strings.Fields(paths)) {
			got = append(got, spell(place))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: %q", paths, got)
		}
	}
}

func TestAHeaderOverrulesANameUnlessItIsADefault(t *testing.T) {
	for _, c := range []struct {
		name         string
		stated, want int64
	}{{"conf.120", 110, 110}, {"conf.120", 1, 120}, {"su3", 1, 1}, {"cold", 7, 7}} {
		if got := ByName([]string{c.name})[0].Given(&c.stated); *got.Number != c.want {
			t.Errorf("%+v gives %s", c, spell(got))
		}
	}
}

// autoregressive has the mean 0.6, the deviation 0.01 and the autocorrelation a^t. So its time is (1 + a) / (2 (1 - a)).
func autoregressive(seed uint64, count int, a float64) (s Series) {
	rng := rand.New(rand.NewPCG(seed, 0))
	x := rng.NormFloat64()
	for n := range int64(count) {
		x = a*x + math.Sqrt(1-a*a)*rng.NormFloat64()
		s.Numbers, s.Values = append(s.Numbers, 100+5*n), append(s.Values, 0.6+0.01*x)
	}
	return s
}

func TestTheTimeOfAKnownSeries(t *testing.T) {
	const count = 100_000
	for _, a := range []float64{0, 0.6, 0.9} {
		whole, gapped, rng := autoregressive(1, count, a), Series{}, rand.New(rand.NewPCG(2, 0))
		tau := (1 + a) / (2 * (1 - a))
		e, wantError := whole.Estimate(), 0.01*math.Sqrt(2*tau/count)
		if math.Abs(e.Tau-tau) > 3*e.TauError || e.TauError > tau/15 || math.Abs(e.Error/wantError-1) > 0.05 ||
			math.Abs(e.Mean-0.6) > 3*e.Error || e.Step != 5 || !e.IsReliable {
			t.Errorf("expected the time %v and the error %v, found %+v", tau, wantError, e)
		}
		// Closing up the gaps would shorten the time by a fifth.
		for i := range count {
			if rng.IntN(5) > 0 {
				gapped.Numbers, gapped.Values = append(gapped.Numbers, whole.Numbers[i]), append(gapped.Values, whole.Values[i])
			}
		}
		if e := gapped.Estimate(); math.Abs(e.Tau/tau-1) > 0.1 {
			t.Errorf("with gaps, expected the time %v, found %+v", tau, e)
		}
	}
}

func TestTheErrorIsTheScatterOfTheMean(t *testing.T) {
	const chains = 400
	var squares float64
	for seed := range uint64(chains) {
		e := autoregressive(seed, 1000, 0.7).Estimate()
		pull := (e.Mean - 0.6) / e.Error
		squares += pull * pull / chains
	}
	if math.Abs(squares-1) > 0.25 {
		t.Errorf("the means lie %v errors from the truth", math.Sqrt(squares))
	}
}

func TestASeriesThatStandsStillOrDrifts(t *testing.T) {
	still := Series{Numbers: []int64{1, 2, 3}, Values: []float64{0.1, 0.1, 0.1}}
	if e := still.Estimate(); e.Mean != 0.1 || e.Error != 0 || e.Tau != 0.5 {
		t.Errorf("%+v", e)
	}
	hot := autoregressive(3, 600, 0.3)
	for i := range hot.Values {
		hot.Values[i] -= 0.5 * math.Exp(-float64(i)/20)
	}
	if before, after := hot.Estimate(), hot.Skip(200).Estimate(); before.IsReliable || !after.IsReliable || math.Abs(after.Mean-0.6) > 3*after.Error {
		t.Errorf("%+v, and without its start %+v", before, after)
	}
}
