// Package qcdml writes and reads the QCDml document that describes a gauge configuration
// to the International Lattice Data Grid.
//
// Most of such a document is the same for a whole ensemble: who made it, on what
// machine, with what code. So it is made from a template, of version 2.0 or 1.3,
// in which only the facts of one file are replaced. The rest is kept byte for byte.
package qcdml

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxTemplate is the limit on a template's bytes, and on what is repeated of it.
const MaxTemplate = 4 << 20

// Placeholder stands in [Blank] for what only the file's maker knows.
const Placeholder = "UNKNOWN"

// Blank is the template for those who have none. It is valid under the schema of version 2.0.0.
const Blank = `<?xml version="1.0" encoding="UTF-8"?>
<gaugeConfiguration xmlns="http://www.lqcd.org/ildg/QCDml/config2.0">
  <dataLFN>lfn://UNKNOWN</dataLFN>
  <management>
    <archiveHistory>
      <archiveEvent>
        <revisionAction>generate</revisionAction>
        <participant>
          <name>UNKNOWN</name>
          <institution>UNKNOWN</institution>
        </participant>
        <date>1970-01-01T00:00:00Z</date>
      </archiveEvent>
    </archiveHistory>
  </management>
  <implementation>
    <machine>
      <name>UNKNOWN</name>
      <institution>UNKNOWN</institution>
      <machineType>UNKNOWN</machineType>
    </machine>
    <code>
      <name>UNKNOWN</name>
      <version>UNKNOWN</version>
      <date>1970-01-01T00:00:00Z</date>
    </code>
  </implementation>
  <algorithm/>
  <precision/>
  <markovSequence>
    <markovChainURI>mc://UNKNOWN</markovChainURI>
    <series>UNKNOWN</series>
    <markovStep>
      <update>0</update>
      <record>
        <field/>
        <crcCheckSum/>
        <avePlaquette/>
      </record>
    </markovStep>
  </markovSequence>
</gaugeConfiguration>
`

// Facts are what a document says of one file.
type Facts struct {
	LFN       string // "" keeps the template's
	Update    string // the step of the Markov chain, in the place of the Records' own
	Precision string // "single", "double" or "mixed"
	Records   []Record
}

// A Record is one gauge field of a file.
type Record struct {
	Field     string // such as "su3gauge"
	Checksum  uint32 // the Cksum of the ildg-binary-data record
	Plaquette float64
	Update    string // "" keeps the template's
}

// childOrder is the order in which the schemas of both versions want the children of an element.
var childOrder = map[string][]string{
	"gaugeConfiguration": {"dataLFN", "management", "implementation", "algorithm", "precision", "markovSequence", "markovStep"},
	"management":         {"revisions", "crcCheckSum", "archiveHistory"},
	"markovStep":         {"markovChainURI", "series", "annotation", "update", "record", "avePlaquette", "dataLFN"},
	"record":             {"annotation", "field", "crcCheckSum", "avePlaquette"},
}

// A value is a fact and its place. One without text is left as the template has it.
type value struct {
	parent     *element
	name, text string
}

// Fill returns the template with the facts in their places.
func Fill(template []byte, facts Facts) ([]byte, error) {
	if len(template) > MaxTemplate {
		return nil, fmt.Errorf("more than the limit of %d MiB", MaxTemplate>>20)
	}
	if len(facts.Records) == 0 {
		return nil, errors.New("there is no gauge field to describe")
	}
	text, err := decode(template)
	if err != nil {
		return nil, err
	}
	// Each step edits the text, and the next finds the elements anew.
	for _, step := range []func(*document, Facts) ([]edit, error){openParents, addRecords, repeatRecord, fillValues} {
		d, err := parse(text)
		if err != nil {
			return nil, err
		}
		if d.root.name.Local != "gaugeConfiguration" {
			return nil, fmt.Errorf("expected the document of a configuration, <gaugeConfiguration>, found <%.40s>", d.root.name.Local)
		}
		edits, err := step(d, facts)
		if err != nil {
			return nil, err
		}
		text = d.apply(edits)
	}
	if text[len(text)-1] != '\n' {
		text = append(text, '\n')
	}
	return text, nil
}

// Check says why a template cannot be filled in for any file.
func Check(template []byte) error {
	stated, _ := Read(template) // Fill words the faults
	_, err := Fill(template, Facts{Records: make([]Record, max(1, len(stated.Records)))})
	return err
}

// steps returns the markovStep elements of version 2. Version 1 has a single one, outside any sequence.
func (d *document) steps() (steps []*element) {
	for _, sequence := range d.root.all("markovSequence") {
		steps = append(steps, sequence.all("markovStep")...)
	}
	return steps
}

func (d *document) records() (records []*element) {
	for _, step := range d.steps() {
		records = append(records, step.all("record")...)
	}
	return records
}

// openParents turns <record/> and the like into a pair of tags, to make room for children.
func openParents(d *document, _ Facts) (edits []edit, _ error) {
	parents := slices.Concat(d.steps(), d.records())
	if len(parents) == 0 {
		parents = slices.Concat(d.root.all("management"), d.root.all("markovStep"))
	}
	for _, parent := range parents {
		if parent.selfClosing() {
			edits = append(edits, replaceContent(parent, ""))
		}
	}
	return edits, nil
}

func addRecords(d *document, _ Facts) (edits []edit, _ error) {
	for _, step := range d.steps() {
		if len(step.all("record")) == 0 {
			added, _ := d.set(step, "record", "") // only several records could be refused
			edits = append(edits, added...)
		}
	}
	return edits, nil
}

// repeatRecord lets a template with one record serve a file with several.
func repeatRecord(d *document, facts Facts) ([]edit, error) {
	records := d.records()
	if len(records) != 1 {
		return nil, nil
	}
	r := records[0]
	again := d.spaceBefore(r) + string(d.text[r.start:r.end])
	if len(again)*(len(facts.Records)-1) > MaxTemplate {
		return nil, fmt.Errorf("%d copies of <record> are more than the limit of %d MiB", len(facts.Records), MaxTemplate>>20)
	}
	return []edit{{r.end, r.end, strings.Repeat(again, len(facts.Records)-1)}}, nil
}

func fillValues(d *document, facts Facts) (edits []edit, err error) {
	place := placesInVersion2
	if len(d.steps()) == 0 {
		place = placesInVersion1
	}
	values, err := place(d, facts)
	if err != nil {
		return nil, err
	}
	for _, v := range values {
		if v.text == "" {
			continue
		}
		more, err := d.set(v.parent, v.name, escape(v.text))
		if err != nil {
			return nil, err
		}
		edits = append(edits, more...)
	}
	return edits, nil
}

func placesInVersion2(d *document, facts Facts) ([]value, error) {
	steps, records := d.steps(), d.records()
	if len(records) != len(facts.Records) {
		return nil, fmt.Errorf("it has %d <record> elements, but the file's gauge fields number %d", len(records), len(facts.Records))
	}
	if len(steps) > 1 && facts.Update != "" {
		return nil, fmt.Errorf("one update cannot serve its %d <markovStep> elements", len(steps))
	}
	values := []value{{d.root, "dataLFN", facts.LFN}, {d.root, "precision", facts.Precision}}
	first := 0
	for _, step := range steps {
		values = append(values, value{step, "update", cmp.Or(facts.Update, facts.Records[first].Update)})
		first += len(step.all("record"))
	}
	for i, r := range facts.Records {
		values = append(values, value{records[i], "field", r.Field}, value{records[i], "crcCheckSum", r.checksum()}, value{records[i], "avePlaquette", r.plaquette()})
	}
	return values, nil
}

// Version 1 leaves the field's name to the ensemble's document.
func placesInVersion1(d *document, facts Facts) ([]value, error) {
	management, steps := d.root.all("management"), d.root.all("markovStep")
	if len(management) != 1 || len(steps) != 1 {
		return nil, errors.New("expected <markovStep> in <markovSequence> (QCDml 2.0), or one <management> and one <markovStep> (QCDml 1.3)")
	}
	if len(facts.Records) > 1 {
		return nil, fmt.Errorf("QCDml 1.3 describes one gauge field, and the file has %d: use a template of version 2.0", len(facts.Records))
	}
	r, step := facts.Records[0], steps[0]
	return []value{
		{management[0], "crcCheckSum", r.checksum()}, {d.root, "precision", facts.Precision},
		{step, "update", cmp.Or(facts.Update, r.Update)}, {step, "avePlaquette", r.plaquette()}, {step, "dataLFN", facts.LFN},
	}, nil
}

func (r Record) checksum() string { return strconv.FormatUint(uint64(r.Checksum), 10) }

// Ten decimals are more than single precision gives, and the same on every machine.
func (r Record) plaquette() string { return strconv.FormatFloat(r.Plaquette, 'f', 10, 64) }
