package convert

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/records/internal/format"
)

// suitParsers mends the user's texts for a code that parses them.
func suitParsers(_ context.Context, b *Batch) error {
	if c, _ := codeNamed(b.Code); !c.parsesXML || b.format.Writing.OneField {
		return nil
	}
	b.XML = wellFormed(b.XML)
	return b.each(func(r Record) (Record, error) {
		return r.Then(func(reading *Reading, c *Content) error {
			if b.Code == "grid" && b.options.ILDG {
				dropBlankClaims(reading, c)
			}
			c.XML = wellFormed(c.XML)
			return nil
		}), nil
	})
}

// dropBlankClaims serves Grid's ILDG reader, which takes a plaquette that is blank for a claim of 0.
func dropBlankClaims(reading *Reading, c *Content) {
	c.Frames = slices.DeleteFunc(slices.Clone(c.Frames), func(f format.Frame) bool { return strings.HasSuffix(f.Type, "grid-format") })
	plaquette, _ := scidac.Lookup(c.XML, "plaq")
	if bytes.Contains(c.XML, []byte("usqcdInfo")) && strings.Trim(plaquette, "0. \n") == "" {
		c.XML = nil
		reading.note("not kept, as Grid would take its blank plaquette for a wrong one: the XML of %s")
	}
}

// wellFormed returns XML as it is, and puts other text into an element.
func wellFormed(text []byte) []byte {
	if text == nil {
		return nil
	}
	decoder, elements := xml.NewDecoder(bytes.NewReader(text)), 0
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	token, err := decoder.Token()
	for ; err == nil; token, err = decoder.Token() {
		if _, starts := token.(xml.StartElement); starts {
			elements++
		}
	}
	if errors.Is(err, io.EOF) && elements > 0 && bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
		return text
	}
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, text) // a Buffer never fails
	return fmt.Appendf(nil, `<?xml version="1.0" encoding="UTF-8"?><info>%s</info>`, bytes.ReplaceAll(escaped.Bytes(), []byte("&#xA;"), []byte("\n")))
}
