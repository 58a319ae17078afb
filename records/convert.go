package records

import (
	"context"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/convert/fermions"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// ConvertOptions say how to convert. The zero ConvertOptions copy every record as it is.
type ConvertOptions struct {
	Packaging
	// Format is a name such as "nersc". Without it the ending of the new file's name decides, and else it is LIME.
	Format string
	// For names a lattice code, such as "grid", and makes what that code reads.
	For string
	// Records chooses among the records of all inputs, which are numbered one after another. Empty means all.
	Records Selection

	// Gauge says that records of unknown shape are gauge fields. In LIME they become ILDG.
	Gauge bool
	// Times takes some time slices of each field.
	Times TimeRange
	// Tile, if not nil, repeats each field so many times in each direction.
	Tile lattice.Extents
	// Reunitarize projects links onto their group, and refuses those that are not near it.
	Reunitarize bool
	// Rows, if not 0, is how many rows of each link are stored. Float, if 32 or 64, is the bits of each number.
	Rows, Float int

	// Kappa, Source (x, y, z, t) and TimeBoundary ("periodic" or "antiperiodic") are the facts about a propagator
	// that For may need. From names the code that solved it, and XML is the metadata of one that becomes one record.
	Kappa              float64
	Source             []int
	TimeBoundary, From string
	XML                []byte
	// Pack makes one record of many vectors, and Unpack a record of each. Parity, "even" or "odd", makes half records whole.
	Pack, Unpack bool
	Parity       string
	// Basis is the gamma basis to which each record is turned, without For.
	Basis string

	// Salvage leaves out the records that are damaged or opaque, instead of failing.
	Salvage bool
	// NoVerify tests neither checksums nor claimed plaquettes.
	NoVerify bool

	// Expect is told once how many bytes there are to do, and Progress of those that are done. Either may be nil.
	Expect, Progress func(bytes int64)
}

// run calls a conversion with the options in its own terms, and returns its notes.
func (o ConvertOptions) run(ctx context.Context, conversion func(context.Context, convert.Options) error) ([]string, error) {
	ctx, noted := report.Collect(report.To(ctx, report.Listener{Begin: func(_ string, total int64) (func(int64), func()) {
		if o.Expect != nil {
			o.Expect(total)
		}
		return o.Progress, nil
	}}))
	quarks := fermions.Options{
		Kappa: o.Kappa, Source: o.Source, TimeBoundary: o.TimeBoundary, From: o.From, XML: o.XML, Pack: o.Pack, Unpack: o.Unpack, Parity: o.Parity,
		Basis: o.Basis,
	}
	err := conversion(ctx, convert.Options{
		Steps:     []convert.Step{quarks.Step},
		Packaging: packing.Packaging(o.Packaging), Format: o.Format, For: o.For, Records: o.Records, Gauge: o.Gauge, Times: o.Times, Tile: o.Tile,
		Reunitarize: o.Reunitarize, Rows: o.Rows, Float: o.Float, Salvage: o.Salvage, NoVerify: o.NoVerify,
	})
	return noted(), err
}

// Selection is a choice of records by number.
type Selection = store.Selection

// ParseSelection reads numbers and inclusive ranges, such as "3", "0003" or "0,5,50-191".
func ParseSelection(text string) (Selection, error) { return store.ParseSelection(text) }

// Convert copies the records of a file to a new file or set, verifying them as it
// goes. It returns notes on what was lost, rounded or left untested. The output
// appears only when it is whole and on disk.
func Convert(ctx context.Context, in *File, path string, options ConvertOptions) (notes []string, err error) {
	return options.run(ctx, func(ctx context.Context, o convert.Options) error { return convert.File(ctx, in.file, path, o) })
}

// ConvertFiles is [Convert] for the records of any number of files, which it opens
// a few at a time. Several volumes of one set count as that set, once.
func ConvertFiles(ctx context.Context, inputs []string, reading Options, path string, options ConvertOptions) (notes []string, err error) {
	return options.run(ctx, func(ctx context.Context, o convert.Options) error {
		return convert.Files(ctx, inputs, store.Options(reading), path, o)
	})
}
