package qcdml

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestCksum(t *testing.T) {
	for text, want := range map[string]uint32{"": 4294967295, "123456789": 930766865} {
		var sum Cksum
		_, _ = sum.Write([]byte(text))
		if sum.Sum32() != want {
			t.Errorf("%q gives %d, not %d", text, sum.Sum32(), want)
		}
	}
	// The definition, a bit at a time. 70000 is 0x011170.
	data := make([]byte, 70000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	var want uint32
	for _, b := range append(data[:len(data):len(data)], 0x70, 0x11, 0x01) {
		want ^= uint32(b) << 24
		for range 8 {
			want = want<<1 ^ want>>31*0x04c11db7
		}
	}
	var sum Cksum
	_, _ = sum.Write(data[:13])
	_, _ = sum.Write(data[13:])
	if sum.Sum32() != ^want {
		t.Errorf("%d, not %d", sum.Sum32(), ^want)
	}
}

var facts = Facts{LFN: "lfn://a&b/é", Precision: "single", Records: []Record{{Field: "su3gauge", Checksum: 42, Plaquette: 0.5}}}

const (
	lfn    = "<dataLFN>lfn://a&amp;b/&#xE9;</dataLFN>"
	record = "<record><field>su3gauge</field><crcCheckSum>42</crcCheckSum><avePlaquette>0.5000000000</avePlaquette></record>"
	filled = "<gaugeConfiguration>" + lfn + "<algorithm/><precision>single</precision><markovSequence><markovStep><update>7</update>" +
		record + "</markovStep></markovSequence></gaugeConfiguration>\n"
	bare  = "<gaugeConfiguration><algorithm/><markovSequence><markovStep><update>7</update></markovStep></markovSequence></gaugeConfiguration>"
	latin = "<?xml version='1.0' encoding='ISO-8859-1'?>\r\n<!-- J\xfclich -->\r\n"
)

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

var fillings = map[string][2]string{
	"missing elements": {bare, filled},
	"old values":       {strings.NewReplacer("42", "<![CDATA[1]]>", "single", " double ", "su3", "su2").Replace(filled), filled},
	"empty elements":   {strings.NewReplacer(lfn, "<dataLFN/>", record, "<record/>").Replace(filled), filled},
	"ISO-8859-1":       {latin + bare, latin + filled},
	"byte order mark":  {"\ufeff\n" + bare, filled},
	"UTF-16":           {utf16(`<?xml version="1.0" encoding="utf-16"?>` + bare), `<?xml version="1.0" encoding="UTF-8"?>` + filled},
	"version 1.3, prefixed": {
		"<q:gaugeConfiguration xmlns:q='config1.3'>\n <q:management>\n  <q:archiveHistory/>\n </q:management>\n" +
			" <q:algorithm><q:precision>1e-9</q:precision></q:algorithm>\n <q:markovStep/>\n</q:gaugeConfiguration>\n",
		"<q:gaugeConfiguration xmlns:q='config1.3'>\n <q:management>\n  <q:crcCheckSum>42</q:crcCheckSum>\n  <q:archiveHistory/>\n </q:management>\n" +
			" <q:algorithm><q:precision>1e-9</q:precision></q:algorithm>\n <q:precision>single</q:precision>\n" +
			" <q:markovStep><q:avePlaquette>0.5000000000</q:avePlaquette><q:dataLFN>lfn://a&amp;b/&#xE9;</q:dataLFN></q:markovStep>\n</q:gaugeConfiguration>\n",
	},
}

func TestFillKeepsTheRest(t *testing.T) {
	for name, c := range fillings {
		got, err := Fill([]byte(c[0]), facts)
		if err != nil || string(got) != c[1] {
			t.Errorf("%s: %v\n%s\nnot\n%s", name, err, got, c[1])
		}
	}
}

func TestFillRepeatsTheRecord(t *testing.T) {
	two := facts
	two.Records, two.Update = []Record{facts.Records[0], {Field: "su3gauge", Checksum: 43, Plaquette: 0.5}}, "8"
	got, err := Fill([]byte(bare), two)
	if want := strings.NewReplacer(record, record+strings.Replace(record, "42", "43", 1), ">7<", ">8<").Replace(filled); err != nil || string(got) != want {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestFillRefuses(t *testing.T) {
	for template, want := range map[string]string{
		"":                                       "found 0",
		"notes":                                  "expected an XML document",
		bare + bare:                              "found 2",
		bare[:40]:                                "line 1",
		"<markovChain/>":                         "found <markovChain>",
		"<gaugeConfiguration/>":                  "QCDml 2.0",
		"<a>\n\xfc</a>":                          "line 2: invalid UTF-8",
		strings.Repeat("<a>", 99):                "nested",
		strings.Repeat(" ", MaxTemplate+1):       "limit",
		strings.Replace(filled, lfn, lfn+lfn, 1): "one <dataLFN>",
		strings.Replace(filled, record, record+record, 1): "2 <record>",
	} {
		if _, err := Fill([]byte(template), facts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: %v, not %q", template, err, want)
		}
	}
}

func FuzzFill(f *testing.F) {
	f.Add([]byte(Blank))
	for _, c := range fillings {
		f.Add([]byte(c[0]))
	}
	f.Fuzz(func(t *testing.T, template []byte) {
		once, err := Fill(template, facts)
		if err != nil {
			return
		}
		twice, err := Fill(once, facts)
		if err != nil || !bytes.Equal(once, twice) || !bytes.Contains(once, []byte(">42</")) {
			t.Fatalf("%v\n%q\n%q", err, once, twice)
		}
	})
}
