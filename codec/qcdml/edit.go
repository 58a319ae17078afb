package qcdml

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
)

// An edit puts text in the place of a range of a document.
type edit struct {
	from, to int
	text     string
}

// apply makes edits that do not overlap. Insertions at one place stay in their order.
func (d *document) apply(edits []edit) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	var out []byte
	at := 0
	for _, e := range edits {
		out, at = append(append(out, d.text[at:e.from]...), e.text...), e.to
	}
	return append(out, d.text[at:]...)
}

// replaceContent also serves for <name/>, which it opens.
func replaceContent(e *element, content string) edit {
	if e.selfClosing() {
		return edit{e.end - len("/>"), e.end, ">" + content + "</" + e.tag + ">"}
	}
	return edit{e.from, e.to, content}
}

// set gives a child of parent its content. A child that is missing is
// put where the schema wants it. The parent must not be self-closing.
func (d *document) set(parent *element, name, content string) ([]edit, error) {
	switch found := parent.all(name); len(found) {
	case 0:
	case 1:
		return []edit{replaceContent(found[0], content)}, nil
	default:
		return nil, fmt.Errorf("expected one <%s> in <%s>, found %d", name, parent.name.Local, len(found))
	}
	order, at, indent := childOrder[parent.name.Local], parent.from, ""
	for _, sibling := range parent.children {
		indent = d.spaceBefore(sibling)
		if slices.Contains(order[:slices.Index(order, name)], sibling.name.Local) {
			at = sibling.end
		}
	}
	tag := strings.TrimSuffix(parent.tag, parent.name.Local) + name
	return []edit{{at, at, indent + "<" + tag + ">" + content + "</" + tag + ">"}}, nil
}

// spaceBefore returns the line end and indentation that come before an element.
func (d *document) spaceBefore(e *element) string {
	return string(d.text[len(bytes.TrimRight(d.text[:e.start], " \t\r\n")):e.start])
}

// escape spells text in ASCII, which is right in whatever encoding the template declares.
func escape(text string) string {
	var escaped, out strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	for _, r := range escaped.String() {
		if r < 0x7f {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "&#x%X;", r)
		}
	}
	return out.String()
}
