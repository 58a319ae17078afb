package propagator

import (
	"path"
	"strings"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/store"
)

// A candidate is what may be a column, or a whole propagator.
type candidate struct {
	column
	label  quark.Label
	source *store.Record // that came just before it
	// saidToBeColumn means that its metadata calls it a solution, though it may not say for which source.
	saidToBeColumn bool
	writer         quark.Writer
	solve          quark.Solve
	gauge          string // tmLQCD's copy of the gauge field's checksum
}

// findings sorts records by what their metadata says, one after another.
type findings struct {
	wholes, labelled, unlabelled []candidate
	isSource                     map[*store.Record]bool
	twoFlavours                  bool
	file                         fileSoFar
}

// fileSoFar is what a file has said up to a record. Each of tmLQCD's frames holds until the next of its type.
type fileSoFar struct {
	*store.File
	isPropagator, isEigenvectors bool
	writer                       quark.Writer
	solve                        quark.Solve

	formatType, gauge string
	twoFlavours       bool
	source            *store.Record
}

func (f *findings) add(r *store.Record) error {
	held := field.Holds(r.Description)
	isWhole := held.Content == field.DiracPropagator || held.Content == field.ColorMatrix
	if !isWhole && held.Content != field.DiracFermion && held.Content != field.ColorVector || held.Colors > maxColors {
		return nil
	}
	if err := f.file.advanceTo(r); err != nil {
		return err
	}
	xml, err := r.XML()
	if err != nil {
		return err
	}
	c := candidate{
		column: column{record: r}, label: quark.ParseLabel(xml), source: f.file.source, solve: f.file.solve, gauge: f.file.gauge,
		writer: quark.RecordWriter(r.Datatype, f.file.formatType, xml, f.file.writer),
	}
	f.file.source = nil
	switch {
	case c.label.Role == quark.Source || f.file.formatType == quark.TypeSourceFormat:
		f.file.source, f.isSource[r] = r, true
	case r.Kind != field.Field:
	case isWhole:
		// One colour matrix a site may be anything, such as a gauge transformation.
		if held.Count == 1 && (held.Content == field.DiracPropagator || f.file.isPropagator || quark.SaysPropagator(xml)) {
			if quark.SaysPropagator(xml) {
				c.solve = quark.ParseSolve(xml)
			}
			f.wholes = append(f.wholes, c)
		}
	case held.Count > 1:
		f.addVectors(c, quark.XMLOfVectors(xml), held.Count)
	default:
		f.addColumn(c, xml)
	}
	return nil
}

// addVectors takes the columns in a record of many vectors. Without labels they are eigenvectors.
func (f *findings) addVectors(c candidate, texts [][]byte, count int) {
	for n := 0; len(texts) == count && n < count; n++ {
		if c.vector, c.label, c.source = n, quark.ParseLabel(texts[n]), nil; c.label.Role == quark.Solution {
			c.writer = f.file.writer
			f.labelled = append(f.labelled, c)
		}
	}
}

func (f *findings) addColumn(c candidate, xml []byte) {
	c.saidToBeColumn = f.file.isPropagator || f.file.formatType != ""
	f.twoFlavours = f.twoFlavours || f.file.twoFlavours
	switch {
	case c.label.Role == quark.Solution && max(c.label.Spin, c.label.Color) >= 0:
		f.labelled = append(f.labelled, c)
	case f.file.isEigenvectors || quark.SaysEigenvectors(xml) || strings.HasPrefix(c.record.Datatype, "QUDA_"):
	case c.saidToBeColumn || field.HasSpin(c.record.Description):
		f.unlabelled = append(f.unlabelled, c)
	}
}

func (s *fileSoFar) advanceTo(r *store.Record) error {
	if s.File != r.File() {
		xml, err := r.File().XML()
		if err != nil {
			return err
		}
		*s = fileSoFar{
			File: r.File(), isPropagator: quark.SaysPropagator(xml), isEigenvectors: quark.SaysEigenvectors(xml),
			writer: quark.FileWriter(xml), solve: quark.ParseSolve(xml),
		}
	}
	carried, err := r.Carried()
	for _, frame := range carried.Frames {
		const longest = 1 << 16 // of tmLQCD's texts
		if frame.Data.Size() > longest {
			continue
		}
		text, err := frame.Bytes()
		if err != nil {
			return err
		}
		s.read(path.Base(frame.Type), text) // DIME makes it a media type
	}
	return err
}

func (s *fileSoFar) read(frameType string, text []byte) {
	switch frameType {
	case quark.TypeSolutionFormat, quark.TypeSourceFormat:
		s.formatType, s.twoFlavours = frameType, quark.HasTwoFlavours(text)
	case quark.TypeInverterInfo:
		s.solve = quark.ParseInverterInfo(text)
	case quark.TypeGaugeChecksum:
		s.gauge = string(text)
	}
}
