package headerxml

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/codec/milc"
	"github.com/qiofs/qiofs/codec/nersc"
	"github.com/qiofs/qiofs/records/internal/format"
)

// ClaimsIn returns the claims of the header that a record's XML holds, if it holds one.
// Without them a conversion would make a wrong plaquette pass every test.
func ClaimsIn(text []byte) format.Claims {
	var d Document
	if !bytes.Contains(text, []byte("Header>")) || xml.Unmarshal(text, &d) != nil || !strings.HasSuffix(d.XMLName.Local, "Header") {
		return format.Claims{}
	}
	return d.Claims()
}

// Claims returns what a header states of its links.
func (d Document) Claims() (claims format.Claims) {
	header := nersc.Header{Entries: d.lines()}
	c := format.Claim{Plaquette: nersc.ParseClaim(header.Value("PLAQUETTE")), LinkTrace: nersc.ParseClaim(header.Value("LINK_TRACE"))}
	switch d.XMLName.Local {
	case NERSC:
		c.Causes = []string{"A NERSC file that leaves out a row loses links that are not in SU(N), such as smeared ones."}
	case OpenQCD:
		c.Causes = []string{"With a Schrödinger-functional background field at the upper end only (open-SF), openQCD counts links that it does not store."}
	case MILC:
		lines := d.milcInfo()
		c = format.Claim{Plaquette: lines.Plaquette(), LinkTrace: lines.LinkTrace(), Causes: []string{
			"MILC's .info may describe the field before it was smeared or given its boundary phases.",
		}}
	default:
		c.UnusedSlice = true
	}
	claims.Add(c)
	for mu := range claims.GParity {
		claims.GParity[mu] = strings.EqualFold(header.Value(fmt.Sprint("BOUNDARY_", mu+1)), "GPARITY")
	}
	claims.Trajectory, _ = strconv.ParseInt(header.Value("SEQUENCE_NUMBER"), 10, 63)
	return claims
}

// PlaquetteKey names the claim in the header of a format that has only a plaquette, scaled so that the unit field gives 1.
const PlaquetteKey = "plaquette"

// NERSCEntries returns the lines of the NERSC header that a record's XML holds, if it holds one.
func NERSCEntries(text []byte) []nersc.Entry { return Parse(text, NERSC).lines() }

func (d Document) lines() (entries []nersc.Entry) {
	for _, e := range d.Entries {
		entries = append(entries, nersc.Entry(e))
	}
	return entries
}

// MILCInfo returns the lines of the .info that a record's XML holds, if it holds one.
func MILCInfo(text []byte) milc.Info { return Parse(text, MILC).milcInfo() }

func (d Document) milcInfo() (lines milc.Info) {
	if d.Info == nil {
		return nil
	}
	for _, e := range d.Info.Entries {
		lines = append(lines, milc.Entry(e))
	}
	return lines
}

// OpenQCDPlaquette returns the claim of the openQCD header that a record's XML holds, or "".
func OpenQCDPlaquette(text []byte) string {
	return nersc.Header{Entries: Parse(text, OpenQCD).lines()}.Value("PLAQUETTE")
}
