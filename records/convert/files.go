package convert

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// Options say how to convert. The zero Options copy every record to a single LIME file.
type Options struct {
	packing.Packaging
	// Salvage leaves out the records that are damaged or opaque, instead of failing. It fails if none is left.
	Salvage bool
	// Progress, if not nil, is told of the inputs' payload bytes as they are done.
	Progress func(bytes int64)
	// Expect, if not nil, is told once, before Progress is, how many those will be.
	Expect func(total int64)

	// Format is one of [Formats]. If it is empty, the Packaging's Container decides.
	Format string
	// Records chooses among the records of all inputs, which are numbered one after another.
	// If it is empty, all are copied.
	Records store.Selection
	// Float, if 32 or 64, is the bits in which floating-point numbers are stored.
	Float int
	// Rows, if not 0, is how many rows of each link are stored. A row that cannot be rebuilt is not dropped: that is an error.
	Rows int
	// Gauge says that records of unknown shape are gauge fields. In LIME they become ILDG.
	Gauge bool
	// NoVerify tests neither checksums nor stored plaquettes.
	NoVerify bool
}

// Validate refuses choices that do not go together.
func (o Options) Validate() error {
	options, err := o.resolved()
	if err != nil {
		return err
	}
	return options.Validate()
}

func (o Options) resolved() (plan, error) {
	options := plan{
		Packaging: o.Packaging, Choose: func(count int) ([]int, error) { return o.Records.OrAll(count).Numbers(count) },
		Float: o.Float, Rows: o.Rows, Gauge: o.Gauge,
		Salvage: o.Salvage, NoVerify: o.NoVerify, Expect: o.Expect, Progress: o.Progress,
	}
	switch found := slices.Index(store.Formats(), o.Format); {
	case o.Format == "":
	case found < 0:
		return options, errs.Invalidf("expected one of the formats %s, found %q", strings.Join(store.Formats(), ", "), o.Format)
	case store.Table[found].Writing != nil:
		options.Flat = &store.Table[found]
	case o.Format == packing.DIME.String():
		options.Packaging.Container = packing.DIME
	case o.Container != packing.LIME:
		return options, errs.Invalidf("the format %s contradicts the container", o.Format)
	}
	return options, nil
}

// File copies the records of a file to a new file or set, verifying them as it
// goes. LIME and DIME are written in QIO's own layout, with dates, user metadata
// and other programs' physical records kept. It returns notes on what was lost,
// rounded or left untested. The output appears only when it is whole and on disk.
func File(ctx context.Context, in *store.File, path string, options Options) (notes []string, err error) {
	held := func() (format.Index, error) { return in.Index(), in.Watch().Hold() }
	return runConversion(ctx, []Input{held}, path, options)
}

// Files is [File] for the records of any number of files, which it opens
// a few at a time. Several volumes of one set count as that set, once.
// Its notes begin with those of the files.
func Files(ctx context.Context, inputs []string, reading store.Options, path string, options Options) (notes []string, err error) {
	if len(inputs) == 0 {
		return nil, errs.Invalidf("%s: there is no input to convert", path)
	}
	inputs, reading.Salvage = survey.OncePerSet(inputs), options.Salvage
	openers := make([]Input, len(inputs))
	for n, name := range inputs {
		noted := false
		openers[n] = func() (format.Index, error) {
			in, err := store.Open(name, reading)
			if err != nil {
				return nil, err
			}
			if !noted {
				notes, noted = append(notes, in.Notes()...), true
			}
			return in.Index(), nil
		}
	}
	more, err := runConversion(ctx, openers, path, options)
	return append(notes, more...), err
}

func runConversion(ctx context.Context, inputs []Input, path string, options Options) ([]string, error) {
	resolved, err := options.resolved()
	if err != nil {
		return nil, err
	}
	notes, err := run(ctx, inputs, path, resolved)
	named := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if err == nil && options.Format == "" && options.Container == packing.LIME && named != packing.LIME.String() && slices.Contains(store.Formats(), named) {
		notes = append(notes, fmt.Sprintf("%s is a lime file whatever its name: add --format %s to get that format", path, named))
	}
	return notes, err
}
