package qcdml

import (
	"bytes"
	"errors"
	"html"
	"regexp"
	"strings"
)

// ErrOtherDocument means that a text is not about a configuration at all.
var ErrOtherDocument = errors.New("it is no QCDml document of a configuration")

// Stated is what a document says of its file, as it spells it. What it lacks is "".
type Stated struct {
	LFN, Precision string
	Records        []StatedRecord
}

// A StatedRecord is what a document says of one gauge field.
type StatedRecord struct{ Update, Field, Checksum, Plaquette string }

// Read finds the facts in a document of version 2.0 or 1.3.
func Read(text []byte) (Stated, error) {
	text, err := decode(text)
	if err != nil || !bytes.Contains(text, []byte("gaugeConfiguration")) {
		return Stated{}, ErrOtherDocument
	}
	d, err := parse(text)
	if err != nil {
		return Stated{}, err
	}
	if d.root.name.Local != "gaugeConfiguration" {
		return Stated{}, ErrOtherDocument
	}
	s := Stated{LFN: d.valueIn(d.root, "dataLFN"), Precision: d.valueIn(d.root, "precision")}
	for _, step := range d.steps() {
		for _, r := range step.all("record") {
			s.Records = append(s.Records, StatedRecord{d.valueIn(step, "update"), d.valueIn(r, "field"), d.valueIn(r, "crcCheckSum"), d.valueIn(r, "avePlaquette")})
		}
	}
	management, steps := d.root.all("management"), d.root.all("markovStep")
	switch {
	case s.Records != nil:
	case len(management) == 1 && len(steps) == 1:
		s.LFN = d.valueIn(steps[0], "dataLFN")
		s.Records = []StatedRecord{{Update: d.valueIn(steps[0], "update"), Checksum: d.valueIn(management[0], "crcCheckSum"), Plaquette: d.valueIn(steps[0], "avePlaquette")}}
	default:
		return s, errors.New("it describes no gauge field")
	}
	return s, nil
}

// markup is what may stand within a value without being part of it.
var markup = regexp.MustCompile(`(?s)<!--.*?-->|<!\[CDATA\[|\]\]>`)

func (d *document) valueIn(parent *element, name string) string {
	found := parent.all(name)
	if len(found) == 0 || found[0].selfClosing() {
		return ""
	}
	return strings.TrimSpace(html.UnescapeString(string(markup.ReplaceAll(d.text[found[0].from:found[0].to], nil))))
}
