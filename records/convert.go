package records

import (
	"context"

	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/store"
)

// ConvertOptions say how to convert. The zero ConvertOptions copy every record to a single LIME file.
type ConvertOptions = convert.Options

// Selection is a choice of records by number.
type Selection = store.Selection

// ParseSelection reads numbers and inclusive ranges, such as "3", "0003" or "0,5,50-191".
func ParseSelection(text string) (Selection, error) { return store.ParseSelection(text) }

// Convert copies the records of a file to a new file or set, verifying them as it
// goes. It returns notes on what was lost, rounded or left untested. The output
// appears only when it is whole and on disk.
func Convert(ctx context.Context, in *File, path string, options ConvertOptions) (notes []string, err error) {
	return convert.File(ctx, in.file, path, options)
}

// ConvertFiles is [Convert] for the records of any number of files, which it opens
// a few at a time. Several volumes of one set count as that set, once.
func ConvertFiles(ctx context.Context, inputs []string, reading Options, path string, options ConvertOptions) (notes []string, err error) {
	return convert.Files(ctx, inputs, reading, path, options)
}
