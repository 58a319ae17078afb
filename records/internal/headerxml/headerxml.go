// Package headerxml spells the header of a file of one field as a record's XML.
//
// In that form a header travels with its links into a LIME file. So its claims can
// still be tested there, and its labels survive a conversion back.
package headerxml

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"slices"
)

// The root elements, which name the format that a header came from.
const (
	NERSC   = "nerscHeader"
	MILC    = "milcHeader"
	OpenQCD = "openqcdHeader"
)

// A Document is a header. Keys are attributes, since a header may hold keys that no element could be named by.
type Document struct {
	XMLName xml.Name
	Entries []Entry `xml:"entry"`
	Info    *Info   `xml:"info"`
}

// Info is MILC's .info file.
type Info struct {
	Entries []Entry `xml:"entry"`
}

// An Entry is one line or field of a header.
type Entry struct {
	Key   string `xml:"key,attr"`
	Value string `xml:",chardata"`
}

// New returns a document with one of the root elements.
func New(root string, entries ...Entry) Document {
	return Document{XMLName: xml.Name{Local: root}, Entries: entries}
}

// Marshal returns well-formed XML whatever the header held: what XML cannot spell becomes U+FFFD.
func (d Document) Marshal() []byte {
	text, _ := xml.MarshalIndent(d, "", "  ") // strings always marshal
	// Outside an attribute a quote needs no escape, and MILC's values have many.
	text = entryText.ReplaceAllFunc(text, func(value []byte) []byte { return bytes.ReplaceAll(value, []byte("&#34;"), []byte(`"`)) })
	return slices.Concat([]byte(xml.Header), text, []byte("\n"))
}

var entryText = regexp.MustCompile(`>[^<]*</entry>`)

// Parse reads a record's XML if it has the given root. Other text gives an empty document.
func Parse(text []byte, root string) Document {
	var d Document
	if !bytes.Contains(text, []byte("<"+root)) || xml.Unmarshal(text, &d) != nil || d.XMLName.Local != root {
		return Document{}
	}
	return d
}

// Holds reports whether a record's XML is a header of the named format, such as "nersc".
func Holds(text []byte, formatName string) bool {
	return Parse(text, formatName+"Header").XMLName.Local != ""
}
