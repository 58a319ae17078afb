package fermions

import (
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/store"
)

func withMetadata(r convert.Record, metadata format.Metadata) convert.Record {
	return editMetadata(r, func(m *format.Metadata) { *m = metadata })
}

func editMetadata(r convert.Record, edit func(*format.Metadata)) convert.Record {
	return r.Then(func(_ *convert.Reading, c *convert.Content) error { edit(&c.Metadata); return nil })
}

// asShown gives a stored record's sites as a reader sees them, where a plain copy would keep
// MILC's packing. It may be opened many times, and is verified once.
func asShown(stored *store.Record) convert.Record {
	var metadata *format.Metadata
	return convert.Record{Description: stored.Description, Label: stored.Label(), Open: func(reading *convert.Reading) (convert.Content, error) {
		if metadata == nil {
			m, err := reading.Metadata(stored)
			if err != nil {
				return convert.Content{}, err
			}
			metadata = &m
		}
		source, err := reading.Source(stored)
		return convert.Content{Source: source, Metadata: *metadata}, err
	}}
}
