package flat

import "github.com/qiofs/qiofs/records/internal/format"

// Carried implements format.Index. A file of one field has no metadata but its record's.
func (c *configuration) Carried() format.CarriedFile { return format.CarriedFile{} }

// Carried implements format.Record. The header goes with the field as its XML.
func (r record) Carried() format.Carried {
	return format.Carried{Metadata: format.Metadata{XML: r.XML()}}
}
