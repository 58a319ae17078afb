package milc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxInfo is the most bytes that a .info file may have.
const MaxInfo = 1 << 20

// An editor may leave any of these around a word. The last two are a no-break space and a byte order mark.
const blanks = " \t\u00a0\ufeff"

// Entry is one line of a .info file. A string value keeps its quotes.
type Entry struct{ Key, Value string }

// Info is the text file NAME.info, which MILC writes beside NAME.
type Info []Entry

// ParseInfo reads lines of key = value, or of key value as in 1999.
func ParseInfo(text []byte) Info {
	var info Info
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\r' || r == '\n' }) {
		line = strings.Trim(line, blanks)
		if end := strings.IndexAny(line, blanks+"="); end > 0 {
			value := strings.TrimPrefix(strings.TrimLeft(line[end:], blanks), "=")
			info = append(info, Entry{line[:end], strings.TrimLeft(value, blanks)})
		}
	}
	return info
}

// value returns the last value of a key, without its quotes.
func (info Info) value(key string) string {
	for _, e := range slices.Backward(info) {
		if strings.EqualFold(e.Key, key) {
			return strings.Trim(e.Value, blanks+`"'“”`)
		}
	}
	return ""
}

func (info Info) number(key string) *float64 {
	number, err := strconv.ParseFloat(strings.Replace(info.value(key), ",", ".", 1), 64)
	if err != nil {
		return nil
	}
	return &number
}

// Describes reports whether info repeats a file's checksums. If it does not, it belongs to another file.
func (info Info) Describes(h Header) bool {
	var sums []uint32
	for word := range strings.FieldsSeq(strings.ToLower(info.value("checksums"))) {
		sum, err := strconv.ParseUint(strings.TrimPrefix(word, "0x"), 16, 32)
		if err != nil {
			return false
		}
		sums = append(sums, uint32(sum))
	}
	return slices.Equal(sums, []uint32{h.Checksum.Sum29, h.Checksum.Sum31})
}

// Plaquette returns the plaquette that info claims, scaled so that the unit field gives 1, or nil.
func (info Info) Plaquette() *float64 {
	spatial, temporal := info.number("gauge.ssplaq"), info.number("gauge.stplaq")
	if spatial == nil || temporal == nil {
		return nil
	}
	return new((*spatial + *temporal) / 6)
}

// LinkTrace returns the link trace that info claims, or nil.
func (info Info) LinkTrace() *float64 { return info.number("gauge.nersc_linktr") }

// Claims are what a writer measured on the links. The unit field gives 1 for each.
type Claims struct{ SpatialPlaquette, TemporalPlaquette, LinkTrace float64 }

// MarshalInfo returns the .info file for a header. Of the entries in kept, it
// repeats those that outlive a rewriting of the links, such as the action's.
func MarshalInfo(h Header, claims Claims, kept Info) []byte {
	info := Info{
		{"magic_number", fmt.Sprint(h.magic())},
		{"time_stamp", `"` + h.TimeStamp + `"`},
		{"checksums", `"` + h.Checksum.String() + `"`},
	}
	for d, n := range h.Dims {
		info = append(info, Entry{"n" + "xyzt"[d:d+1], strconv.Itoa(n)})
	}
	info = append(info,
		Entry{"gauge.ssplaq", fmt.Sprintf("%.12f", 3*claims.SpatialPlaquette)},
		Entry{"gauge.stplaq", fmt.Sprintf("%.12f", 3*claims.TemporalPlaquette)},
		Entry{"gauge.nersc_linktr", fmt.Sprintf("%.12f", claims.LinkTrace)})
	fresh := info
	for _, e := range kept {
		if fresh.value(e.Key) == "" && !strings.EqualFold(e.Key, "gauge.nersc_checksum") && !strings.ContainsAny(e.Key+e.Value, "\r\n") {
			info = append(info, e)
		}
	}
	var text []byte
	for _, e := range info {
		text = fmt.Appendf(text, "%s = %s\n", e.Key, e.Value)
	}
	return text
}
