// Package nersc reads and writes the header of a NERSC gauge file, and takes its checksum.
//
// The file is the line BEGIN_HEADER, lines of KEY = value, the line END_HEADER,
// and then the links with no padding. Sites come in rank order, each with the
// directions x, y, z, t. A link often lacks its last row, which a reader rebuilds.
package nersc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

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

// LinksSize returns the number of bytes that follow the header.
func (h Header) LinksSize() int64 {
	size := int64(4 * h.Rows * h.Colors * 2 * h.WordSize)
	for _, n := range h.Dims {
		size *= int64(n)
	}
	return size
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

// Marshal returns the header in the one spelling that every program reads: one
// space on each side of =, no blank line, a decimal point in each claim, and a
// number for SEQUENCE_NUMBER.
//
// Its length does not depend on the checksum or on claims below 1e100, so a
// writer can leave room for it and fill it in after the links.
func (h Header) Marshal() []byte {
	datatype := fmt.Sprintf("4D_SU%d_GAUGE", h.Colors)
	if h.Rows == h.Colors {
		datatype += fmt.Sprintf("_%dx%d", h.Rows, h.Colors)
	}
	entries := []Entry{{"HDR_VERSION", "1.0"}, {"DATATYPE", datatype}, {"STORAGE_FORMAT", "1.0"}}
	for d, n := range h.Dims {
		entries = append(entries, Entry{fmt.Sprint("DIMENSION_", d+1), strconv.Itoa(n)})
	}
	if h.LinkTrace != nil {
		entries = append(entries, Entry{"LINK_TRACE", formatClaim(*h.LinkTrace)})
	}
	if h.Plaquette != nil {
		entries = append(entries, Entry{"PLAQUETTE", formatClaim(*h.Plaquette)})
	}
	if h.Checksum != nil {
		entries = append(entries, Entry{"CHECKSUM", fmt.Sprintf("%08x", *h.Checksum)})
	}
	entries = append(entries, h.labels()...)
	entries = append(entries, Entry{"FLOATING_POINT", fmt.Sprint("IEEE", 8*h.WordSize, orderNames[h.Order])})

	text := []byte(beginMark + "\n")
	for _, e := range entries {
		text = fmt.Appendf(text, "%s = %s\n", e.Key, e.Value)
	}
	return append(text, endMark+"\n"...)
}

// claimWidth holds a sign and at least ten significant digits.
const claimWidth = 18

// formatClaim spells a number in claimWidth characters, with an exponent only if it must.
func formatClaim(value float64) string {
	if value > -1e6 && value < 1e6 {
		return strconv.FormatFloat(value, 'f', claimWidth, 64)[:claimWidth]
	}
	text := strconv.FormatFloat(value, 'e', 10, 64)
	if mantissa, exponent, found := strings.Cut(text, "e"); found {
		return mantissa + strings.Repeat("0", claimWidth-len(text)) + "e" + exponent
	}
	return fmt.Sprintf("%-*s", claimWidth, text)
}

// describesLinks lists the keys whose values hold only for the bytes they were written with.
var describesLinks = []string{
	"HDR_VERSION", "DATATYPE", "STORAGE_FORMAT", "DIMENSION_1", "DIMENSION_2", "DIMENSION_3", "DIMENSION_4",
	"LINK_TRACE", "PLAQUETTE", "CHECKSUM", "FLOATING_POINT", "SCIDAC_CHECKSUMA", "SCIDAC_CHECKSUMB", "CRC32HASH",
}

// labels returns the entries that outlive a rewriting of the links, each once,
// and defaults for those that some readers demand.
func (h Header) labels() []Entry {
	labels := []Entry{
		{"BOUNDARY_1", "PERIODIC"}, {"BOUNDARY_2", "PERIODIC"}, {"BOUNDARY_3", "PERIODIC"}, {"BOUNDARY_4", "PERIODIC"},
		{"ENSEMBLE_ID", "unknown"}, {"SEQUENCE_NUMBER", "0"},
	}
	place := map[string]int{}
	for i, e := range labels {
		place[e.Key] = i
	}
	for _, e := range ownEntries(h.Entries) {
		e = Entry{strings.Join(strings.Fields(e.Key), "_"), strings.Join(strings.Fields(e.Value), " ")}
		if !isLabel(e) {
			continue
		}
		if i, seen := place[e.Key]; seen {
			labels[i] = e
		} else {
			place[e.Key], labels = len(labels), append(labels, e)
		}
	}
	return labels
}

func isLabel(e Entry) bool {
	if e.Key == "SEQUENCE_NUMBER" {
		_, err := strconv.ParseInt(e.Value, 10, 32)
		return err == nil
	}
	// Some readers end the header at any line that holds END_HEADER.
	line := e.Key + e.Value
	return e.Key != "" && e.Value != "" && !slices.Contains(describesLinks, e.Key) &&
		!strings.Contains(e.Key, "=") && !strings.Contains(line, endMark) && !strings.Contains(line, "\x00")
}
