package write

import (
	"context"
	"slices"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/report/advice"
)

// Remove takes records out of the file, in one pass. Later records move up.
func (w *Writer) Remove(ctx context.Context, numbers []int) error {
	if len(numbers) == 0 {
		return nil
	}
	return w.edit(ctx, func(e *edit) error {
		gone := make([]bool, w.file.NumRecords())
		for _, n := range numbers {
			if err := w.checkNumber(n); err != nil {
				return err
			}
			gone[n] = true
		}
		var kept []int
		for n := range gone {
			if !gone[n] {
				kept = append(kept, n)
			}
		}
		w.planRemoval(ctx, e, gone, kept)
		e.warnings = countWarnings(w.file.XML(), len(gone), len(kept))
		e.check = func(edited *qio.File) error { return w.checkKept(edited, kept, qio.Absent) }
		return nil
	})
}

// planRemoval drops the frames of the records that go, but keeps the formats that other records rely on.
func (s *state) planRemoval(ctx context.Context, e *edit, gone []bool, kept []int) {
	heirs := s.heirsAmong(kept)
	for n := range gone {
		if !gone[n] {
			continue
		}
		g := s.file.At(n).Group()
		for _, frame := range append(s.enclosedBy(g), g.Private, g.XML, g.LFN, g.BinX, g.Binary, g.Checksum) {
			e.drop(frame)
		}
		// A format that later records rely on stays. It must not come before a record that did without.
		heir, needed := heirs[g.Format]
		if next, _ := slices.BinarySearch(kept, n); needed && kept[next] == heir {
			continue
		}
		e.drop(g.Format)
		if needed {
			s.handOn(ctx, e, g.Format, heir)
		}
	}
}

// heirsAmong finds the records that have no format frame of their own, and rely on an earlier
// record's. For each such frame it returns the first record that does: its heir.
func (s *state) heirsAmong(records []int) map[int32]int {
	heirs := map[int32]int{}
	for _, n := range slices.Backward(records) {
		if g := s.file.At(n).Group(); g.Governing != g.Format {
			heirs[g.Governing] = n
		}
	}
	return heirs
}

// handOn copies a format frame to just before the data of a record that relies on it.
func (s *state) handOn(ctx context.Context, e *edit, format int32, heir int) {
	e.insertBefore(s.file.At(heir).Group().Binary, func(o *output) error { return s.copyFrames(ctx, o, int(format), int(format)+1) })
}

// enclosedBy returns the frames about a record that its Group does not number: those within the
// group that qiofs does not interpret, and a second format, as Grid writes beside ILDG's. Other
// frames before the group, such as tmLQCD's xlf-info, may be about the whole file.
func (s *state) enclosedBy(g qio.Group) (frames []int32) {
	master, first := s.file.Master(), g.Binary
	for _, n := range []int32{g.Private, g.XML} {
		if n != qio.Absent {
			first = min(first, n)
		}
	}
	since := g.Binary
	for since > 0 && master.Role(int(since)-1) != qio.RoleBinary {
		since--
	}
	for n := since; n < max(g.Binary, g.Checksum); n++ {
		role := master.Role(int(n))
		isFormat := role == qio.RoleFormat || role == qio.RoleILDGFormat
		isSecondFormat := isFormat && n != g.Format && n < g.Binary
		if isSecondFormat || role == qio.RoleOther && n > first {
			frames = append(frames, n)
		}
	}
	return frames
}

// checkKept refuses an edited file unless its records are the old ones with these numbers, and mean what they did.
// The record numbered changed, if there is one, may differ.
func (s *state) checkKept(edited *qio.File, kept []int, changed int) error {
	if edited.NumRecords() != len(kept) {
		return errs.Invalidf("the change is refused, as it would leave %d records in place of %d", edited.NumRecords(), len(kept))
	}
	for now, n := range kept {
		before, after := s.file.At(n).Heading(), edited.At(now).Heading()
		if n != changed && (!sameLayout(before.Description, after.Description) || before.Checksum != after.Checksum) {
			return errs.Invalidf("the change is refused, as record %d would then be read as something else; "+
				"for a file whose records stand alone, %v", n, advice.Convert)
		}
	}
	return nil
}

// sameLayout reports whether the same bytes would mean the same numbers at the same sites.
func sameLayout(a, b field.Description) bool {
	if a.Kind != b.Kind || a.Element != b.Element || !slices.Equal(a.Shape, b.Shape) {
		return false
	}
	if !field.HasSites(a) {
		return true
	}
	boxA, boxB := field.BoxOf(a), field.BoxOf(b)
	return slices.Equal(a.Extents, b.Extents) && slices.Equal(boxA.Lower, boxB.Lower) && slices.Equal(boxA.Upper, boxB.Upper)
}
