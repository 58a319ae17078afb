package physics

import (
	"context"
	"encoding/json"
	"math"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/measure"
	"github.com/qiofs/qiofs/records/report/plain"
	"github.com/qiofs/qiofs/records/store"
)

// MarshalJSON gives the object that `qiofs stats --json` prints. A number that
// the record does not have is null, and so is one that is not finite.
func (s Stats) MarshalJSON() ([]byte, error) {
	object := struct {
		File             string     `json:"file"`
		Record           int        `json:"record"`
		Plaquette        *float64   `json:"plaquette"`
		ClaimedPlaquette *float64   `json:"claimed_plaquette"`
		Spatial          *float64   `json:"plaquette_spatial"`
		Temporal         *float64   `json:"plaquette_temporal"`
		LinkTrace        *float64   `json:"link_trace"`
		ClaimedLinkTrace *float64   `json:"claimed_link_trace"`
		PolyakovRe       *float64   `json:"polyakov_re"`
		PolyakovIm       *float64   `json:"polyakov_im"`
		Unitarity        *float64   `json:"unitarity"`
		Norm2            *float64   `json:"norm2"`
		Largest          *float64   `json:"max_abs"`
		NotFinite        int64      `json:"not_finite"`
		FirstSlice       *int       `json:"first_t,omitempty"`
		SliceNorms       []*float64 `json:"norm2_per_t,omitempty"`
		SummedOver       string     `json:"summed_over,omitempty"`
		Mismatches       []string   `json:"mismatches,omitempty"`
		Warnings         []string   `json:"warnings,omitempty"`
	}{
		File: s.File, Record: s.Record, Norm2: finite(&s.Norm2), Largest: finite(&s.Largest), NotFinite: s.NotFinite,
		ClaimedPlaquette: finite(s.ClaimedPlaquette), ClaimedLinkTrace: finite(s.ClaimedLinkTrace),
		SummedOver: s.SummedOver, Mismatches: s.Mismatches, Warnings: s.Warnings,
	}
	if g := s.Gauge; g != nil {
		object.Plaquette, object.Spatial, object.Temporal = finite(&g.Plaquette), finite(&g.Spatial), finite(&g.Temporal)
		object.LinkTrace, object.Unitarity = finite(&g.LinkTrace), finite(&g.Unitarity)
		object.PolyakovRe, object.PolyakovIm = finite(new(real(g.Polyakov))), finite(new(imag(g.Polyakov)))
	}
	for i := range s.SliceNorms {
		object.FirstSlice, object.SliceNorms = &s.FirstSlice, append(object.SliceNorms, finite(&s.SliceNorms[i]))
	}
	return json.Marshal(object)
}

func finite(number *float64) *float64 {
	if number == nil || math.IsNaN(*number) || math.IsInf(*number, 0) {
		return nil
	}
	return number
}

// maxMismatchesShown keeps StatsJSON within its limit, whatever the file claims.
const maxMismatchesShown = 3

// StatsJSON measures the record, and returns the document that a mount shows in
// stats/, with the norms of the time slices. name is what to call the file.
func StatsJSON(ctx context.Context, r *store.Record, name string) ([]byte, error) {
	s, err := Measure(ctx, r)
	if err != nil {
		return nil, err
	}
	s.File, s.Mismatches = name, s.Mismatches[:min(len(s.Mismatches), maxMismatchesShown)]
	return plain.JSON(s)
}

// StatsJSONLimit returns a length that StatsJSON does not exceed, and reads nothing.
// A file system has to tell a file's size before its contents.
func StatsJSONLimit(r *store.Record, name string) int64 {
	const numbers, messages, escaped, line = 760, 600 * (maxMismatchesShown + 2), len(`\u0000`), 32
	limit := numbers + escaped*len(name)
	if _, isGauge := field.LinksOf(r.Description); isGauge {
		limit += messages
	}
	if field.HasSites(r.Description) {
		extents := field.BoxOf(r.Description).Extents()
		if slices := extents[len(extents)-1]; slices <= measure.MaxSlices {
			limit += line * slices
		}
	}
	return int64(limit)
}
