package quark

import (
	"cmp"
	"fmt"

	"github.com/qiofs/qiofs/codec/scidac"
)

// The types of tmLQCD's physical records.
const (
	TypeKind           = "propagator-type"
	TypeInverterInfo   = "inverter-info"
	TypeGaugeChecksum  = "gauge-scidac-checksum-copy"
	TypeSolutionFormat = "etmc-propagator-format"
	TypeSourceFormat   = "etmc-source-format"
)

// SolutionsOnly is the text of TypeKind for a file whose every field is a solution.
const SolutionsOnly = "DiracFermion_Sink"

// IsTmLQCDInfo reports whether a type of physical record tells of a solve or of its gauge field.
func IsTmLQCDInfo(frameType string) bool {
	return frameType == TypeInverterInfo || frameType == TypeGaugeChecksum || frameType == "xlf-info" || frameType == "gauge-ildg-data-lfn-copy"
}

// HasTwoFlavours reads a format record.
func HasTwoFlavours(format []byte) bool {
	flavours, _ := scidac.Lookup(format, "flavours")
	return number(flavours) > 1
}

// SolutionFormat is the format record of one solution. The extents are x, y, z and t.
func SolutionFormat(bits int, extents []int) []byte {
	return fmt.Appendf(nil, "%s\n<etmcFormat>\n  <field>diracFermion</field>\n  <precision>%d</precision>\n  <flavours>1</flavours>\n"+
		"  <lx>%d</lx>\n  <ly>%d</ly>\n  <lz>%d</lz>\n  <lt>%d</lt>\n</etmcFormat>", prolog, bits, extents[0], extents[1], extents[2], extents[3])
}

// ParseInverterInfo reads the valence quark's masses. Those in xlf-info are the sea's.
func ParseInverterInfo(text []byte) Solve {
	return Solve{Kappa: number(setting(text, "kappa")), TwistedMass: cmp.Or(number(setting(text, "mu")), number(setting(text, "mubar")))}
}

// InverterInfo states no twisted mass, since other codes' files do not give theirs.
func InverterInfo(s Solve) []byte {
	text := []byte("solver = converted by qiofs\n")
	if s.Kappa != 0 {
		text = fmt.Appendf(text, "kappa = %.12f\n", s.Kappa)
	}
	return text
}
