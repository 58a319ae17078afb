package measure

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/qiofs/qiofs/records/internal/format"
)

const (
	// claimTolerance allows for claims that are printed with six digits.
	claimTolerance = 1e-6
	// decisiveTolerance is for a claim that stands in for a checksum. It is stored as a
	// double, and has to show one spoilt link among a thousand million.
	decisiveTolerance = 1e-11
)

// Mismatches returns some sentences for each claim that the links do not bear out,
// with the causes that are no damage. A claim that the file repeats comes once.
func Mismatches(claims format.Claims, g Gauge) (messages []string) {
	said := map[string]bool{}
	for _, c := range append([]format.Claims{claims}, claims.Others...) {
		var wrong []string
		if c.Plaquette != nil && !holds(*c.Plaquette, g.Plaquette, c.Decisive) {
			wrong = append(wrong, fmt.Sprintf("a plaquette of %.12g where the links give %.12g", *c.Plaquette, g.Plaquette))
			if cause := g.conventionOf(*c.Plaquette); cause != "" {
				c.Causes = []string{cause}
			}
		}
		if c.LinkTrace != nil && !holds(*c.LinkTrace, g.LinkTrace, c.Decisive) {
			wrong = append(wrong, fmt.Sprintf("a link trace of %.12g where the links give %.12g", *c.LinkTrace, g.LinkTrace))
		}
		what := strings.Join(wrong, ", and ")
		if what == "" || said[what] {
			continue
		}
		said[what] = true
		message := cmp.Or(c.Where, "the file") + " claims " + what + "."
		if len(c.Causes) > 0 && isFinite(g.Plaquette) {
			message += " This need not be damage. " + strings.Join(c.Causes, " ")
		}
		messages = append(messages, message)
	}
	return messages
}

func holds(claim, measured float64, decisive bool) bool {
	tolerance := claimTolerance
	switch {
	case decisive:
		tolerance = decisiveTolerance
	case math.Abs(measured) > 1: // as fat links may give; six digits are then fewer decimals
		tolerance *= 5 * math.Abs(measured)
	}
	return isFinite(measured) && math.Abs(claim-measured) <= tolerance
}

// conventionOf recognises a claim that is the right plaquette, normalised in another way.
func (g Gauge) conventionOf(claim float64) string {
	switch {
	case holds(claim, g.Plaquette, false):
		return "The writer may have summed in single precision. But a few spoilt links change the plaquette just as little."
	case math.Abs(g.Plaquette) < 100*claimTolerance: // any small number would fit
		return ""
	case holds(claim/g.plaquettes, g.Plaquette, false):
		return "The claim is exactly 6 × volume times the plaquette, the sum instead of the mean, as early CL2QCD wrote it."
	case holds(claim/g.colors, g.Plaquette, false):
		return fmt.Sprintf("The claim is exactly %g times the plaquette, so its writer did not divide by the number of colours.", g.colors)
	}
	return ""
}
