package convert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report"
)

// takeFileXML gives the batch the first file metadata that its inputs have. It refuses
// inputs whose metadata gives their records different meanings, since only one can be kept.
func takeFileXML(ctx context.Context, b *Batch) error {
	b.unkept = map[string]bool{}
	used := []pick{{}}
	if len(b.chosen) > 0 {
		used = b.chosen
	}
	seen, firstMeaning, others := map[int]bool{}, "", 0
	for _, p := range used {
		if seen[p.input] {
			continue
		}
		seen[p.input] = true
		carried, err := b.carriedBy(p.input)
		if err != nil {
			return err
		}
		maps.Copy(b.unkept, carried.FrameTypes)
		if len(seen) == 1 {
			b.from, firstMeaning = b.inputs.paths[p.input], meaningOf(carried.XML)
		}
		switch {
		case meaningOf(carried.XML) != firstMeaning:
			return errs.Invalidf("%s and %s cannot be joined: the file XML of only one says that its records hold one parity", b.from, b.inputs.paths[p.input])
		case b.XML == nil:
			b.XML = carried.XML
		case carried.XML != nil && !bytes.Equal(withCount(carried.XML, 0), withCount(b.XML, 0)):
			others++
		}
	}
	if others > 0 {
		report.Notef(ctx, "not kept, as a file has only one: the file XML of %d more of the inputs", others)
	}
	return b.recount(ctx)
}

func (b *Batch) carriedBy(input int) (carried format.CarriedFile, err error) {
	file, err := b.inputs.file(input)
	if err != nil {
		return carried, err
	}
	return file.Carried()
}

// meaningOf returns MILC's or QUDA's mark that all of a file's records hold one parity, or "".
func meaningOf(fileXML []byte) string {
	if value, _ := scidac.Lookup(fileXML, "format"); value == "Packed" {
		return value
	}
	if value, _ := scidac.Lookup(fileXML, "subset"); value == "parity" {
		return value
	}
	return ""
}

// statedCount is how many vectors a file says that it holds. MILC reads as many records.
var statedCount = regexp.MustCompile(`(?i)(<nvecs?>\s*)\d+(\s*</)`)

func withCount(fileXML []byte, count int) []byte {
	return statedCount.ReplaceAll(fileXML, fmt.Appendf(nil, "${1}%d${2}", count))
}

// recount makes a count in the file's XML follow the choice of records.
func (b *Batch) recount(ctx context.Context) error {
	if !statedCount.Match(b.XML) {
		return nil
	}
	if b.options.Salvage {
		if err := b.dropDamaged(ctx); err != nil {
			return err
		}
	}
	count := 0
	for _, r := range b.Records {
		if field.HasSites(r.Description) {
			count += max(r.Datacount, 1)
		}
	}
	b.XML = withCount(b.XML, count)
	return nil
}

// dropDamaged verifies the records beforehand, since the count is written before any of them.
func (b *Batch) dropDamaged(ctx context.Context) error {
	records, chosen := b.Records, b.chosen
	b.Records, b.chosen = nil, nil
	for n, r := range records {
		reading := b.newReading(ctx, 0)
		_, err := r.Open(reading)
		if err = reading.explain(err); errors.Is(err, errs.ErrDamaged) {
			b.leave(ctx, "left out: ", err)
			continue
		} else if err != nil {
			return err
		}
		b.Records, b.chosen = append(b.Records, r), append(b.chosen, chosen[n])
	}
	return nil
}
