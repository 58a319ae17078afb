package nersc

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// MaxHeader is the most bytes that a header may have.
const MaxHeader = 1 << 20

const (
	beginMark = "BEGIN_HEADER"
	endMark   = "END_HEADER"
	maxVolume = 1 << 40
	// An editor may leave any of these around a line. The last two are a
	// no-break space and a byte order mark.
	blanks = " \t\r\n\u00a0\ufeff"
)

var (
	// ErrSize means that the file is cut short, or longer than its header says.
	ErrSize = errors.New("wrong size")
	// ErrUnsupported means a sound file of a kind that this package does not read.
	ErrUnsupported = errors.New("not supported")
)

var (
	endWord       = regexp.MustCompile(`(?i)[\r\n][ \t\xa0]*` + endMark)
	endLine       = regexp.MustCompile(`(?i)[\r\n][ \t\xa0]*` + endMark + `[ \t\xa0]*(\r*\n|\r)`)
	datatype      = regexp.MustCompile(`^4D_SU([2-9])_GAUGE(?:_([2-9])X([2-9]))?$`)
	floatingPoint = regexp.MustCompile(`^IEEE(32|64)(BIG|LITTLE|)$`)
)

// Recognise reports whether the first bytes of a file begin a NERSC header.
func Recognise(head []byte) bool {
	head = bytes.TrimLeft(head, blanks)
	return len(head) >= len(beginMark) && bytes.EqualFold(head[:len(beginMark)], []byte(beginMark))
}

// Parse reads the header from head, the first bytes of a file of the given
// size. The links are the last [Header.LinksSize] bytes of the file. Line ends,
// spacing, letter case and blank lines do not matter.
func Parse(head []byte, size int64) (Header, error) {
	head = head[:min(len(head), MaxHeader)]
	if !Recognise(head) {
		return Header{}, errors.New("expected the line " + beginMark)
	}
	entriesEnd, headerEnd, found := findEnd(head)
	switch {
	case !found && size <= MaxHeader:
		return Header{}, fmt.Errorf("%w: expected the line %s, found the end of the file after %d bytes", ErrSize, endMark, size)
	case !found:
		return Header{}, fmt.Errorf("expected the line %s within the first %d bytes", endMark, MaxHeader)
	}
	h := Header{Entries: parseEntries(string(head[:entriesEnd]))}
	if err := h.interpret(); err != nil {
		return Header{}, err
	}
	return h, h.checkSize(head, headerEnd, size)
}

// findEnd returns where the line END_HEADER begins and ends. A line end after it is
// never taken for data: a file that lost its last byte would be read one byte off.
func findEnd(head []byte) (from, to int, found bool) {
	if at := endLine.FindSubmatchIndex(head); at != nil {
		if lineEnd := at[2]; head[lineEnd] == '\r' && !bytes.Contains(head[:lineEnd], []byte("\n")) {
			return at[0], lineEnd + 1, true // lines end in CR alone, so what follows it is data
		}
		return at[0], at[1], true
	}
	if at := endWord.FindIndex(head); at != nil { // an editor dropped the header's last line end
		return at[0], at[1], true
	}
	return 0, 0, false
}

func parseEntries(text string) []Entry {
	var entries []Entry
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if key, value, found := strings.Cut(line, "="); found {
			entries = append(entries, Entry{strings.Trim(key, blanks), strings.Trim(value, blanks)})
		}
	}
	return entries
}

// checkSize allows blank lines after the header, if they are exactly what the file has too much.
func (h Header) checkSize(head []byte, headerEnd int, size int64) error {
	expected := int64(headerEnd) + h.LinksSize()
	if size == expected {
		return nil
	}
	if start := size - h.LinksSize(); size > expected && start <= int64(len(head)) {
		gap := head[headerEnd:start]
		if len(bytes.Trim(gap, " \t\r\n")) == 0 && gap[len(gap)-1] == '\n' {
			return nil
		}
	}
	return fmt.Errorf("%w: expected %d bytes (a header of %d, and %d of links on %d,%d,%d,%d), found %d",
		ErrSize, expected, headerEnd, h.LinksSize(), h.Dims[0], h.Dims[1], h.Dims[2], h.Dims[3], size)
}

// interpret fills in the fields from the entries.
func (h *Header) interpret() error {
	values, err := layoutValues(h.Entries)
	if err != nil {
		return err
	}
	if err := h.setDatatype(values["DATATYPE"]); err != nil {
		return err
	}
	if err := h.setFloatingPoint(values["FLOATING_POINT"]); err != nil {
		return err
	}
	volume := int64(1)
	for d := range h.Dims {
		key := fmt.Sprint("DIMENSION_", d+1)
		n, err := strconv.Atoi(values[key])
		if err != nil || n < 1 {
			return fmt.Errorf("%s: expected a whole number of at least 1, found %.40q", key, values[key])
		}
		if int64(n) > maxVolume/volume {
			return fmt.Errorf("%s = %d: the lattice has more than the limit of 2^40 sites", key, n)
		}
		h.Dims[d], volume = n, volume*int64(n)
	}
	if sum, err := strconv.ParseUint(strings.TrimPrefix(values["CHECKSUM"], "0X"), 16, 32); err == nil {
		h.Checksum = new(uint32(sum))
	}
	h.Plaquette, h.LinkTrace = ParseClaim(values["PLAQUETTE"]), ParseClaim(values["LINK_TRACE"])
	return nil
}

// layoutValues returns the upper-case value of each key that is interpreted. A
// key may repeat, but choosing between two values would be a guess.
func layoutValues(entries []Entry) (map[string]string, error) {
	values := map[string]string{}
	for _, e := range ownEntries(entries) {
		switch e.Key {
		case "DATATYPE", "FLOATING_POINT", "DIMENSION_1", "DIMENSION_2", "DIMENSION_3", "DIMENSION_4", "CHECKSUM", "PLAQUETTE", "LINK_TRACE":
		default:
			continue
		}
		value, earlier := strings.ToUpper(e.Value), values[e.Key]
		if value != "" && earlier != "" && value != earlier {
			return nil, fmt.Errorf("%s is given twice, as %.40q and as %.40q: remove the wrong line", e.Key, earlier, value)
		}
		if value != "" {
			values[e.Key] = value
		}
	}
	return values, nil
}

func (h *Header) setDatatype(value string) error {
	if value == "" {
		return errors.New("the header has no DATATYPE")
	}
	found := datatype.FindStringSubmatch(value)
	whole := found != nil && found[2] == found[1] && found[3] == found[1]
	if found == nil || !whole && found[2] != "" {
		return fmt.Errorf("DATATYPE %.40q is %w: expected links, as in 4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3", value, ErrUnsupported)
	}
	h.Colors = int(found[1][0] - '0')
	h.Rows = h.Colors - 1
	if whole {
		h.Rows = h.Colors
	}
	return nil
}

func (h *Header) setFloatingPoint(value string) error {
	if value == "" {
		value = "IEEE32BIG" // as MILC writes
	}
	found := floatingPoint.FindStringSubmatch(value)
	if found == nil {
		return fmt.Errorf("FLOATING_POINT %.40q is %w: expected IEEE32BIG, IEEE64BIG, IEEE32LITTLE or IEEE64LITTLE", value, ErrUnsupported)
	}
	h.WordSize = map[string]int{"32": 4, "64": 8}[found[1]]
	h.Order = map[string]ByteOrder{"BIG": Big, "LITTLE": Little, "": Unstated}[found[2]]
	return nil
}

// Fortran's exponents and a decimal comma leave no doubt about the number.
var respelt = strings.NewReplacer("D", "E", ",", ".")

// ParseClaim reads a plaquette or a link trace. It returns nil for text that is not a number.
func ParseClaim(text string) *float64 {
	number, err := strconv.ParseFloat(respelt.Replace(strings.ToUpper(strings.TrimSpace(text))), 64)
	if err != nil {
		return nil
	}
	return &number
}
