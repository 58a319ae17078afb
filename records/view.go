package records

import "github.com/qiofs/qiofs/records/internal/field"

// View is the arrangement of a payload outside the file. The zero View is rank
// order on one node, in the host's byte order.
type View = field.View

// ByteOrder is the order of bytes in a word.
type ByteOrder = field.ByteOrder

// The byte orders.
const (
	HostEndian   = field.HostEndian
	BigEndian    = field.BigEndian
	LittleEndian = field.LittleEndian
)
