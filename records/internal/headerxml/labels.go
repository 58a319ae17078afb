package headerxml

import (
	"github.com/qiofs/qiofs/codec/milc"
	"github.com/qiofs/qiofs/codec/nersc"
)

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
