// Package fermions is the step of a conversion that moves propagators and
// eigenvectors from one code's conventions and records to another's.
//
// Each code is a row of the table in codes.go. A propagator is assembled from
// whatever form it has, turned, rescaled, and then given that code's form.
package fermions

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/propagator"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

// The time boundaries, and the parities.
const (
	periodic, antiperiodic = "periodic", "antiperiodic"
	even, odd              = "even", "odd"
)

// Options give the facts about a propagator that its file lacks, and say how to keep vectors.
type Options struct {
	// Basis is the gamma basis to store, where no code decides that.
	Basis string
	// From names the code whose normalisation and time boundary the input has, if the file does not show it.
	From string
	// Kappa is the hopping parameter, and Source the x, y, z and t of a point source. Both overrule the file.
	Kappa  float64
	Source []int
	// TimeBoundary is periodic or antiperiodic.
	TimeBoundary string
	// XML is the metadata for a propagator that becomes one record.
	XML []byte

	// Pack makes one record of many vectors, and Unpack a record of each.
	Pack, Unpack bool
	// Parity, even or odd, makes half records whole, with zeros on the other sites.
	Parity string
}

// fact returns the option that is given and is only for a propagator, or "".
func (o Options) fact() advice.Advice {
	switch {
	case o.Kappa != 0:
		return advice.OptionKappa
	case o.Source != nil:
		return advice.OptionSource
	case o.TimeBoundary != "":
		return advice.OptionTimeBoundary
	case o.From != "":
		return advice.OptionFrom
	case o.XML != nil:
		return advice.OptionChromaXML
	}
	return ""
}

func (o Options) validate(code string) error {
	_, fromKnown := codeNamed(o.From)
	switch {
	case o.Kappa < 0 || math.IsNaN(o.Kappa) || math.IsInf(o.Kappa, 0):
		return convert.BadOptionsf("%v: expected a number above 0, found %v", advice.OptionKappa, o.Kappa)
	case !slices.Contains([]string{"", periodic, antiperiodic}, o.TimeBoundary):
		return convert.BadOptionsf("%v: expected %s or %s, found %.40q", advice.OptionTimeBoundary, periodic, antiperiodic, o.TimeBoundary)
	case !slices.Contains([]string{"", even, odd}, o.Parity):
		return convert.BadOptionsf("%v: expected %s or %s, found %.40q", advice.OptionParity, even, odd, o.Parity)
	case o.From != "" && !fromKnown:
		return convert.BadOptionsf("%v: expected one of %v, found %.40q", advice.OptionFrom, convert.Codes(), o.From)
	case o.Pack && o.Unpack:
		return convert.BadOptionsf("%v contradicts %v", advice.OptionPack, advice.OptionUnpack)
	case code != "" && o.Basis != "":
		return convert.BadOptionsf("%v decides the basis: leave out %v", advice.OptionFor, advice.OptionBasis)
	case code == "" && o.fact() != "":
		return convert.BadOptionsf("%v would have no effect without %v", o.fact(), advice.OptionFor)
	}
	return nil
}

// Step is the convert.Step that carries the options out.
func (o Options) Step(_ context.Context, b *convert.Batch) error {
	if err := o.validate(b.Code); err != nil {
		return err
	}
	target, forCode := codeNamed(b.Code)
	asked := o.Pack || o.Unpack || o.Parity != "" || o.Basis != "" || o.fact() != ""
	if !asked && !forCode {
		return noteOrder(b)
	} else if !asked && !slices.ContainsFunc(b.Records, mayBeQuarks) {
		return target.refuseOthers(b)
	}
	stored, err := b.Stored()
	if err != nil {
		return err
	}
	c := &conversion{options: o, Batch: b, target: target, stored: stored}
	if !forCode {
		if err := c.takeBasis(); err != nil {
			return err
		}
		return c.convertVectors()
	}
	p, err := propagator.Among(stored)
	var notWhole *propagator.NotWhole
	switch {
	case p != nil:
		return c.convertPropagator(p)
	case errors.As(err, &notWhole) && (notWhole.Columns && target.form != oneVector || o.fact() != ""):
		return c.refusef("it is no whole propagator: %w", err)
	case err != nil && notWhole == nil:
		return err
	case o.fact() != "":
		return convert.BadOptionsf("%v would have no effect: the records are no propagator", o.fact())
	}
	return c.convertVectors()
}

// noteOrder warns of a plain join that puts columns in another order than their files' names give, as nothing will then tell them apart.
func noteOrder(b *convert.Batch) error {
	const columns = spin.Spins * 3
	if len(b.Records) != columns || !isVector(b.Records[0]) {
		return nil
	}
	stored, err := b.Stored()
	if p, _ := propagator.Among(stored); p != nil && p.ByFileNames && !slices.Equal(p.Records, stored) {
		b.Note(fmt.Sprintf("the columns were joined in the order given, which is not that of their names, so the new file holds a wrong propagator: "+
			"give them in order, or %v", advice.ConvertForCode))
	}
	return err
}

// takeBasis refuses to turn columns one by one, since other programs would take them for solutions of the sources in their labels.
func (c *conversion) takeBasis() (err error) {
	if c.target.basis, err = spin.Parse(c.options.Basis); err != nil {
		return convert.BadOptionsf("%w", err)
	} else if c.target.basis == "" {
		return nil
	}
	switch p, _ := propagator.Among(c.stored); {
	case !slices.ContainsFunc(c.Records, func(r convert.Record) bool { return field.HasSpin(r.Description) }):
		return convert.BadOptionsf("%v would have no effect: no record holds Dirac fermions or propagators", advice.OptionBasis)
	case p != nil && !p.InOnePiece():
		return convert.BadOptionsf("%v cannot turn the %s of a propagator one by one: give %v instead", advice.OptionBasis, p.Form(), advice.OptionFor)
	}
	return nil
}

func mayBeQuarks(r convert.Record) bool {
	return field.HasSpin(r.Description) || isVector(r) || field.Holds(r.Description).Content == field.ColorMatrix
}

func isVector(r convert.Record) bool { return propagator.IsVector(r.Description) }

// A conversion is the state of one Step.
type conversion struct {
	options Options
	*convert.Batch
	target code            // it has at most a basis if no code is asked for
	stored []*store.Record // one for each of the batch's records, as the Step got them
}

// refusef names the input in an error of the class errs.ErrInvalid.
func (c *conversion) refusef(format string, args ...any) error {
	return fmt.Errorf("%s: %w", c.stored[0].File().Name(), errs.Invalidf(format, args...))
}

func (c *conversion) notef(format string, args ...any) { c.Note(fmt.Sprintf(format, args...)) }
