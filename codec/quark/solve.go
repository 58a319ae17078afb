package quark

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/codec/scidac"
)

// A Solve is what is known of the equation that a propagator solves. What is not known is zero.
type Solve struct {
	Kappa, TwistedMass float64
	// Time is the source's time slice, and Point its x, y, z and t if it is one site.
	Time  *int
	Point []int
}

// ParseSolve reads the XML of a propagator's file or record, as MILC, Chroma or [PlainXML] wrote it.
func ParseSolve(xml []byte) (s Solve) {
	word := func(xml []byte, name string) string {
		value, _ := scidac.Lookup(xml, name)
		return value
	}
	switch root := Root(xml); {
	case root == chromaFile:
		s.Kappa = number(word(xml, "kappa"))
		s.setSource(word(xml, "point"), word(xml, "t_source"))
	case root == "Propagator" || FileWriter(xml) == Chroma:
		// The gauge field's history follows, with the sea quarks' action.
		action := within(within(xml, "ForwardProp"), "FermionAction")
		s.Kappa = number(word(action, "Kappa"))
		name, mass := word(action, "FermAct"), word(action, "Mass")
		if s.Kappa == 0 && mass != "" && (name == "WILSON" || name == "CLOVER") && word(action, "anisoP") != "true" {
			s.Kappa = 1 / (2 * (number(mass) + 4))
		}
		source, point := within(xml, "PropSource"), ""
		if word(source, "SourceType") == "POINT_SOURCE" {
			point = word(source, "t_srce")
		}
		s.setSource(point, word(source, "t_source"))
	case root == diracFile || root == staggeredFile:
		s.Kappa = number(setting(xml, "quark.kappa"))
		point, time := "", setting(xml, "source.t")
		if setting(xml, "source.description") == pointDescription {
			point = strings.Join([]string{setting(xml, "source.x"), setting(xml, "source.y"), setting(xml, "source.z"), time}, " ")
		}
		s.setSource(point, time)
	}
	return s
}

func (s *Solve) setSource(point, time string) {
	if t := coordinates(time); len(t) == 1 {
		s.Time = &t[0]
	}
	if site := coordinates(point); len(site) == 4 {
		s.Point, s.Time = site, &site[3]
	}
}

func coordinates(text string) (site []int) {
	for word := range strings.FieldsSeq(text) {
		n, err := strconv.Atoi(word)
		if err != nil || n < 0 { // MILC's -1 means all time slices
			return nil
		}
		site = append(site, n)
	}
	return site
}

// within returns the contents of the first element of a name.
func within(xml []byte, name string) []byte {
	_, rest, _ := bytes.Cut(xml, []byte("<"+name+">"))
	contents, _, _ := bytes.Cut(rest, []byte("</"+name+">"))
	return contents
}

// setting returns the first word of the value in a text of "key = value". Older MILC has quotes and no "=".
func setting(text []byte, key string) string {
	match := regexp.MustCompile(`(?:^|[\s,>])` + regexp.QuoteMeta(key) + `[ \t=]+"?([^\s,"<]+)`).FindSubmatch(text)
	if match == nil {
		return ""
	}
	return string(match[1])
}

// number gives 0 for what is not a finite number.
func number(text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}
