package binx

import (
	"reflect"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
)

const propagatorText = `<?xml version="1.0" encoding="UTF-8"?>
<binx xmlns="http://www.edikt.org/binx/2003/06/binx" byteOrder="bigEndian">
  <parameters>
    <param name="author" value="Lüscher &amp; co"/>
  </parameters>
  <definitions>
    <defineType typeName="complex">
      <struct><float-32 varName="re"/><float-32 varName="im"/></struct>
    </defineType>
    <defineType typeName="site">
      <arrayFixed>
        <useType typeName="complex"/>
        <dim name="spin" indexTo="3"><dim name="color" indexTo="2"/></dim>
      </arrayFixed>
    </defineType>
  </definitions>
  <dataset src="payload">
    <arrayFixed varName="field">
      <useType typeName="site"/>
      <dim name="x1" indexFrom="2" indexTo="5"><dim name="x0" indexTo="7"/></dim>
    </arrayFixed>
  </dataset>
</binx>
`

var propagator = Document{
	Params:    []Param{{"author", "Lüscher & co"}},
	Element:   dtype.Complex64,
	BigEndian: true,
	Axes:      []Axis{{"x1", 2, 5}, {"x0", 0, 7}, {"spin", 0, 3}, {"color", 0, 2}},
}

func wantDocument(t *testing.T, text []byte, want Document) {
	t.Helper()
	got, err := Parse(text)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v\nwant %+v\nfrom %s", got, err, want, text)
	}
}

func TestMarshalSpelling(t *testing.T) {
	if got := string(propagator.Marshal(2)); got != propagatorText {
		t.Fatalf("got\n%s\nwant\n%s", got, propagatorText)
	}
}

func TestRoundTrip(t *testing.T) {
	for element := dtype.Uint8; element <= dtype.Complex128; element++ {
		for _, axes := range [][]Axis{nil, {{"", 0, 1}}, {{`<"&>`, 1, 1}, {"%d", 0, 4}}} {
			for siteAxes := -1; siteAxes <= len(axes)+1; siteAxes++ {
				d := Document{Params: []Param{{"a", "x\n\t'y"}, {"b", ""}}, Element: element, BigEndian: siteAxes == 1, Axes: axes}
				wantDocument(t, d.Marshal(siteAxes), d)
			}
		}
	}
}

func TestParam(t *testing.T) {
	if value, ok := propagator.Param("author"); !ok || value != "Lüscher & co" {
		t.Errorf("got %q, %v", value, ok)
	}
	if value, ok := propagator.Param("title"); ok {
		t.Errorf("found the absent parameter as %q", value)
	}
}
