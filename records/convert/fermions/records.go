package fermions

import (
	"fmt"

	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/store"
)

// withSites returns a record with other sites. The change is tried first on a Source without Storage.
func withSites(r convert.Record, change func(field.Source) (field.Source, error)) (convert.Record, error) {
	tried, err := change(field.Source{Description: r.Description})
	if err != nil {
		return r, fmt.Errorf("%s: %w", r.Label, err)
	}
	return convert.Record{Description: tried.Description, Label: r.Label, Open: func(reading *convert.Reading) (convert.Content, error) {
		c, err := r.Open(reading)
		if err != nil {
			return c, err
		}
		source, err := change(c.Source)
		return convert.Content{Source: source, Metadata: c.Metadata}, err
	}}, nil
}

func withMetadata(r convert.Record, metadata format.Metadata) convert.Record {
	return editMetadata(r, func(m *format.Metadata) { *m = metadata })
}

func editMetadata(r convert.Record, edit func(*format.Metadata)) convert.Record {
	open := r.Open
	r.Open = func(reading *convert.Reading) (convert.Content, error) {
		c, err := open(reading)
		edit(&c.Metadata)
		return c, err
	}
	return r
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
