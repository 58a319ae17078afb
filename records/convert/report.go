package convert

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/records/field"
)

// maxListed keeps a note to a line or two.
const maxListed = 20

// A report gathers what the user should know. What may hold for many records is counted, and said once.
type report struct {
	notes []string
	// lost has the types of the frames that are not kept, by the reason.
	lost map[string]map[string]bool

	// These count the records that were written.
	records, unchecked, unverified int
	floats, refloated, rounded     int
	gauges, reshaped, named        int
	lostILDG, lostRows, notILDG    int
	half, grid                     int
}

func (r *report) notef(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *report) lose(frameType, reason string) {
	if r.lost == nil {
		r.lost = map[string]map[string]bool{}
	}
	if r.lost[reason] == nil {
		r.lost[reason] = map[string]bool{}
	}
	r.lost[reason][fmt.Sprintf("%.130q", frameType)] = true
}

// count enters a record that was written.
func (r *report) count(read *reading, o plan) {
	add := func(counter *int, holds bool) {
		if holds {
			*counter++
		}
	}
	_, isFloat := read.out.Element.Word().Complex()
	links, isLinks := field.LinksOf(read.out.Description)
	r.records++
	add(&r.unverified, o.NoVerify)
	add(&r.unchecked, !o.NoVerify && !read.tested())
	add(&r.floats, isFloat)
	add(&r.refloated, read.out.floatChanged())
	add(&r.rounded, bitsOf(read.out.Description) < bitsOf(read.out.before))
	add(&r.gauges, isLinks)
	// A file of one gauge field has whole links unless it is told otherwise.
	add(&r.reshaped, read.out.rowsChanged() || o.Flat != nil && links.Rows < links.Colors)
	add(&r.named, read.out.named)
}

// summarise turns the counts into notes.
func (r *report) summarise(o plan) {
	for _, reason := range slices.Sorted(maps.Keys(r.lost)) {
		types := slices.Sorted(maps.Keys(r.lost[reason]))
		if len(types) > maxListed {
			types = append(types[:maxListed], "and more")
		}
		r.notef("not kept, as %s: records of type %s", reason, strings.Join(types, ", "))
	}
	for _, counted := range []struct {
		count int
		text  string
	}{
		{r.lostILDG, "not kept, as they belong to gauge fields in LIME: the ILDG format and LFN of %s"},
		{r.lostRows, "only ILDG can say that rows are missing, so readers will not know the links of %s: add --rows with the number of colours to store them whole"},
		{r.notILDG, "the new file is not ILDG, whatever its name: add --ildg to write %s as that"},
		{r.rounded, "the numbers of %s were rounded from 64 to 32 bits"},
		{r.unchecked, "%s had no checksum to verify"},
		{r.unverified, "--no-verify: %s went unverified, so the new file vouches for data that nothing has tested"},
		{r.half, "the QIO library cannot read a half record, which has fewer sites than its lattice: that goes for %s"},
		{r.grid, "Grid's SciDAC reader needs the physical records in Grid's own order, and cannot read the copy of %s: keep the original for Grid"},
	} {
		if counted.count > 0 {
			r.notef(counted.text, english.Plural(counted.count, "record", ""))
		}
	}
	r.noteIdleOptions(o)
}

// noteIdleOptions names the options that changed nothing, since their user expects an effect.
func (r *report) noteIdleOptions(o plan) {
	switch {
	case o.Float == 0 || r.refloated > 0:
	case r.floats == 0:
		r.notef("--float had no effect: no record holds floating-point numbers")
	default:
		r.notef("--float had no effect: the numbers have %d bits already", o.Float)
	}
	switch {
	case o.Rows == 0 || r.reshaped > 0:
	case r.gauges == 0:
		r.notef("--rows had no effect: no record is a gauge field")
	default:
		r.notef("--rows had no effect: the links are read with %d rows already", o.Rows)
	}
	if o.Gauge && r.named == 0 {
		r.notef("--type gauge was not needed: the input already says what it holds")
	}
}
