// Package scidac reads and writes the small XML records that describe the data
// in SciDAC and ILDG files.
//
// Real files hold XML that is not well formed, so the parsers look up the few
// tags they need by name. The writers spell each record as the USQCD QIO
// library does, without the NUL that ends it in a file.
package scidac

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"iter"
	"strconv"
	"strings"
)

// ErrInvalid is wrapped by every parser's errors.
var ErrInvalid = errors.New("invalid metadata")

const (
	prolog        = `<?xml version="1.0" encoding="UTF-8"?>`
	maxValue      = 4096
	maxDimensions = 8
)

// values yields the text that follows each opening tag of the given local name.
func values(text []byte, name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for found := true; found; {
			if _, text, found = bytes.Cut(text, []byte("<")); bytes.HasPrefix(text, []byte("!--")) {
				_, text, _ = bytes.Cut(text, []byte("-->"))
				continue
			}
			tag := text[:max(0, bytes.IndexAny(text, "<> \t\r\n"))]
			if string(tag[bytes.IndexByte(tag, ':')+1:]) != name || tag[0] == '/' {
				continue
			}
			_, text, _ = bytes.Cut(text, []byte(">"))
			value, _, _ := bytes.Cut(text, []byte("<"))
			if !yield(html.UnescapeString(string(bytes.TrimSpace(value[:min(len(value), maxValue)])))) {
				return
			}
		}
	}
}

// Lookup returns the text inside the first tag of the given name.
func Lookup(text []byte, name string) (value string, found bool) {
	for value := range values(text, name) {
		return value, true
	}
	return "", false
}

// A parser remembers the first value that it could not read.
type parser struct {
	text []byte
	err  error
}

func (p *parser) fail(name, expected, found string) {
	if p.err == nil {
		p.err = fmt.Errorf("%w: expected %s in <%s>, found %.60q", ErrInvalid, expected, name, found)
	}
}

func (p *parser) word(name string) string {
	value, _ := Lookup(p.text, name)
	return value
}

// number returns 0 for a tag that is absent or empty.
func (p *parser) number(name string) int {
	value := p.word(name)
	if value == "" {
		return 0
	}
	return p.whole(name, value)
}

func (p *parser) numbers(name string) (numbers []int) {
	for _, field := range strings.Fields(p.word(name)) {
		numbers = append(numbers, p.whole(name, field))
	}
	return numbers
}

func (p *parser) whole(name, value string) int {
	n, err := strconv.Atoi(value)
	if err != nil || n < 0 {
		p.fail(name, "a whole number", value)
		return 0
	}
	return n
}

// A builder writes one record.
type builder struct{ bytes.Buffer }

func (b *builder) word(name, value string) {
	fmt.Fprintf(b, "<%s>", name)
	_ = xml.EscapeText(b, []byte(value)) // a Buffer takes every write
	fmt.Fprintf(b, "</%s>", name)
}

func (b *builder) number(name string, n int) { b.word(name, strconv.Itoa(n)) }

func (b *builder) numbers(name string, numbers []int) {
	var list []byte
	for _, n := range numbers {
		list = fmt.Appendf(list, "%d ", n)
	}
	b.word(name, string(list))
}

func (b *builder) document(root, attributes string) []byte {
	return fmt.Appendf(nil, "%s<%s%s>%s</%[2]s>", prolog, root, attributes, b.Bytes())
}
