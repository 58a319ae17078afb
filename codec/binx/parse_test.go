package binx

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/qiofs/qiofs/codec/dtype"
)

func document(definitions, dataset string) string {
	return "<binx><definitions>" + definitions + "</definitions><dataset>" + dataset + "</dataset></binx>"
}

func define(name, body string) string {
	return `<defineType typeName="` + name + `">` + body + `</defineType>`
}

func use(name string) string             { return `<useType typeName="` + name + `"/>` }
func structOf(members ...string) string  { return "<struct>" + strings.Join(members, "") + "</struct>" }
func arrayOf(element, dim string) string { return "<arrayFixed>" + element + dim + "</arrayFixed>" }

// chain defines levels of types, each a struct of so many copies of the one before.
func chain(levels, copies int) string {
	definitions := define("t0", structOf("<byte-8/>"))
	for i := 1; i < levels; i++ {
		definitions += define(fmt.Sprint("t", i), structOf(strings.Repeat(use(fmt.Sprint("t", i-1)), copies)))
	}
	return document(definitions, use(fmt.Sprint("t", levels-1)))
}

func savedForms() map[string]string {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(propagatorText) }
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	return map[string]string{
		"plain":                 propagatorText,
		"BOM":                   "\uFEFF" + propagatorText,
		"BOM, declared Latin-1": "\uFEFF" + replace("UTF-8", "ISO-8859-1"),
		"UTF-16LE":              utf16(unicode.LittleEndian, replace("UTF-8", "UTF-16")),
		"UTF-16BE, stale label": utf16(unicode.BigEndian, propagatorText),
		"UTF-16 and NUL":        utf16(unicode.LittleEndian, propagatorText) + "\x00",
		"UTF-8, stale label":    replace("UTF-8", "UTF-16"),
		"Latin-1 comment":       replace("UTF-8", "ISO-8859-1") + "<!-- \xfc -->",
		"CRLF":                  replace("\n", "\r\n"),
		"comments":              replace("\n", "<!-- <dim/> -->\n"),
		"no namespace":          replace(` xmlns="`+namespace+`"`, ""),
		"prefix":                regexp.MustCompile(`<(/?)(\w)`).ReplaceAllString(replace("xmlns", "xmlns:b"), "<${1}b:$2"),
		"spaced values":         regexp.MustCompile(`="([^"]*)"`).ReplaceAllString(propagatorText, " =\n' $1 '"),
		"NUL":                   propagatorText + "\x00",
	}
}

func TestSavedFormsMeanTheSame(t *testing.T) {
	for name, text := range savedForms() {
		t.Run(name, func(t *testing.T) { wantDocument(t, []byte(text), propagator) })
	}
}

func TestMeaning(t *testing.T) {
	const double = "<double-64/>"
	pair := define("c", structOf(double, double))
	for name, test := range map[string]struct {
		text string
		want Document
	}{
		"three floats":     {document("", structOf(double, double, double)), Document{Element: dtype.Float64, Axes: []Axis{{To: 2}}}},
		"two integers":     {document("", structOf("<long-64/>", "<long-64/>")), Document{Element: dtype.Int64, Axes: []Axis{{To: 1}}}},
		"two complex":      {document(pair, structOf(use("c"), use("c"))), Document{Element: dtype.Complex128, Axes: []Axis{{To: 1}}}},
		"repeated type":    {document(pair+pair, use("c")), Document{Element: dtype.Complex128}},
		"order of the use": {document(pair, `<useType typeName="c" byteOrder="bigEndian"/>`), Document{Element: dtype.Complex128, BigEndian: true}},
		"nearest order": {
			`<binx byteOrder="bigEndian"><dataset byteOrder="littleEndian"><short-16/></dataset></binx>`,
			Document{Element: dtype.Int16},
		},
	} {
		t.Run(name, func(t *testing.T) { wantDocument(t, []byte(test.text), test.want) })
	}
}

func refusals() []struct{ cause, text string } {
	const float = "<float-32/>"
	withDim := func(dim string) string { return document("", arrayOf(float, dim)) }
	return []struct{ cause, text string }{
		{"no XML element", ""},
		{"text outside", "some notes"},
		{"no <dataset>", "<binx/>"},
		{"found <info>", "<info/>"},
		{"found <{urn:other}binx>", `<binx xmlns="urn:other"/>`},
		{"unexpected EOF", "<binx>"},
		{"second root", document("", float) + "<binx/>"},
		{"line 2: invalid UTF-8", "<binx>\n<dataset varName='\xfc'/></binx>"},
		{"line 2: a second <dataset>", "<binx><dataset/>\n<dataset/></binx>"},
		{"in <dataset>, found 2", document("", float+float)},
		{`"a" is both`, `<binx><parameters><param name="a" value="1"/><param name="a" value="2"/></parameters></binx>`},
		{"has no value", `<binx><parameters><param name="a"/></parameters></binx>`},
		{"another meaning", document(define("a", structOf(float))+define("a", structOf(float, float)), float)},
		{"different types", document("", structOf(float, "<integer-32/>"))},
		{"different byte orders", document("", structOf(float, `<float-32 byteOrder="bigEndian"/>`))},
		{"no members", document("", structOf())},
		{`found "big"`, document("", `<float-32 byteOrder="big"/>`)},
		{"unsupported element <arrayVariable>", document("", "<arrayVariable/>")},
		{"unexpected <skip>", document("", "<float-32><skip/></float-32>")},
		{"not defined", document("", use("a"))},
		{"recursive", document(define("a", structOf(use("b")))+define("b", structOf(use("a"))), use("a"))},
		{"one <dim>", withDim(`<dim indexTo="1"/><dim indexTo="1"/>`)},
		{"no indexTo", withDim(`<dim/>`)},
		{"indexTo twice", withDim(`<dim indexTo="1" indexTo="2"/>`)},
		{"attribute indexfrom", withDim(`<dim indexfrom="1" indexTo="2"/>`)},
		{"less than", withDim(`<dim indexFrom="2" indexTo="1"/>`)},
		{"in range", withDim(`<dim indexTo="9223372036854775807"/>`)},
		{"2^62", withDim(`<dim indexTo="2000000000"><dim indexTo="2000000000"/></dim>`)},
		{"32 axes", chain(60, 3)},
		{"types are nested", chain(100, 1)},
		{"elements are nested", strings.Repeat("<binx>", 65)},
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, test := range refusals() {
		if _, err := Parse([]byte(test.text)); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("got %v, want ErrInvalid with %q", err, test.cause)
		}
	}
}

func TestTextLimit(t *testing.T) {
	text := propagatorText + strings.Repeat(" ", 1<<20-len(propagatorText))
	wantDocument(t, []byte(text), propagator)
	if _, err := Parse([]byte(text + " ")); !errors.Is(err, ErrInvalid) {
		t.Fatalf("got %v, want ErrInvalid", err)
	}
}

// Expanding every use would take 4^29 steps.
func TestNestedUsesAreResolvedOnce(t *testing.T) {
	d, err := Parse([]byte(chain(30, 4)))
	if err != nil || len(d.Axes) != 30 {
		t.Fatalf("got %d axes, %v", len(d.Axes), err)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range savedForms() {
		f.Add([]byte(text))
	}
	for _, test := range refusals() {
		f.Add([]byte(test.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		d, err := Parse(data)
		if err != nil {
			if !errors.Is(err, ErrInvalid) {
				t.Fatalf("%v does not wrap ErrInvalid", err)
			}
			return
		}
		if text := d.Marshal(len(d.Axes) / 2); len(text) <= maxTextSize {
			wantDocument(t, text, d)
		}
	})
}
