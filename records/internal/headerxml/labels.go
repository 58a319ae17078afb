package headerxml

import (
	"github.com/qiofs/qiofs/codec/milc"
	"github.com/qiofs/qiofs/codec/nersc"
)

// PlaquetteKey names the claim in the header of an openQCD file, scaled so that the unit field gives 1.
const PlaquetteKey = "plaquette"

// NERSCEntries returns the lines of the NERSC header that a record's XML holds, if it holds one.
func NERSCEntries(text []byte) (entries []nersc.Entry) {
	for _, e := range Parse(text, NERSC).Entries {
		entries = append(entries, nersc.Entry(e))
	}
	return entries
}

// MILCInfo returns the lines of the .info that a record's XML holds, if it holds one.
func MILCInfo(text []byte) (lines milc.Info) {
	info := Parse(text, MILC).Info
	if info == nil {
		return nil
	}
	for _, e := range info.Entries {
		lines = append(lines, milc.Entry(e))
	}
	return lines
}

// OpenQCDPlaquette returns the claim of the openQCD header that a record's XML holds, or "".
func OpenQCDPlaquette(text []byte) string {
	for _, e := range Parse(text, OpenQCD).Entries {
		if e.Key == PlaquetteKey {
			return e.Value
		}
	}
	return ""
}
