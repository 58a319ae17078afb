package quark

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/qiofs/qiofs/codec/scidac"
)

// Vectors is the XML of a record in which QUDA keeps many vectors.
type Vectors struct {
	Datatype      string
	Spins, Colors int
	// Half says that x is halved, and Parity which sites are there or are not zero: "even", "odd" or "".
	Half   bool
	Parity string
	// XML is each vector's own metadata, with its eigenvalue. QUDA writes none, and ignores it.
	XML [][]byte
}

// An element holds a text as it is, or in base 64 if XML cannot.
type element struct {
	XMLName xml.Name `xml:"vector"`
	Base64  string   `xml:"base64,attr,omitempty"`
	Text    string   `xml:",cdata"`
}

// Marshal spells the XML as QUDA does, and adds that of each vector.
func (v Vectors) Marshal() []byte {
	var own bytes.Buffer
	for _, text := range v.XML {
		e := element{Text: string(text)}
		if !utf8.Valid(text) || bytes.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' }) {
			e = element{Base64: base64.StdEncoding.EncodeToString(text)}
		}
		_ = xml.NewEncoder(&own).Encode(e) // a Buffer takes every write
		own.WriteByte('\n')
	}
	subset := "full"
	if v.Half {
		subset = "parity"
	}
	kind := cmp.Or(map[int]string{3: "Staggered", 12: "Wilson"}[v.Spins*v.Colors], "MG")
	return document("quda"+kind+"ColorSpinorField",
		"<version>BETA</version><type>%s</type><info><subset>%s</subset><parity>%s</parity><nColor>%d</nColor><nSpin>%d</nSpin></info>\n%s",
		v.Datatype, subset, cmp.Or(v.Parity, "full"), v.Colors, v.Spins, own.Bytes())
}

// XMLOfVectors returns the metadata of each vector in a record, or nil if it has none.
func XMLOfVectors(recordXML []byte) (texts [][]byte) {
	var parsed struct {
		Elements []element `xml:"vector"`
	}
	if !strings.HasPrefix(Root(recordXML), "quda") || xml.Unmarshal(recordXML, &parsed) != nil {
		return nil
	}
	for _, e := range parsed.Elements {
		encoded, _ := base64.StdEncoding.DecodeString(e.Base64) // Marshal wrote it
		texts = append(texts, append(encoded, e.Text...))
	}
	return texts
}

// XMLOfEach returns the metadata of each of a record's vectors. Where they have none, the first gets the record's.
func XMLOfEach(recordXML []byte, count int) [][]byte {
	if texts := XMLOfVectors(recordXML); len(texts) == count {
		return texts
	}
	texts := make([][]byte, count)
	if !strings.HasPrefix(Root(recordXML), "quda") {
		texts[0] = recordXML
	}
	return texts
}

// ParityOf returns "even" or "odd" if the metadata of a half record says which sites it holds.
func ParityOf(fileXML, recordXML []byte) string {
	if format, _ := scidac.Lookup(fileXML, "format"); format == "Packed" || Root(recordXML) == OpenQCDSpinor {
		return "even"
	}
	for _, text := range [][]byte{recordXML, fileXML} {
		if parity, _ := scidac.Lookup(text, "parity"); parity == "even" || parity == "odd" {
			return parity
		}
	}
	return ""
}

var (
	milcPacked = regexp.MustCompile(`<format>\s*Packed\s*</format>`)
	milcCount  = regexp.MustCompile(`<Nvecs>[^<]*</Nvecs>`)
	eigenvalue = regexp.MustCompile(`(?i)<(eval|eigval|eigenvalue)[ >]`)
	qudaHalf   = regexp.MustCompile(`<subset>\s*parity\s*</subset>`)
)

// SaysEigenvectors reports whether a record's XML has an eigenvalue, or a file's counts its vectors.
func SaysEigenvectors(xml []byte) bool { return eigenvalue.Match(xml) || milcCount.Match(xml) }

// WithoutPacking takes from a file's XML MILC's mark that its records hold the even sites in half the time slices.
func WithoutPacking(fileXML []byte) []byte { return milcPacked.ReplaceAll(fileXML, nil) }

// WithAllSites changes QUDA's mark that a record has x halved.
func WithAllSites(xml []byte) []byte {
	return qudaHalf.ReplaceAll(xml, []byte("<subset>full</subset>"))
}

// WithoutCount takes the number of vectors from a file's XML. MILC then reads the file as QUDA's.
func WithoutCount(fileXML []byte) []byte { return milcCount.ReplaceAll(fileXML, nil) }

// WithCount gives a file's XML the number of vectors, which tells MILC that each is a record.
// It marks half records as QUDA does. XML that is not MILC's goes inside the new.
func WithCount(fileXML []byte, count int, half bool, parity string) []byte {
	tags := fmt.Sprintf("<Nvecs>%d</Nvecs>", count)
	if half {
		tags += fmt.Sprintf("<subset>parity</subset><parity>%s</parity>", cmp.Or(parity, "unknown"))
	}
	fileXML = WithoutCount(fileXML)
	if end := bytes.LastIndex(fileXML, []byte("</info>")); Root(fileXML) == "info" && end >= 0 {
		return slices.Concat(fileXML[:end], []byte(tags), fileXML[end:])
	}
	var title bytes.Buffer
	_ = xml.EscapeText(&title, fileXML) // a Buffer takes every write
	return document("info", "<title>%s</title>%s", title.Bytes(), tags)
}
