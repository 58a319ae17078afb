package qcdml

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxDepth is far more than the schema has.
const maxDepth = 64

// An element is a place in a document's text, so that the text around it can be kept as it is.
type element struct {
	name       xml.Name
	tag        string // the name as it is written, with any prefix
	start, end int    // of the whole element
	from, to   int    // of its content
	children   []*element
}

func (e *element) selfClosing() bool { return e.from == e.end }

func (e *element) all(name string) (found []*element) {
	for _, child := range e.children {
		if child.name.Local == name {
			found = append(found, child)
		}
	}
	return found
}

// A document is a text with its tree.
type document struct {
	text []byte
	root *element
}

var (
	declaredEncoding = regexp.MustCompile(`^<\?xml[^>]*?encoding\s*=\s*["']([^"']*)["']`)
	tagName          = regexp.MustCompile(`^<([^\s/>]+)`)
)

// decode undoes what an editor may have done to a template: a byte order mark, UTF-16, blank lines at the top.
func decode(template []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), template)
	hadMark := !bytes.Equal(text, template)
	text = bytes.TrimLeft(text, " \t\r\n")
	at := declaredEncoding.FindSubmatchIndex(text)
	if at != nil && (hadMark || strings.HasPrefix(strings.ToUpper(string(text[at[2]:at[3]])), "UTF")) && !bytes.EqualFold(text[at[2]:at[3]], []byte("UTF-8")) {
		text = slices.Concat(text[:at[2]], []byte("UTF-8"), text[at[3]:])
	}
	return text, err
}

// readable returns a text for the XML decoder, with every byte in its place. In
// an encoding such as ISO-8859-1 the markup is ASCII, and the rest need not be understood.
func readable(text []byte) []byte {
	declared := declaredEncoding.FindSubmatch(text)
	if declared == nil || bytes.EqualFold(declared[1], []byte("UTF-8")) {
		return text
	}
	masked := slices.Clone(text)
	for i, b := range masked {
		if b >= 0x80 {
			masked[i] = '_'
		}
	}
	return masked
}

func parse(text []byte) (*document, error) {
	decoder := xml.NewDecoder(bytes.NewReader(readable(text)))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	top := &element{}
	open := []*element{top}
	for {
		before := int(decoder.InputOffset())
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		current, after := open[len(open)-1], int(decoder.InputOffset())
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > maxDepth {
				return nil, fmt.Errorf("elements are nested more than %d deep", maxDepth)
			}
			child := &element{name: token.Name, tag: string(tagName.FindSubmatch(text[before:after])[1]), start: before, from: after}
			current.children, open = append(current.children, child), append(open, child)
		case xml.EndElement:
			current.to, current.end, open = before, after, open[:len(open)-1]
		case xml.CharData:
			if current == top && len(bytes.TrimSpace(token)) > 0 {
				return nil, fmt.Errorf("expected an XML document, found the text %.40q outside any element", bytes.TrimSpace(token))
			}
		}
	}
	if len(top.children) != 1 {
		return nil, fmt.Errorf("expected an XML document with one outermost element, found %d", len(top.children))
	}
	return &document{text, top.children[0]}, nil
}
