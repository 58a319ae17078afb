package binx

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
)

// Marshal returns d as BinX in UTF-8. The last siteAxes axes form the defined
// type "site", and the others the dataset's array of sites. BinX cannot
// describe an empty array, so every axis must have at least one index.
func (d Document) Marshal(siteAxes int) []byte {
	split := len(d.Axes) - min(max(siteAxes, 0), len(d.Axes))
	order := littleEndian
	if d.BigEndian {
		order = bigEndian
	}
	var p printer
	p.WriteString(xml.Header)
	p.linef(0, `<binx xmlns="%s" byteOrder="%s">`, namespace, order)
	p.parameters(d.Params)
	site := p.definitions(d, d.Axes[split:])
	p.dataset(site, d.Axes[:split])
	p.linef(0, `</binx>`)
	return p.Bytes()
}

// reference is the inside of the empty tag that stands for a type.
type reference string

type printer struct{ bytes.Buffer }

func (p *printer) linef(depth int, format string, args ...any) {
	p.WriteString(strings.Repeat("  ", depth))
	fmt.Fprintf(p, format+"\n", args...)
}

func (p *printer) parameters(params []Param) {
	if len(params) == 0 {
		return
	}
	p.linef(1, `<parameters>`)
	for _, param := range params {
		p.linef(2, `<param name="%s" value="%s"/>`, escape(param.Name), escape(param.Value))
	}
	p.linef(1, `</parameters>`)
}

// definitions returns the type of one site. BinX cannot give a name to a bare
// primitive, so "site" is defined only if it has axes.
func (p *printer) definitions(d Document, siteAxes []Axis) reference {
	word := d.Element.Word()
	site := reference(primitiveNames[word])
	isComplex := word != d.Element
	if !isComplex && len(siteAxes) == 0 {
		return site
	}
	p.linef(1, `<definitions>`)
	if isComplex {
		p.linef(2, `<defineType typeName="complex">`)
		p.linef(3, `<struct><%[1]s varName="re"/><%[1]s varName="im"/></struct>`, site)
		p.linef(2, `</defineType>`)
		site = `useType typeName="complex"`
	}
	if len(siteAxes) > 0 {
		p.linef(2, `<defineType typeName="site">`)
		p.array(3, "", site, siteAxes)
		p.linef(2, `</defineType>`)
		site = `useType typeName="site"`
	}
	p.linef(1, `</definitions>`)
	return site
}

func (p *printer) dataset(site reference, axes []Axis) {
	const varName = ` varName="field"`
	p.linef(1, `<dataset src="payload">`)
	if len(axes) == 0 {
		p.linef(2, `<%s%s/>`, site, varName)
	} else {
		p.array(2, varName, site, axes)
	}
	p.linef(1, `</dataset>`)
}

func (p *printer) array(depth int, attributes string, element reference, axes []Axis) {
	p.linef(depth, `<arrayFixed%s>`, attributes)
	p.linef(depth+1, `<%s/>`, element)
	p.linef(depth+1, `%s`, nestedDims(axes))
	p.linef(depth, `</arrayFixed>`)
}

func nestedDims(axes []Axis) string {
	axis := axes[0]
	tag := "<dim"
	if axis.Name != "" {
		tag += fmt.Sprintf(` name="%s"`, escape(axis.Name))
	}
	if axis.From != 0 {
		tag += fmt.Sprintf(` indexFrom="%d"`, axis.From)
	}
	tag += fmt.Sprintf(` indexTo="%d"`, axis.To)
	if len(axes) == 1 {
		return tag + "/>"
	}
	return tag + ">" + nestedDims(axes[1:]) + "</dim>"
}

func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	return rawControls.ReplaceAllStringFunc(escaped.String(), func(char string) string { return fmt.Sprintf("&#x%X;", []rune(char)[0]) })
}

// XML allows these control codes raw, but terminals obey them.
var rawControls = regexp.MustCompile(`[\x{7f}-\x{9f}]`)
