package binx

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxDepth bounds the nesting of both XML elements and defined types.
const maxDepth = 64

// node is an XML element.
type node struct {
	name       string // with its namespace in braces, unless that is BinX's or none
	line       int
	attributes map[string]string // trimmed, and without those of other namespaces
	children   []*node
}

func (n *node) errorf(format string, args ...any) error {
	return fmt.Errorf("%w: line %d: %s", ErrInvalid, n.line, fmt.Sprintf(format, args...))
}

// required returns an attribute that must be present and not blank.
func (n *node) required(attribute string) (string, error) {
	value := n.attributes[attribute]
	if value == "" {
		return "", n.errorf("<%s> has no %s", n.name, attribute)
	}
	return value, nil
}

// allowAttributes refuses all others but remarks: an unknown attribute, or a
// misspelled one, may be meant to change the layout.
func (n *node) allowAttributes(allowed ...string) error {
	for _, name := range slices.Sorted(maps.Keys(n.attributes)) {
		if name != "info" && name != "comment" && !slices.Contains(allowed, name) {
			return n.errorf("<%s> has the unsupported attribute %s", n.name, name)
		}
	}
	return nil
}

// onlyChild returns the element inside n, of which there must be exactly one.
func (n *node) onlyChild() (*node, error) {
	if len(n.children) != 1 {
		return nil, n.errorf("expected one element in <%s>, found %d", n.name, len(n.children))
	}
	return n.children[0], nil
}

// readTree returns the root element.
func readTree(decoder *xml.Decoder) (*node, error) {
	document := &node{}
	open := []*node{document}
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return rootOf(document)
		}
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			child, err := newNode(token, line)
			if err != nil {
				return nil, err
			}
			if len(open) > maxDepth {
				return nil, child.errorf("elements are nested more than %d deep", maxDepth)
			}
			parent.children = append(parent.children, child)
			open = append(open, child)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if parent == document && len(bytes.TrimSpace(token)) > 0 {
				return nil, fmt.Errorf("%w: line %d: text outside any XML element", ErrInvalid, line)
			}
		}
	}
}

func rootOf(document *node) (*node, error) {
	switch len(document.children) {
	case 0:
		return nil, fmt.Errorf("%w: no XML element", ErrInvalid)
	case 1:
		return document.children[0], nil
	default:
		return nil, document.children[1].errorf("a second root element")
	}
}

func newNode(start xml.StartElement, line int) (*node, error) {
	n := &node{name: start.Name.Local, line: line, attributes: map[string]string{}}
	if space := start.Name.Space; !isBinXSpace(space) {
		// Clipped, or a long namespace would be copied into every element.
		n.name = fmt.Sprintf("{%s}%s", space[:min(len(space), 80)], n.name)
	}
	for _, attribute := range start.Attr {
		name := attribute.Name.Local
		if name == "xmlns" || !isBinXSpace(attribute.Name.Space) {
			continue
		}
		if _, repeated := n.attributes[name]; repeated {
			return nil, n.errorf("<%s> has the attribute %s twice", n.name, name)
		}
		n.attributes[name] = strings.TrimSpace(attribute.Value)
	}
	return n, nil
}

func isBinXSpace(space string) bool {
	space = strings.TrimSpace(space)
	return space == "" || space == namespace
}

const maxTextSize = 1 << 20

// newDecoder reads UTF-8, or the encoding of a byte order mark.
func newDecoder(data []byte) (*xml.Decoder, error) {
	if len(data) > maxTextSize {
		return nil, fmt.Errorf("%w: %d bytes of text, and the limit is %d", ErrInvalid, len(data), maxTextSize)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	// C programs write the terminating NUL. After UTF-16 it is half a
	// character, which decodes as U+FFFD.
	decoder := xml.NewDecoder(bytes.NewReader(bytes.TrimRight(text, "\x00\uFFFD \t\r\n")))
	// Editors leave the declaration as it was when they change the encoding.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return decoder, nil
}
