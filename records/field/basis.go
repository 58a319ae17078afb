package field

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/report/advice"
)

// HasSpin reports whether a record holds Dirac fermions or propagators, and so has a gamma basis.
func HasSpin(d Description) bool {
	content := Holds(d).Content
	return content == DiracFermion || content == DiracPropagator
}

// WithStoredBasis takes the user's word for a record's basis. It changes no
// number, and does nothing if the name is "" or the record has no spin.
func WithStoredBasis(d Description, name string) Description {
	name, _ = spin.Parse(name) // a wrong name fails where it is used
	if name != "" && name != d.Basis && HasSpin(d) {
		d.Basis, d.BasisReason, d.SourceBasis = name, "it was given", ""
	}
	return d
}

// InBasis takes a source to a basis, as a view does.
func InBasis(source Source, name string) (Source, error) { return Converted(source, View{Basis: name}) }

func basisStep(d Description, view View) (*step, error) {
	held := Holds(d)
	switch {
	case view.Basis == "":
		return nil, nil
	case mayHideSpin(d):
		return nil, fmt.Errorf("it cannot have a basis, as the file does not say that its %d numbers a site are fermions", d.SiteSize()/d.Element.Word().Size())
	case !HasSpin(d):
		return nil, nil
	case d.Basis == "":
		return nil, fmt.Errorf("it cannot have the basis %s, as nothing shows the one that it is stored in: %v", view.Basis, advice.GiveStoredBasis)
	case held.Colors > maxColors:
		return nil, fmt.Errorf("it has more than the limit of %d colours", maxColors)
	}
	shown := d
	shown.Basis, shown.BasisReason, shown.SourceBasis = view.Basis, fmt.Sprintf("the view turns it from %s (%s)", d.Basis, d.BasisReason), ""
	if source := sourceBasisOf(d); held.Content == DiracFermion && source != view.Basis {
		shown.SourceBasis = source
	}
	if shown.Basis == d.Basis && shown.SourceBasis == d.SourceBasis {
		return nil, nil
	}
	show, err := turning(d, shown)
	if err != nil {
		return nil, err
	}
	store, err := turning(shown, d)
	return &step{shown: shown, changesNumbers: true, show: show, store: store}, err
}

func sourceBasisOf(d Description) string { return cmp.Or(d.SourceBasis, d.Basis) }

// mayHideSpin reports whether plain numbers are as many as fermions of three colours would have.
func mayHideSpin(d Description) bool {
	const fermionWords = 2 * spin.Spins * 3
	_, isFloat := d.Element.Word().Complex()
	return isFloat && HasSites(d) && Holds(d).Content == PlainNumbers && d.SiteSize()/d.Element.Word().Size()%fermionWords == 0
}

func turning(from, to Description) (func(Source) Source, error) {
	sink, sinkErr := spin.Between(from.Basis, to.Basis)
	source, sourceErr := spin.Between(sourceBasisOf(from), sourceBasisOf(to))
	if err := cmp.Or(sinkErr, sourceErr); err != nil {
		return nil, err
	}
	held, wordSize := Holds(from), from.Element.Word().Size()
	return func(s Source) Source {
		kernel := spin.Fermions(sink, held.Colors, wordSize)
		if held.Content == DiracPropagator {
			kernel = spin.Propagators(sink, source, held.Colors, wordSize)
		}
		item := from.SiteSize() / held.Count
		return Source{to, Changed(s.Storage, item, item, func(dst, src []byte) {
			s.ToHostOrder(src)
			kernel(dst, src)
		}), HostEndian.IsBig()}
	}, nil
}

// BasisNote warns that a view has a code's layout, but leaves a record in a
// basis which is not that code's, or that its basis is idle. It returns "" if there is nothing to say.
func BasisNote(d Description, view View) string {
	code := view.code()
	if view.Basis != "" && !HasSpin(d) {
		return "it holds no Dirac fermions or propagators, so the basis has no effect"
	}
	if view.Basis != "" || d.Basis == "" || code.bases == nil || slices.Contains(code.bases, d.Basis) {
		return ""
	}
	return fmt.Sprintf("the layout %s changes only the order, so the numbers stay in the %s basis. For that code's own, %v %s",
		code.name, d.Basis, advice.AskForBasis, code.bases[0])
}

// withCheckedBasis refuses a basis that is not in the table, and drops one that the record cannot have.
func (d Description) withCheckedBasis() (Description, error) {
	basis, err := spin.Parse(d.Basis)
	source, sourceErr := spin.Parse(d.SourceBasis)
	if err := cmp.Or(err, sourceErr); err != nil {
		return d, errs.Invalidf("%w", err)
	}
	d.Basis, d.SourceBasis = basis, source
	if basis == "" || !HasSpin(d) {
		d.Basis, d.BasisReason, d.SourceBasis = "", "", ""
	}
	return d, nil
}
