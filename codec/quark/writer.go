// Package quark reads and writes what files of propagators and eigenvectors say
// of themselves: USQCD's labels, and the metadata of MILC, Chroma, tmLQCD and QUDA.
//
// None of them states its gamma basis or its normalisation. Those follow from
// the code that wrote the file, where its metadata shows that.
package quark

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

const prolog = `<?xml version="1.0" encoding="UTF-8"?>`

// A Writer is a code that a file's metadata can show. The zero Writer is unknown.
type Writer string

// The writers.
const (
	Chroma  Writer = "Chroma"
	Grid    Writer = "Grid"
	MILC    Writer = "MILC"
	TmLQCD  Writer = "tmLQCD"
	OpenQCD Writer = "openQCD"
	// Qiofs has converted a propagator for a code that has Chroma's normalisation and time boundary.
	Qiofs Writer = "qiofs"
)

// OpenQCDSpinor is the root of the XML that stands for the header of an openQCD spinor.
const OpenQCDSpinor = "openqcd-spinorHeader"

// chromaRoots begin the record XML of Chroma's propagators and sources.
var chromaRoots = []string{"Propagator", "SequentialProp", "MakeSource", "SequentialSource", "SinkSmear"}

var milcKey = regexp.MustCompile(`(?m)(^|>)\s*quark\.(kappa|description)\b`)

// FileWriter returns the writer of a propagator's file. USQCD's type does not tell, but its info does.
func FileWriter(fileXML []byte) Writer {
	switch {
	case bytes.Contains(fileXML, []byte(plainID)):
		return Qiofs
	case Root(fileXML) != diracFile:
		return ""
	case bytes.Contains(fileXML, []byte("<Propagator>")):
		return Chroma
	case milcKey.Match(fileXML):
		return MILC
	}
	return ""
}

// RecordWriter returns the writer of a record. It takes the type of the format
// record that describes it, if there is one, and its file's FileWriter.
func RecordWriter(datatype, formatType string, recordXML []byte, file Writer) Writer {
	switch {
	case formatType == TypeSolutionFormat || formatType == TypeSourceFormat:
		return TmLQCD
	case strings.HasPrefix(datatype, "GRID_"):
		return Grid
	case slices.Contains(chromaRoots, Root(recordXML)):
		return Chroma
	case Root(recordXML) == OpenQCDSpinor:
		return OpenQCD
	case bytes.Contains(recordXML, []byte(plainID)):
		return Qiofs
	case ParseLabel(recordXML).Role != Unlabelled: // any other was added by another program
		return file
	}
	return ""
}

var rootTag = regexp.MustCompile(`^(?s:\x{feff}|\s|<\?.*?\?>|<!--.*?-->)*<([A-Za-z_][\w.-]*)`)

// Root returns the name of the outermost element, or "" if the text is not XML.
func Root(xml []byte) string {
	const reach = 4096
	if match := rootTag.FindSubmatch(xml[:min(len(xml), reach)]); match != nil {
		return string(match[1])
	}
	return ""
}
