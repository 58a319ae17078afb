package qio

import "strings"

// A Role is what a frame is for. The values are letters, so that a file's layout can be spelled.
type Role byte

// The roles.
const (
	RoleOther       Role = '?'
	RolePrivateFile Role = 'F'
	RoleSiteList    Role = 'L'
	RoleFileXML     Role = 'f'
	RolePrivate     Role = 'R'
	RoleRecordXML   Role = 'r'
	RoleILDGFormat  Role = 'I'
	RoleFormat      Role = 'G'
	RoleLFN         Role = 'N'
	RoleBinX        Role = 'X'
	RoleBinary      Role = 'B'
	RoleChecksum    Role = 'C'
)

// The types of frame that QIO and ILDG define.
const (
	TypePrivateFile = "scidac-private-file-xml"
	TypeSiteList    = "scidac-sitelist"
	TypeFileXML     = "scidac-file-xml"
	TypePrivate     = "scidac-private-record-xml"
	TypeRecordXML   = "scidac-record-xml"
	TypeILDGFormat  = "ildg-format"
	TypeLFN         = "ildg-data-lfn"
	TypeBinX        = "scidac-binx-xml"
	TypeBinary      = "scidac-binary-data"
	TypeILDGBinary  = "ildg-binary-data"
	TypeChecksum    = "scidac-checksum"

	// DIMEPrefix makes a type a media type, as DIME wants.
	DIMEPrefix = "application/"
	// The first version of QIO gave every record this type.
	typeUntyped = DIMEPrefix + "text"
)

var roles = map[string]Role{
	TypePrivateFile: RolePrivateFile, TypeSiteList: RoleSiteList, TypeFileXML: RoleFileXML,
	TypePrivate: RolePrivate, TypeRecordXML: RoleRecordXML, TypeBinX: RoleBinX, TypeChecksum: RoleChecksum,
	TypeILDGFormat: RoleILDGFormat, TypeLFN: RoleLFN, "grid-format": RoleFormat,
}

// RoleOf returns the role of a type of frame.
func RoleOf(frameType string) Role {
	name := strings.TrimPrefix(frameType, DIMEPrefix)
	switch r, known := roles[name]; {
	case known:
		return r
	case strings.HasSuffix(name, "-binary-data"):
		return RoleBinary
	case strings.HasPrefix(name, "etmc-") && strings.HasSuffix(name, "-format"):
		return RoleFormat
	default:
		return RoleOther
	}
}

// roleByPosition tells untyped records apart: two for the file, then five for each field.
func roleByPosition(n int) Role {
	if n < 2 {
		return []Role{RolePrivateFile, RoleFileXML}[n]
	}
	return []Role{RolePrivate, RoleRecordXML, RoleBinX, RoleBinary, RoleChecksum}[(n-2)%5]
}

func (r Role) isText() bool { return r != RoleOther && r != RoleSiteList && r != RoleBinary }
