package records

import "strings"

// A role is what a physical record is for. The letters spell the grammar in writable.go.
type role byte

const (
	roleOther       role = '?'
	rolePrivateFile role = 'F'
	roleSiteList    role = 'L'
	roleFileXML     role = 'f'
	rolePrivate     role = 'R'
	roleRecordXML   role = 'r'
	roleILDGFormat  role = 'I'
	roleFormat      role = 'G'
	roleLFN         role = 'N'
	roleBinX        role = 'X'
	roleBinary      role = 'B'
	roleChecksum    role = 'C'
)

const (
	typePrivateFile = "scidac-private-file-xml"
	typeSiteList    = "scidac-sitelist"
	typeFileXML     = "scidac-file-xml"
	typePrivate     = "scidac-private-record-xml"
	typeRecordXML   = "scidac-record-xml"
	typeILDGFormat  = "ildg-format"
	typeLFN         = "ildg-data-lfn"
	typeBinX        = "scidac-binx-xml"
	typeBinary      = "scidac-binary-data"
	typeILDGBinary  = "ildg-binary-data"
	typeChecksum    = "scidac-checksum"

	// DIME types are media types.
	dimePrefix = "application/"
	// The first version of QIO gave every record this type.
	typeUntyped = dimePrefix + "text"
)

var roles = map[string]role{
	typePrivateFile: rolePrivateFile, typeSiteList: roleSiteList, typeFileXML: roleFileXML,
	typePrivate: rolePrivate, typeRecordXML: roleRecordXML, typeBinX: roleBinX, typeChecksum: roleChecksum,
	typeILDGFormat: roleILDGFormat, typeLFN: roleLFN, "grid-format": roleFormat,
}

func roleOf(frameType string) role {
	name := strings.TrimPrefix(frameType, dimePrefix)
	switch r, known := roles[name]; {
	case known:
		return r
	case strings.HasSuffix(name, "-binary-data"):
		return roleBinary
	case strings.HasPrefix(name, "etmc-") && strings.HasSuffix(name, "-format"):
		return roleFormat
	default:
		return roleOther
	}
}

// roleByPosition tells untyped records apart: two for the file, then five for each field.
func roleByPosition(n int) role {
	if n < 2 {
		return []role{rolePrivateFile, roleFileXML}[n]
	}
	return []role{rolePrivate, roleRecordXML, roleBinX, roleBinary, roleChecksum}[(n-2)%5]
}

func (r role) isText() bool { return r != roleOther && r != roleSiteList && r != roleBinary }
