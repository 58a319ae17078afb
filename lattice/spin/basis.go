// Package spin changes the gamma basis of Dirac fermions and propagators.
//
// A basis is the four matrices for which a code's Wilson operator is
//
//	M ψ(n) = ψ(n) − κ Σμ [ (1 − γμ) Uμ(n) ψ(n+μ) + (1 + γμ) Uμ(n−μ)† ψ(n−μ) ]
//
// That need not be the table which the code prints: MILC prints DeGrand and
// Rossi's matrices, but hops with the other sign.
package spin

import (
	"fmt"
	"strings"
)

// Spins is the length of a spin index.
const Spins = 4

// The names of the bases.
const (
	DeGrandRossi = "degrand-rossi"
	MILC         = "milc"
	Chiral       = "chiral"
	UKQCD        = "ukqcd"
	DiracPauli   = "dirac-pauli"
)

// A matrix acts on a spin index. Each row is to be divided by its length.
type matrix [Spins][Spins]int

// Each basis has the matrix T that takes a spinor to it from DeGrand and Rossi's:
// ψ' = T ψ and γ' = T γ T†. T is fixed only up to a phase, and these are QUDA's.
var bases = []struct {
	name string
	t    matrix
}{
	{DeGrandRossi, matrix{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}},
	{MILC, matrix{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, -1}}},
	{Chiral, matrix{{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}}},
	{UKQCD, matrix{{0, 1, 0, 1}, {-1, 0, -1, 0}, {0, 1, 0, -1}, {-1, 0, 1, 0}}},
	{DiracPauli, matrix{{0, -1, 0, -1}, {1, 0, 1, 0}, {0, 1, 0, -1}, {-1, 0, 1, 0}}},
}

// Bases returns the names of the bases.
func Bases() (names []string) {
	for _, b := range bases {
		names = append(names, b.name)
	}
	return names
}

// Parse returns the usual spelling of a basis's name. No name gives "".
func Parse(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	name = strings.ToLower(strings.TrimSpace(name))
	_, err := matrixOf(name)
	return name, err
}

func matrixOf(name string) (matrix, error) {
	for _, b := range bases {
		if b.name == name {
			return b.t, nil
		}
	}
	return matrix{}, fmt.Errorf("basis %.40q: expected one of %s", name, strings.Join(Bases(), ", "))
}

// A term is one old spin component, or its negative.
type term struct {
	spin    int
	negated bool
}

// A Change takes one spin index from a basis to another. Between any two of
// the table, each new component is one old one, or the sum of two over √2.
type Change struct{ rows [Spins][]term }

// Between returns the Change from one basis to another.
func Between(from, to string) (c Change, err error) {
	a, err := matrixOf(from)
	if err != nil {
		return c, err
	}
	b, err := matrixOf(to)
	if err != nil {
		return c, err
	}
	for i := range Spins {
		for j := range Spins {
			product := 0
			for k := range Spins {
				product += b[i][k] * a[j][k]
			}
			if product != 0 {
				c.rows[i] = append(c.rows[i], term{j, product < 0})
			}
		}
	}
	return c, nil
}

// mixes reports whether the change adds components, and so rounds.
func (c Change) mixes() bool { return len(c.rows[0]) > 1 }
