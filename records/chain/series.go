package chain

import "math"

// A Series is a measurement along one Markov chain, by rising configuration number.
type Series struct {
	Chain   string
	Numbers []int64
	Values  []float64
}

// Skip returns the series without its first configurations.
func (s Series) Skip(count int) Series {
	count = min(count, len(s.Values))
	return Series{s.Chain, s.Numbers[count:], s.Values[count:]}
}

// An Estimate is the mean of a Series, with an error that allows for autocorrelation.
type Estimate struct {
	Mean  float64 `json:"mean"`
	Error float64 `json:"error"`
	// Tau is the integrated autocorrelation time, in steps. Independent values give 1/2.
	Tau      float64 `json:"tau"`
	TauError float64 `json:"tau_error"`
	// Step is the usual distance between configuration numbers, and Window the steps that Tau is summed over.
	Step   int64 `json:"step"`
	Window int   `json:"window"`
	// IsReliable is false if the series is shorter than 50 Tau, or than 20 values.
	IsReliable bool `json:"reliable"`
}

// Estimate uses the Γ method with automatic windowing, S = 1.5 and the correction of its bias:
// U. Wolff, Comput. Phys. Commun. 156 (2004) 143. Pairs across a gap keep their true distance.
// The series must have two values or more.
func (s Series) Estimate() Estimate {
	const factorS = 1.5
	n := float64(len(s.Values))
	e := Estimate{Tau: 0.5, Step: UsualStep(s.Numbers)}
	for _, value := range s.Values {
		e.Mean += (value - s.Values[0]) / n // so that equal values have exactly that mean
	}
	e.Mean += s.Values[0]
	variance := s.covariance(e.Mean, 0)
	if variance == 0 {
		return e
	}
	for e.Window < len(s.Values)/2 {
		e.Window++
		if e.Tau += s.covariance(e.Mean, int64(e.Window)*e.Step) / variance; e.Tau <= 0.5 {
			e.Tau = 0.5
			break
		}
		w, decay := float64(e.Window), factorS/math.Log((2*e.Tau+1)/(2*e.Tau-1))
		if math.Exp(-w/decay) < decay/math.Sqrt(w*n) {
			break
		}
	}
	w := float64(e.Window)
	sum := 2 * e.Tau * variance * (1 + (2*w+1)/n)
	e.Error, e.Tau = math.Sqrt(sum/n), sum/(2*variance*(1+2*e.Tau/n))
	e.TauError = 2 * e.Tau * math.Sqrt(math.Abs(w+0.5-e.Tau)/n)
	e.IsReliable = n >= max(20, 50*e.Tau)
	return e
}

// covariance is the mean product of the deviations of all pairs whose numbers are lag apart.
func (s Series) covariance(mean float64, lag int64) float64 {
	sum, pairs, later := 0.0, 0, 0
	for i, number := range s.Numbers {
		for later < len(s.Numbers) && s.Numbers[later] < number+lag {
			later++
		}
		if later < len(s.Numbers) && s.Numbers[later] == number+lag {
			sum, pairs = sum+(s.Values[i]-mean)*(s.Values[later]-mean), pairs+1
		}
	}
	return sum / float64(max(pairs, 1))
}

// UsualStep returns the most frequent difference between rising numbers, and the smallest of those if several are.
func UsualStep(numbers []int64) (step int64) {
	counts := map[int64]int{}
	for i := 1; i < len(numbers); i++ {
		apart := numbers[i] - numbers[i-1]
		if counts[apart]++; counts[apart] > counts[step] || counts[apart] == counts[step] && apart < step {
			step = apart
		}
	}
	return step
}
