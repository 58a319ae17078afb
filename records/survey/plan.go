package survey

import (
	"context"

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
// it starts on one. An archive on standard input is saved whole, so that it can be read again.
func Plan(ctx context.Context, paths []string, read store.Options) (planned []Planned, err error) {
	for _, path := range paths {
		if archive.IsStandardInput(path) {
			_, _ = archive.New(ctx).Stat(path) // the walk meets the error again
		}
	}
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
	err = Each(report.Counting(ctx, nil), paths, read, Share{}, readHeader, func(item Item, p Planned) error {
		planned, names = append(planned, p), append(names, item.Path)
		return nil
	})
	for i, place := range store.Places(names) {
		planned[i].Number = place.Given(planned[i].Number).Number
	}
	return planned, err
}
