package survey

import (
	"context"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/store"
)

// examine verifies one record, in one pass over its bytes.
func examine(ctx context.Context, r *store.Record, withPhysics bool) (RecordFinding, error) {
	finding := RecordFinding{Record: r.Number, Status: StatusOK}
	if r.Kind == field.Opaque {
		finding.Status, finding.Reason = StatusUnchecked, "it is opaque: "+r.Reason
		return finding, nil
	}
	byPlaquette, err := physics.RestsOnPlaquette(r)
	switch {
	case err != nil:
		return finding, err
	case byPlaquette:
		finding.Reason = "verified by its plaquette, as the format has no checksum"
	case !r.Checkable():
		finding.Status, finding.Reason = StatusUnchecked, "no checksum is stored"
	}
	if !withPhysics && !byPlaquette {
		return finding, r.Check(ctx)
	}
	s, err := physics.Measure(ctx, r)
	if err != nil {
		return finding, err
	}
	finding.Warnings, s.SliceNorms = s.Warnings, nil
	if withPhysics {
		finding.Stats = &s
	}
	return finding, physics.DamageIn(r, s)
}
