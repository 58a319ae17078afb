package quark

import (
	"fmt"
	"strconv"

	"github.com/qiofs/qiofs/codec/scidac"
)

// The roots of USQCD's XML.
const (
	diracFile         = "usqcdPropFile"
	staggeredFile     = "usqcdKSPropFile"
	sourceRecord      = "usqcdSourceInfo"
	diracRecord       = "usqcdPropInfo"
	oldDiracRecord    = "usqcdInfo"
	staggeredRecord   = "usqcdKSPropInfo"
	chromaFile        = "propagator"
	pointDescription  = "point"
	plainID           = "<id>converted by qiofs</id>"
	usqcdVersionField = "<version>1.0</version>"
)

// A Role is what a record is in a propagator file.
type Role uint8

// The roles.
const (
	Unlabelled Role = iota
	Source
	Solution
)

// A Label is what USQCD's record XML says. Spin and Color are those of a
// solution's source. Each is negative if it is not given, or is no number.
type Label struct {
	Role        Role
	Spin, Color int
}

// ParseLabel reads a record's XML.
func ParseLabel(recordXML []byte) Label {
	number := func(name string) int {
		value, _ := scidac.Lookup(recordXML, name)
		if n, err := strconv.Atoi(value); err == nil {
			return n
		}
		return -1
	}
	switch Root(recordXML) {
	case sourceRecord:
		return Label{Role: Source}
	case diracRecord, oldDiracRecord, staggeredRecord:
		return Label{Solution, number("spin"), number("color")}
	}
	return Label{}
}

// SaysPropagator reports whether a file's or a record's XML calls it a propagator.
func SaysPropagator(xml []byte) bool {
	root := Root(xml)
	return root == diracFile || root == staggeredFile || root == chromaFile || root == "Propagator" || root == "SequentialProp"
}

// SolutionXML labels the solution for a source's spin and colour.
func SolutionXML(spin, color int, staggered bool) []byte {
	if staggered {
		return document(staggeredRecord, "%s<color>%d</color><info></info>", usqcdVersionField, color)
	}
	return document(diracRecord, "%s<spin>%d</spin><color>%d</color><info></info>", usqcdVersionField, spin, color)
}

// SourceXML labels a source.
func SourceXML(isPoint bool) []byte {
	if isPoint {
		return document(sourceRecord, "%s<info>%s</info>", usqcdVersionField, pointDescription)
	}
	return document(sourceRecord, "%s<info>unknown</info>", usqcdVersionField)
}

// PairsXML is the file XML of MILC's pairs of a source and its solution.
func PairsXML(s Solve, staggered bool) []byte {
	info := "quark.description = converted by qiofs\n"
	if s.Kappa != 0 {
		info += fmt.Sprintf("quark.kappa = %v\n", s.Kappa)
	}
	if s.Point != nil {
		info += fmt.Sprintf("source.description = %s\nsource.x = %d\nsource.y = %d\nsource.z = %d\n", pointDescription, s.Point[0], s.Point[1], s.Point[2])
	}
	if s.Time != nil {
		info += fmt.Sprintf("source.t = %d\n", *s.Time)
	}
	root, item := diracFile, "DiracFermion"
	if staggered {
		root, item = staggeredFile, "ColorVector"
	}
	return document(root, "%s<type>USQCD_%s_Source_Sink_Pairs</type><info>%s</info>", usqcdVersionField, item, info)
}

// PlainXML is the XML of a propagator in one record, and of its file. It has
// the root of Chroma's file XML, and keeps what is known of the solve.
func PlainXML(s Solve) []byte {
	text := plainID
	if s.Kappa != 0 {
		text += fmt.Sprintf("<kappa>%v</kappa>", s.Kappa)
	}
	if s.Point != nil {
		text += fmt.Sprintf("<point>%d %d %d %d</point>", s.Point[0], s.Point[1], s.Point[2], s.Point[3])
	}
	if s.Time != nil {
		text += fmt.Sprintf("<t_source>%d</t_source>", *s.Time)
	}
	return document(chromaFile, "%s", text)
}

// ChromaXMLIn returns the record XML that Chroma puts into the file XML of its USQCD files, or nil.
func ChromaXMLIn(fileXML []byte) []byte {
	if FileWriter(fileXML) != Chroma {
		return nil
	}
	return document("Propagator", "%s", within(fileXML, "Propagator"))
}

func document(root, format string, args ...any) []byte {
	return fmt.Appendf(nil, "%s<%s>%s</%[2]s>", prolog, root, fmt.Sprintf(format, args...))
}
