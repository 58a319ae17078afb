// Package nersc reads and writes the header of a NERSC gauge file, and takes its checksum.
//
// The file is the line BEGIN_HEADER, lines of KEY = value, the line END_HEADER,
// and then the links with no padding. Sites come in rank order, each with the
// directions x, y, z, t. A link often lacks its last row, which a reader rebuilds.
//
// DATATYPE 4D_SU3_GAUGE has two rows a link and 4D_SU3_GAUGE_3x3 three, and other N
// are spelt alike. Without FLOATING_POINT the numbers are IEEE32BIG.
package nersc

import "strings"

// ByteOrder is what FLOATING_POINT says of the order of bytes.
type ByteOrder uint8

// The byte orders.
const (
	Big ByteOrder = iota
	Little
	// Unstated is a bare IEEE32 or IEEE64, which is big-endian to some programs
	// and little-endian to others. Only the checksum can tell.
	Unstated
)

var orderNames = [...]string{Big: "BIG", Little: "LITTLE", Unstated: ""}

// Entry is one KEY = value line.
type Entry struct{ Key, Value string }

// Header says what the links are, and what their writer measured on them.
type Header struct {
	Dims         [4]int // x, y, z, t
	Colors, Rows int    // a stored link is Rows × Colors complex numbers
	WordSize     int    // the bytes in a real number
	Order        ByteOrder

	// Each of these is nil if the header has no number for it.
	Checksum             *uint32
	Plaquette, LinkTrace *float64

	// Entries are all the lines of a parsed header, in order. Marshal writes
	// those of them that do not describe the links, such as ENSEMBLE_ID.
	Entries []Entry
}

// Value returns the text of an upper-case key, or "" if the header has none.
func (h Header) Value(key string) string {
	for _, e := range ownEntries(h.Entries) {
		if e.Key == key && e.Value != "" {
			return e.Value
		}
	}
	return ""
}

// ownEntries returns the entries with upper-case keys, less the .info file that
// MILC embeds between two MILC_INFO lines, whose keys mean other things.
func ownEntries(entries []Entry) []Entry {
	var own []Entry
	embeddedFrom := -1
	for _, e := range entries {
		key := strings.ToUpper(e.Key)
		switch {
		case key != "MILC_INFO":
			own = append(own, Entry{key, e.Value})
		case embeddedFrom < 0:
			embeddedFrom = len(own)
		default:
			own, embeddedFrom = own[:embeddedFrom], -1
		}
	}
	return own
}
