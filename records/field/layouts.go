package field

import (
	"strings"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/errs"
)

// A codeLayout is how one lattice code keeps a field in memory.
type codeLayout struct {
	name, alias  string
	order        lattice.Order
	sites, nodes lattice.AxisOrder
	// apart says that a node keeps each field of an array whole, one after
	// another. The directions of a gauge field are such an array.
	apart bool
	// directions lists a site's links by their stored places. nil is x, y, z, t.
	directions []int
	// bases are the gamma bases in which the code takes fermions, the usual one first.
	bases []string
}

// The layouts were read from the codes' sources.
var codeLayouts = []codeLayout{
	{name: "milc", order: lattice.EvenOdd, nodes: lattice.XFastest, bases: []string{spin.MILC}},
	{name: "qdp", alias: "chroma", order: lattice.EvenOdd, nodes: lattice.XFastest, apart: true, bases: []string{spin.DeGrandRossi}},
	{name: "quda", alias: "pyquda", order: lattice.EvenOdd, nodes: lattice.TFastest, apart: true, bases: []string{spin.DeGrandRossi, spin.UKQCD}},
	{name: "tmlqcd", sites: lattice.ZFastest, nodes: lattice.ZFastest, directions: []int{3, 0, 1, 2}, bases: []string{spin.Chiral}},
}

// Layouts returns the names that a View's Layout may have.
func Layouts() (names []string) {
	for _, code := range codeLayouts {
		names = append(names, code.name)
		if code.alias != "" {
			names = append(names, code.alias)
		}
	}
	return names
}

func (code codeLayout) refuse(cause error) error {
	return errs.Invalidf("it cannot have the layout %s: %w", code.name, cause)
}

// layoutNamed gives the zero codeLayout, which changes nothing, for no name.
func layoutNamed(name string) (codeLayout, error) {
	if name == "" {
		return codeLayout{}, nil
	}
	for _, code := range codeLayouts {
		if strings.EqualFold(name, code.name) || strings.EqualFold(name, code.alias) {
			return code, nil
		}
	}
	return codeLayout{}, errs.Invalidf("layout %.40q: expected one of %s", name, strings.Join(Layouts(), ", "))
}
