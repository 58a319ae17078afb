package measure

import (
	"context"
	"errors"

	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/field"
)

var errNotUnitary = errors.New("not unitary")

// UnitaryIfSwapped reports whether a gauge field's links would be unitary in the
// other byte order. A checksum cannot see that a writer forgot to swap.
// The answer no comes at the first piece that says so.
func UnitaryIfSwapped(ctx context.Context, in Input) (bool, error) {
	links, _ := field.LinksOf(in.Description)
	in.BigEndian = !in.BigEndian
	unitary, err := allUnitary(ctx, in)
	// The last row may have been rebuilt from the wrong numbers, before the source got here.
	fewer, refused := field.WithRows(in.Source, links.Colors-1)
	if unitary || err != nil || refused != nil {
		return unitary, err
	}
	return allUnitary(ctx, Input{fewer, in.Fill})
}

func allUnitary(ctx context.Context, in Input) (bool, error) {
	numbers, err := numbersOf(in)
	if err != nil {
		return false, err
	}
	n := numbers.Shape[2]
	err = inOrder(ctx, numbers.words, wholeSites(int64(2*n*n)), func(room *scratch, from, to int64) (struct{}, error) {
		links := append(room.words[:0], make([]float64, to-from)...) // one link of a large N outgrows the room
		err := numbers.read(links, from, room)
		if err == nil && (magnitudesOf(links, true).notFinite > 0 || gauge.Unitarity(n, links) > UnitarityTolerance) {
			err = errNotUnitary
		}
		return struct{}{}, err
	}, func(struct{}, int64) {})
	if errors.Is(err, errNotUnitary) {
		return false, nil
	}
	return err == nil, err
}
