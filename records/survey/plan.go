package survey

import (
	"context"
	"slices"

	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// A Planned file is one that [Each] will come upon.
type Planned struct {
	Path     string
	Relative string // see [Item.Relative]
	Number   *int64 // of the configuration; nil if it has none
	Err      error  // why it cannot be opened
}

// Plan reads the headers of all that Each will come upon, for work that must know every file before
// it starts on one. It leaves out an archive on standard input, which can be read only once: see [Item.IsPiped].
func Plan(ctx context.Context, paths []string, read store.Options) (planned []Planned, err error) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return archive.IsStandardInput(path) && IsDirectory(ctx, path) })
	var names []string
	readHeader := func(ctx context.Context, item Item) Planned {
		p := Planned{Path: item.Path, Relative: item.Relative()}
		file, err := item.Open(ctx)
		if p.Err = err; err == nil {
			p.Number = file.StatedNumber()
			file.Close()
		}
		return p
	}
	_, err = Each(report.Counting(ctx, nil), paths, read, Share{}, readHeader, func(item Item, p Planned) error {
		planned, names = append(planned, p), append(names, item.Path)
		return nil
	})
	for i, place := range store.Places(names) {
		planned[i].Number = place.Given(planned[i].Number).Number
	}
	return planned, err
}

// IsPiped reports whether the item is a member of the archive on standard input.
func (item Item) IsPiped() bool { return archive.IsStandardInput(item.Root) && item.Path != item.Root }
