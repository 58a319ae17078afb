package nersc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Marshal returns the header in the one spelling that every program reads: one
// space on each side of =, no blank line, a decimal point in each claim, and a
// number for SEQUENCE_NUMBER that is not 0, which GLU refuses.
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
	for _, e := range h.labels() {
		if room := maxLine - len(e.Key+" = "); room > 0 {
			entries = append(entries, Entry{e.Key, strings.TrimSpace(strings.ToValidUTF8(e.Value[:min(len(e.Value), room)], ""))})
		}
	}
	entries = append(entries, Entry{"FLOATING_POINT", fmt.Sprint("IEEE", 8*h.WordSize, orderNames[h.Order])})

	text := []byte(beginMark + "\n")
	for _, e := range entries {
		text = fmt.Appendf(text, "%s = %s\n", e.Key, e.Value)
	}
	return append(text, endMark+"\n"...)
}

// maxLine leaves room for the newline and a NUL in QDP++'s buffer of 128 bytes.
const maxLine = 126

// LongLabels returns the keys of the entries that Marshal cuts short.
func (h Header) LongLabels() (keys []string) {
	for _, e := range h.labels() {
		if len(e.Key+" = "+e.Value) > maxLine {
			keys = append(keys, e.Key)
		}
	}
	return keys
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
		{"ENSEMBLE_ID", "unknown"}, {"SEQUENCE_NUMBER", "1"},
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
		number, err := strconv.ParseInt(e.Value, 10, 32)
		return err == nil && number != 0
	}
	// Some readers end the header at any line that holds END_HEADER.
	line := e.Key + e.Value
	return e.Key != "" && e.Value != "" && !slices.Contains(describesLinks, e.Key) &&
		!strings.Contains(e.Key, "=") && !strings.Contains(line, endMark) && !strings.Contains(line, "\x00")
}
