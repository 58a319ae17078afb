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

// ErrGenerator is for the files in which Grid keeps its random numbers' state, under a NERSC header.
var ErrGenerator = errors.New("it holds the state of a random number generator")

var (
	endWord       = regexp.MustCompile(`(?i)[\r\n][ \t\xa0]*` + endMark)
	endLine       = regexp.MustCompile(`(?i)[\r\n][ \t\xa0]*` + endMark + `[ \t\xa0]*(\r*\n|\r)`)
	datatype      = regexp.MustCompile(`^4D_SU([2-9]|[1-3]\d)_GAUGE(?:_(\d+)X(\d+))?$`)
	floatingPoint = regexp.MustCompile(`^IEEE(32|64)(BIG|LITTLE|)$`)
)

// Recognise reports whether the first bytes of a file begin a NERSC header.
func Recognise(head []byte) bool {
	head = bytes.TrimLeft(head, blanks)
	return len(head) >= len(beginMark) && bytes.EqualFold(head[:len(beginMark)], []byte(beginMark))
}

// Parse reads the header from the first bytes of a file, and returns it with its size.
// Line ends, spacing, letter case and blank lines do not matter. The error for
// numbers of a kind that is not read wraps errors.ErrUnsupported.
func Parse(head []byte) (h Header, size int, err error) {
	head = head[:min(len(head), MaxHeader)]
	if !Recognise(head) {
		return h, 0, errors.New("expected the line " + beginMark)
	}
	entriesEnd, size, found := findEnd(head)
	if !found {
		return h, 0, fmt.Errorf("expected the line %s, found none in the first %d bytes", endMark, len(head))
	}
	h.Entries = parseEntries(string(head[:entriesEnd]))
	err = h.interpret()
	return h, size, err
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

// interpret fills in the fields from the entries.
func (h *Header) interpret() error {
	values, err := layoutValues(h.Entries)
	if err != nil {
		return err
	}
	if values["DATATYPE"] == "" && h.Value("DATA_PER_SITE") != "" || h.Value("DIMENSION_5") > "1" {
		return fmt.Errorf("%w: reading a field that is not links in four dimensions, such as a gauge transformation", errors.ErrUnsupported)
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
	switch value {
	case "":
		return errors.New("the header has no DATATYPE")
	case "RANLUX48", "MT19937", "SITMO":
		return fmt.Errorf("DATATYPE %q: %w", value, ErrGenerator)
	}
	if found := datatype.FindStringSubmatch(value); found != nil {
		h.Colors, _ = strconv.Atoi(found[1])
		h.Rows, _ = strconv.Atoi(found[2])
		if found[2] == "" {
			h.Rows, found[3] = h.Colors-1, found[1]
		}
		if found[3] == found[1] && (h.Rows == h.Colors || h.Rows == h.Colors-1) {
			return nil
		}
	}
	return fmt.Errorf("%w: reading DATATYPE %.40q; expected links, as in 4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3", errors.ErrUnsupported, value)
}

func (h *Header) setFloatingPoint(value string) error {
	if value == "" {
		value = "IEEE32BIG" // as MILC writes
	}
	found := floatingPoint.FindStringSubmatch(value)
	if found == nil {
		return fmt.Errorf("%w: reading FLOATING_POINT %.40q; expected IEEE32BIG, IEEE64BIG, IEEE32LITTLE or IEEE64LITTLE", errors.ErrUnsupported, value)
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
