package npy

import (
	"encoding/binary"
	"strings"

	"github.com/qiofs/qiofs/codec/dtype"
)

// typeCodes gives NumPy's kind and size of each element type.
var typeCodes = map[dtype.Type]string{
	dtype.Uint8:      "u1",
	dtype.Int8:       "i1",
	dtype.Uint16:     "u2",
	dtype.Int16:      "i2",
	dtype.Uint32:     "u4",
	dtype.Int32:      "i4",
	dtype.Uint64:     "u8",
	dtype.Int64:      "i8",
	dtype.Float32:    "f4",
	dtype.Float64:    "f8",
	dtype.Complex64:  "c8",
	dtype.Complex128: "c16",
}

// unsupportedTypes names the types whose codes begin with each prefix.
var unsupportedTypes = []struct{ prefix, name string }{
	{"O", "object"},
	{"V", "void"},
	{"S", "string"},
	{"U", "string"},
	{"b1", "bool"},
	{"f2", "float16"},
	{"f12", "longdouble"},
	{"f16", "longdouble"},
	{"c24", "complex longdouble"},
	{"c32", "complex longdouble"},
	{"M", "datetime"},
	{"m", "timedelta"},
}

func (h Header) descr() string {
	switch code := typeCodes[h.Element]; {
	case h.Element.Size() == 1:
		return "|" + code
	case h.BigEndian:
		return ">" + code
	default:
		return "<" + code
	}
}

func parseDescr(descr string) (element dtype.Type, bigEndian bool, err error) {
	code, bigEndian := splitByteOrder(descr)
	for element, known := range typeCodes {
		if code == known {
			return element, bigEndian && element.Size() > 1, nil
		}
	}
	for _, t := range unsupportedTypes {
		if strings.HasPrefix(code, t.prefix) {
			return 0, false, unsupported{invalidf("%s arrays (dtype %.40q) are not supported", t.name, descr)}
		}
	}
	return 0, false, invalidf("unknown dtype %.40q", descr)
}

// splitByteOrder takes any mark but "<" and ">", or none, for the host's order.
func splitByteOrder(descr string) (code string, bigEndian bool) {
	hostIsBig := binary.NativeEndian.Uint16([]byte{0, 1}) == 1
	if strings.IndexAny(descr, "<>=|") != 0 {
		return descr, hostIsBig
	}
	return descr[1:], descr[0] == '>' || descr[0] != '<' && hostIsBig
}
