package convert

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/store"
)

// A Pattern makes a name for each file of an ensemble. In it {n} stands for the configuration's
// number, {n:04} for that with at least four digits, {name} for the input's name without the ending of its
// format, and {dir} for the input's directory within the ensemble's.
type Pattern string

var (
	braces      = regexp.MustCompile(`\{[^{}]*\}`)
	numberField = regexp.MustCompile(`^\{n(?::0?(\d{1,2})d?)?\}$`)
)

// An origin is what a Pattern can tell of an input.
type origin struct {
	path     string // as messages name it
	relative string // within the directory or archive that was given
	number   *int64 // nil if it has none
}

// setOffNumber ends a name such as conf.100.nersc, but not one such as small32.nersc.
var setOffNumber = regexp.MustCompile(`[._-](\d{1,9})(\.[A-Za-z]\w*)?$`)

// numberEnding returns the number that ends a name, or nil.
func numberEnding(path string) *int64 {
	found := setOffNumber.FindStringSubmatch(path)
	if found == nil {
		return nil
	}
	number, _ := strconv.ParseInt(found[1], 10, 64) // nine digits fit
	return &number
}

// findOrigin numbers a single conversion, and fills in its LFN. The number is that in
// the input's header, else that which ends the output's name, else that in the input's name.
func findOrigin(_ context.Context, b *Batch) (err error) {
	if b.origin != nil {
		return nil
	}
	o := origin{path: b.from, number: numberEnding(b.Path)}
	if len(b.chosen) > 0 {
		stored, err := b.inputs.record(b.chosen[0])
		if err != nil {
			return err
		}
		o.path = stored.File().Name()
		place := store.Places([]string{o.path})[0]
		if o.number != nil {
			place.Number, place.Named = o.number, o.number
		}
		o.number = place.Given(stored.StatedNumber()).Number
	}
	o.relative, b.origin = filepath.Base(o.path), &o
	b.options.LFN, err = Pattern(b.options.LFN).fill(o)
	return err
}

func (p Pattern) validate() error {
	for _, field := range braces.FindAllString(string(p), -1) {
		if field != "{name}" && field != "{dir}" && !numberField.MatchString(field) {
			return BadOptionsf("%.80q: expected {n}, {n:04}, {name} or {dir}, found %.40s", string(p), field)
		}
	}
	return nil
}

// fill leaves other braces as they are. What it puts in is not looked at again.
func (p Pattern) fill(o origin) (text string, err error) {
	text = braces.ReplaceAllStringFunc(string(p), func(field string) string {
		switch number := numberField.FindStringSubmatch(field); {
		case field == "{name}":
			return withEnding(filepath.Base(o.relative), "")
		case field == "{dir}":
			return filepath.Dir(o.relative)
		case number == nil:
			return field
		case o.number == nil:
			err = errs.Invalidf("%s: neither its header nor its name has a number for the %s in %.80q", o.path, field, string(p))
			return field
		default:
			width, _ := strconv.Atoi(number[1])
			return fmt.Sprintf("%0*d", width, *o.number)
		}
	})
	return text, err
}
