package flat

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"slices"
)

// The root elements of the XML that stands for a header.
const (
	nerscRoot   = "nerscHeader"
	milcRoot    = "milcHeader"
	openqcdRoot = "openqcdHeader"
)

// A document is a header as a record's XML. Keys are attributes, since a header
// may hold keys that no element could be named by.
type document struct {
	XMLName xml.Name
	Entries []entry `xml:"entry"`
	Info    *info   `xml:"info"` // MILC's .info file
}

type info struct {
	Entries []entry `xml:"entry"`
}

type entry struct {
	Key   string `xml:"key,attr"`
	Value string `xml:",chardata"`
}

func newDocument(root string, entries ...entry) document {
	return document{XMLName: xml.Name{Local: root}, Entries: entries}
}

// marshal returns well-formed XML whatever the header held: what XML cannot spell becomes U+FFFD.
func (d document) marshal() []byte {
	text, _ := xml.MarshalIndent(d, "", "  ") // strings always marshal
	// Outside an attribute a quote needs no escape, and MILC's values have many.
	text = entryText.ReplaceAllFunc(text, func(value []byte) []byte { return bytes.ReplaceAll(value, []byte("&#34;"), []byte(`"`)) })
	return slices.Concat([]byte(xml.Header), text, []byte("\n"))
}

var entryText = regexp.MustCompile(`>[^<]*</entry>`)

// parseDocument finds a header in a record's XML, so that its labels survive a
// conversion to another format and back. Other XML gives an empty document.
func parseDocument(text []byte, root string) document {
	var d document
	if !bytes.Contains(text, []byte("<"+root)) || xml.Unmarshal(text, &d) != nil || d.XMLName.Local != root {
		return document{}
	}
	return d
}
