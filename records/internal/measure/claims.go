package measure

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/qiofs/qiofs/records/internal/format"
)

const (
	// printedTolerance allows for claims that are printed with six digits.
	printedTolerance = 1e-6
	// exactTolerance shows one spoilt link among a thousand million.
	exactTolerance = 1e-11
)

// Standing says how a claim has fared. Later ones are worse.
type Standing int

// The standings.
const (
	Unclaimed Standing = iota
	Holds
	// Excused means that the claim cannot be tested, and that the data shows why.
	Excused
	Wrong
)

// A Judgement is the worst standing of a record's claims.
type Judgement struct {
	Standing Standing
	// Reasons has some whole sentences for each claim that has that standing, unless they hold.
	Reasons []string
}

// Judge tests claims against the links. A claim that the file repeats is named once.
func Judge(claims format.Claims, g Gauge) (j Judgement) {
	said := map[string]bool{}
	for _, c := range claims.List {
		standing, what, cause := Holds, []string(nil), ""
		if c.Plaquette != nil {
			if standing, cause = g.evidence.weigh(c); standing != Holds {
				what = append(what, versus("plaquette", *c.Plaquette, g.Plaquette))
			}
		}
		if c.LinkTrace != nil && !holds(*c.LinkTrace, g.LinkTrace, c.Exact) {
			standing, what = Wrong, append(what, versus("link trace", *c.LinkTrace, g.LinkTrace))
		}
		if standing > j.Standing {
			j = Judgement{Standing: standing}
		}
		if text := strings.Join(what, ", and "); text != "" && standing == j.Standing && !said[text] {
			if !isFinite(g.Plaquette) {
				c.Causes = nil
			}
			said[text], j.Reasons = true, append(j.Reasons, explain(c, standing, text, cause))
		}
	}
	return j
}

func versus(quantity string, claim, measured float64) string {
	return fmt.Sprintf("a %s of %.12g where the links give %.12g", quantity, claim, measured)
}

// explain words a mismatch. Without a cause that the data shows, it gives those that the format knows.
func explain(c format.Claim, standing Standing, what, cause string) string {
	message := cmp.Or(c.Where, "the file") + " claims " + what + "."
	switch causes := cmp.Or(cause, strings.Join(c.Causes, " ")); {
	case standing == Excused:
		return message + " " + cause
	case causes != "":
		return message + " This need not be damage. " + causes
	default:
		return message
	}
}

func holds(claim, measured float64, exact bool) bool {
	tolerance := printedTolerance
	switch {
	case exact:
		tolerance = exactTolerance * max(1, math.Abs(measured))
	case math.Abs(measured) > 1: // as fat links may give; six digits are then fewer decimals
		tolerance *= 5 * math.Abs(measured)
	}
	return isFinite(measured) && math.Abs(claim-measured) <= tolerance
}
